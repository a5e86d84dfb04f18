"""Descriptions from TOML files."""

import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from closedloop.errors import InputError
from closedloop.files.mistakes import Model, checked, schema_of
from closedloop.files.spelling import respelt
from closedloop.files.text import read_text

LARGEST_LETTERS, DEEPEST = 10_000_000, 32
HINTS = {
    r":\\": "Write Windows paths with / or in 'single quotes'.",
    r"=\s*-?\d+,\d+\s*(#|$)": "Write decimals with a point.",
    r"=\s*(True|False|TRUE|FALSE)": "Write true and false in small letters.",
    "\u00a0": "It has a no-break space, as in text from a web page. Type the line again.",
    r"[“”‘’]": "Use straight quotes.",  # noqa: RUF001
    r"=\s*(?!true|false)[A-Za-z]": "Put text in quotes.",
}


def load(model: type[Model], path: Path) -> Model:
    """Read and validate a file. Its paths are relative to its own folder."""
    data = parse(text := read_text(path), path)
    try:
        described = model.model_validate(data)
    except ValidationError:  # only then is the schema worked out, which takes a while
        described = checked(model, respelt(data, schema_of(model), schema_of(model), {}), path, text)
    return rooted(described, path.parent)


def parse(text: str, path: Path) -> dict[str, Any]:
    if len(text) > LARGEST_LETTERS:
        raise InputError(f"{path} is over the limit of {LARGEST_LETTERS:,} letters.")
    try:
        data = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        line = (
            text.split("\n")[int(found[1]) - 1] if (found := re.search(r"at line (\d+)", str(error))) else text[-200:]
        )
        hint = next((hint for pattern, hint in HINTS.items() if re.search(pattern, line)), "")
        raise InputError(f"{path} is not valid TOML: {error}. {hint}".strip()) from error
    except RecursionError:
        data = None
    if data is None or _is_too_deep(data):
        raise InputError(f"{path} is nested deeper than the limit of {DEEPEST}.")
    return data


def _is_too_deep(data: dict[str, Any]) -> bool:
    level: list[Any] = [data]
    for _ in range(DEEPEST):
        level = [inner for outer in level for inner in (outer.values() if isinstance(outer, dict) else outer)]
        level = [item for item in level if isinstance(item, dict | list)]
    return bool(level)


def rooted(model: Model, folder: Path) -> Model:
    return with_paths(model, lambda named: (folder / named.expanduser()).resolve())


def save(data: dict[str, Any], path: Path) -> None:
    import tomlkit  # slow to import, and only saving needs it

    path.write_text(tomlkit.dumps(data), encoding="utf-8")


def with_paths(model: Model, change: Callable[[Path], Path]) -> Model:
    """A copy with `change` applied to every path in it."""

    def visit(value: Any) -> Any:
        if isinstance(value, Path):
            return change(value)
        if isinstance(value, dict):
            return {key: visit(item) for key, item in value.items()}
        if isinstance(value, BaseModel):
            return value.model_copy(update={key: visit(getattr(value, key)) for key in value.model_fields_set})
        return value

    changed: Model = visit(model)
    return changed
