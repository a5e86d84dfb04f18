"""Numbers as people write them."""

import math
import re

NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"


def either_way(mark: str) -> str:
    """The pattern of a number such as 1,200, whose mark may be for decimals or for thousands."""
    return rf"^[+-]?[1-9]\d{{0,2}}[{mark}]\d{{3}}$"


def number_in(text: str) -> int | float | None:
    """With a decimal point or comma. "1,200" is none."""
    text = text.strip().replace("−", "-")
    if not re.match(either_way(","), text):
        text = text.replace(",", ".")
    if not (re.match(NUMBER, text) and math.isfinite(float(text))):
        return None
    return int(text) if text.lstrip("+-").isdecimal() else float(text)
