"""Descriptions from TOML files."""

import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from closedloop.errors import InputError
from closedloop.files.mistakes import Model, checked
from closedloop.files.text import read_text


def load(model: type[Model], path: Path) -> Model:
    """Read and validate a file. Its paths are relative to its own folder."""
    text = read_text(path)
    return rooted(checked(model, parse(text, path), path, text), path.parent)


def parse(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        hint = " Write Windows paths with / or in 'single quotes'." if ":\\" in text else ""
        raise InputError(f"{path} is not valid TOML: {error}.{hint}") from error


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
