"""What every immutable description (cue, protocol, rig) is built from."""

import difflib
import re
from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, SerializerFunctionWrapHandler, model_serializer

Positive = Annotated[float, Field(gt=0)]
NonNegative = Annotated[float, Field(ge=0)]
Point = tuple[float, float]
Seed = Annotated[int, Field(ge=0, lt=2**63)]

# Names go into tables and folder names as they are, so none can start a formula, split a cell or leave a folder.
NAME_PATTERN = r"^\w([\w .+-]{0,62}[\w+-])?$"
Name = Annotated[str, Field(pattern=NAME_PATTERN)]


class Description(BaseModel):
    """Frozen data that refuses unknown keys, since ignoring one would hide a typo."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True, defer_build=True
    )

    @model_serializer(mode="wrap")
    def _keep_tags(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """The keys that say which kind it is come first, and stay even where defaults are left out."""
        tags = {key: getattr(self, key) for key in ("kind", "shape") if key in type(self).model_fields}
        return tags | dict(serialize(self))


class Mistake(ValueError):
    """Raised by a validator to point at the key that is wrong, below the description being checked."""

    def __init__(self, message: str, *key: str | int) -> None:
        super().__init__(message)
        self.key = key


def suggestion(written: object, choices: Iterable[str]) -> str:
    choices = list(choices)
    word = str(written).lower()
    close = difflib.get_close_matches(word, choices, n=1) or [name for name in choices if name.startswith(word)]
    return f'Did you mean "{close[0]}"?' if close else f"The choices are: {', '.join(choices) or 'none'}."


def as_name(text: str) -> str:
    """The nearest thing to `text` that a protocol or a rig can be called."""
    return re.sub(r"[^\w.]+", "-", text).strip("-.")[-64:].lstrip("-.") or "unnamed"
