"""A TOML description while it is edited. It keeps its comments, and may be wrong for a while."""

import copy
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Generic

import tomlkit
from pydantic import BaseModel, ValidationError

from closedloop.errors import InputError
from closedloop.files import toml
from closedloop.files.mistakes import Key, Model, Schema, at, mistakes_in, schema_of
from closedloop.files.spelling import respelt
from closedloop.files.text import read_text, replace_text


class Draft(Generic[Model]):
    def __init__(self, model: type[Model], path: Path, text: str | None = None) -> None:
        """From the file at `path`, or from `text` that is to go there."""
        self.model, self.path = model, path.expanduser().resolve()
        self.saved = read_text(self.path) if text is None else text
        """What the file held when it was last read or written."""
        self._original, self._changes = self.saved, dict[Any, Any]()
        self._spelt, self._objections = dict[Key, str](), dict[Key, str]()
        self._check(self.saved)

    @property
    def is_changed(self) -> bool:
        return self.text != self.saved

    @property
    def schema(self) -> Schema:
        model: Any = self.model
        return schema_of(model)

    def get(self, key: Key) -> Any:
        """None if it is left out."""
        found: Any = self._data
        for part in key:
            found = found.get(part) if isinstance(found, dict) else None
        return found

    def set(self, changes: Mapping[Any, Any]) -> None:
        """None removes a key. All are applied afresh, so a key that comes back has its place and its comment."""
        for key, value in changes.items():
            self._objections = {old: why for old, why in self._objections.items() if old[: len(key)] != key}
            self._changes = {old: kept for old, kept in self._changes.items() if old[: len(key)] != key} | {key: value}
        document = tomlkit.parse(self._original)
        for key, value in self._changes.items():
            *tables, last = (self._spelt.get(key[: depth + 1], name) for depth, name in enumerate(key))
            table: Any = document
            for name in tables:
                table = table.get(name, {}) if value is None else table.setdefault(name, {})
            if value is None:
                table.pop(last, None)
            else:
                table[last] = copy.deepcopy(value)
        self._check(tomlkit.dumps(document))

    def object_to(self, key: Key, why: str) -> None:
        """It is wrong until this key is set again."""
        self._objections[key] = why
        self._check(self.text)

    def checked(self) -> Model:
        if self.value is None:
            raise InputError("\n".join(at(self.path, self.text, *mistake) for mistake in self.mistakes))
        return self.value

    def save(self, path: Path | None = None) -> None:
        """In another folder, the files that it names are given by their whole paths."""
        path = (path or self.path).resolve()
        if path.parent != self.path.parent and self.value:
            self.set({key: named.as_posix() for key, named in _paths(self.value)})
        try:
            replace_text(path, self.text)
        except OSError as error:
            raise InputError(f"{path} cannot be written: {error.strerror}. Choose another place.") from error
        self.path, self.saved = path, self.text

    def _check(self, text: str) -> None:
        self._data, self.text = respelt(toml.parse(text, self.path), self.schema, self.schema, self._spelt), text
        self.value: Model | None = None
        self.mistakes: list[tuple[Key, str]] = []
        try:
            self.value = toml.rooted(self.model.model_validate(self._data), self.path.parent)
        except ValidationError as error:
            self.mistakes = mistakes_in(self.model, error)
        if self._objections:
            self.value, self.mistakes = None, [*self._objections.items(), *self.mistakes]


def _paths(value: Any, key: Key = ()) -> Iterator[tuple[Key, Path]]:
    if isinstance(value, Path):
        yield key, value
    elif isinstance(value, dict | BaseModel):
        for name, item in dict(value).items():
            yield from _paths(item, (*key, name))
