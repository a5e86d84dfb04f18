"""The files that a protocol and a rig name. Each is read once, so what is played is what the session keeps."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from closedloop.files.grids import parse_grid
from closedloop.files.text import decode, read_bytes

if TYPE_CHECKING:
    from closedloop.files.tables import Table


class Inputs:
    def __init__(self, contents: dict[Path, bytes] | None = None) -> None:
        self.contents = contents or {}
        self._grids: dict[Path, NDArray[Any]] = {}
        self._tables: dict[tuple[Path, tuple[str, ...]], Table] = {}

    def __reduce__(self) -> tuple[type, tuple[dict[Path, bytes]]]:
        return Inputs, (self.contents,)

    def content(self, path: Path) -> bytes:
        if path not in self.contents:
            self.contents[path] = read_bytes(path)
        return self.contents[path]

    def text(self, path: Path) -> str:
        return decode(self.content(path), path)

    def table(self, path: Path, required: Sequence[str]) -> "Table":
        from closedloop.files.tables import parse_table  # slow to import, and most protocols name no table

        key = (path, tuple(required))
        if key not in self._tables:
            self._tables[key] = parse_table(path, self.text(path), required)
        return self._tables[key]

    def grid(self, path: Path) -> NDArray[Any]:
        if path not in self._grids:
            self._grids[path] = parse_grid(path, self.content(path))
        return self._grids[path]

    def are_current(self) -> bool:
        return all(read_bytes(path) == content for path, content in self.contents.items())

    def names(self) -> dict[Path, str]:
        """Where each is kept in a session. The number keeps apart files of one name, and hides a session.json."""
        return {path: f"inputs/{number}-{path.name}" for number, path in enumerate(self.contents, 1)}
