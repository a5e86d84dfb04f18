"""Numbers as people write them."""

import math
import re

NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
EITHER_WAY = r"^[+-]?[1-9]\d{0,2},\d{3}$"
"""Such as 1,200, whose comma may mark decimals or thousands."""


def number_in(text: str) -> int | float | None:
    """With a decimal point or comma. What reads either way is none."""
    text = text.strip().replace("−", "-")
    if not re.match(EITHER_WAY, text):
        text = text.replace(",", ".")
    if not (re.match(NUMBER, text) and math.isfinite(float(text))):
        return None
    return int(text) if text.lstrip("+-").isdecimal() else float(text)
