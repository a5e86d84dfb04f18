"""The one reader of tables, as people and spreadsheets save them."""

import csv
import io
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from closedloop.errors import InputError
from closedloop.files.numbers import NUMBER, either_way
from closedloop.files.text import read_text
from closedloop.records import Floats

DELIMITERS = ",;\t"
HEADER_LETTERS, TITLE_LINES = 100_000, 50
"""How far down the header may be."""
TRUTHS = dict.fromkeys(["1", "1.0", "1,0", "true", "yes"], True) | dict.fromkeys(
    ["0", "0.0", "0,0", "false", "no"], False
)


@dataclass(frozen=True)
class Table:
    """Columns of text, by name in any letter case, without the empty rows."""

    path: Path
    header: list[str]
    cells: list[Any]
    """Of each column."""
    lines: NDArray[np.int64]
    """The line of the file that each row is on."""
    delimiter: str
    above: list[list[str]]
    """The rows above the header."""

    def __contains__(self, name: str) -> bool:
        return plain(name) in self.header

    def _index(self, column: str | int) -> int:
        return column if isinstance(column, int) else self.header.index(plain(column))

    def text(self, column: str | int) -> NDArray[np.object_]:
        cells: NDArray[np.object_] = self.cells[self._index(column)].to_numpy(zero_copy_only=False)
        return cells

    def with_column(self, name: str, texts: Iterable[str]) -> "Table":
        cells = list(self.cells)
        cells[self._index(name)] = pa.chunked_array([list(texts)], pa.string())
        return replace(self, cells=cells)

    def codes(self, name: str, with_gaps: bool = False) -> tuple[NDArray[np.int32], list[str]]:
        """Each cell as an index into the words of its column, which is quick for millions. A gap is −1.

        Words that differ only in their case are one, except for single letters.
        """
        cells = self.cells[self._index(name)].combine_chunks().dictionary_encode()
        words, indices = cells.dictionary.to_pylist(), np.asarray(cells.indices)
        keys = [unicodedata.normalize("NFKC", word.casefold() if len(word) > 1 else word) for word in words]
        numbered = {key: code for code, key in enumerate(dict.fromkeys(filter(None, keys)))}
        commonest = {keys[index]: words[index] for index in np.argsort(np.bincount(indices), kind="stable")}
        codes = np.array([numbered.get(key, -1) for key in keys], np.int32)[indices]
        if "" in keys and not with_gaps:
            raise InputError(f"{self.place(int(codes.argmin()))}: {name} is empty. Fill it in.")
        return codes, [commonest[key] for key in numbered]

    def numbers(self, column: str | int, with_gaps: bool = False) -> Floats:
        name = column if isinstance(column, str) else f"column {column + 1}"
        cells = self.cells[self._index(column)]
        return parse_numbers(cells, self.delimiter, lambda row: f"{self.place(row)}: {name}", with_gaps, self.cells)

    def times_s(self, name: str) -> Floats:
        """Numbers that never go back."""
        times_s = self.numbers(name)
        if (back := np.flatnonzero(np.diff(times_s) < 0)).size:
            raise InputError(f"{self.place(back[0] + 1)}: {name} goes back in time. Sort the rows by it.")
        return times_s

    def place(self, row: int) -> str:
        return f"{self.path}, line {self.lines[row]}"


def read_table(path: Path, required: Sequence[str]) -> Table:
    return parse_table(path, read_text(path), required)


def parse_table(path: Path, text: str, required: Sequence[str]) -> Table:
    """The table whose header names all the `required` columns."""
    above, delimiter, header = _find_header(path, text, required)
    body = "".join(text.split("\n", len(above) + 1)[len(above) + 1 :])
    cells, lines = read_cells(path, body, delimiter, len(header), len(above) + 2)
    return Table(path, header, cells, lines, delimiter, [_names(line, delimiter) for line in above])


def read_cells(path: Path, text: str, delimiter: str, width: int, first_line: int) -> tuple[list[Any], Any]:
    """Trimmed columns of text and the line of each row, without the empty rows."""
    names = [str(index) for index in range(width)]
    try:
        columns = pyarrow.csv.read_csv(
            io.BytesIO(text.encode()),
            pyarrow.csv.ReadOptions(column_names=names),
            pyarrow.csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        ).columns
    except pa.ArrowInvalid:  # rows of uneven length, which only the slower reader takes
        rows = list(_even_rows(path, text, delimiter, width, first_line))
        columns = [pa.chunked_array([[row[index] for row in rows]], pa.string()) for index in range(width)]
    columns = [pc.utf8_trim_whitespace(column) for column in columns]
    filled = np.any([np.asarray(pc.not_equal(column, "")) for column in columns], axis=0)
    return [column.filter(pa.array(filled, pa.bool_())) for column in columns], first_line + np.flatnonzero(filled)


def joined(columns: Sequence[Any]) -> Any:
    """Columns of cells, end to end."""
    return pa.concat_arrays([column.combine_chunks() for column in columns])


def parse_numbers(
    cells: Any, delimiter: str, place: Callable[[int], str], with_gaps: bool = False, beside: Sequence[Any] = ()
) -> Floats:
    """Where commas do not part the cells, they may be decimal marks. `place` names a row for a message."""
    written = cells = pc.replace_substring(cells, "−", "-")
    if with_gaps:  # which become NaN
        cells = pc.if_else(pc.is_in(pc.utf8_lower(cells), pa.array(["", "nan", "na", "#n/a"])), None, cells)
    if delimiter != ",":
        if (row := _first_unclear(cells, beside, delimiter)) is not None:
            raise InputError(
                f'{place(row)} is "{written[row]}", which could be a decimal or over a thousand. '
                "Save it with no thousands separators, and with commas between the cells."
            )
        if not pc.any(pc.match_substring(cells, ".")).as_py():
            cells = pc.replace_substring(cells, ",", ".")
    if (row := _first(cells, NUMBER, False)) >= 0:
        found = f'"{written[row]}"' if written[row].as_py() else "empty"
        raise InputError(f"{place(row)} is {found}. Give a plain number, such as 1234.5, with no unit.")
    return np.asarray(pc.cast(cells, pa.float64()))


def _first(cells: Any, pattern: str, matches: bool) -> int:
    return int(pc.index(pc.match_substring_regex(cells, pattern), matches).as_py())


def _first_unclear(cells: Any, beside: Sequence[Any], delimiter: str) -> int | None:
    """1.200 or 1,200 is a decimal if another number shows that mark to be, or else if it goes with the delimiter."""

    def shown(mark: str) -> bool:
        decimal = rf"^[+-]?\d*[{mark}]\d+([eE][+-]?\d+)?$"
        marked = (column.filter(pc.match_substring_regex(column, decimal)) for column in [cells, *beside])
        return any(_first(column, either_way(mark), False) >= 0 for column in marked)

    usual, other = (",", ".") if delimiter == ";" else (".", ",")
    if (row := _first(cells, either_way(other), True)) >= 0 and not shown(other):
        return row
    if (row := _first(cells, either_way(usual), True)) >= 0 and not shown(usual) and shown(other):
        return row
    return None


def _even_rows(path: Path, text: str, delimiter: str, width: int, first_line: int) -> Iterator[list[str]]:
    for line, row in enumerate(csv.reader(io.StringIO(text), delimiter=delimiter), first_line):
        if "".join(row[width:]).strip():
            raise InputError(f"{path}, line {line}: there are {len(row)} cells, where the table has {width} columns.")
        yield row + [""] * (width - len(row))


def _find_header(path: Path, text: str, required: Sequence[str]) -> tuple[list[str], str, list[str]]:
    wanted = {plain(name) for name in required}
    lines = text[:HEADER_LETTERS].split("\n")[:TITLE_LINES]
    for number, line in enumerate(lines, 1):
        for delimiter in sorted(DELIMITERS, key=line.count, reverse=True):
            header = _names(line, delimiter)
            if not wanted <= set(header):
                continue
            if repeated := [name for name in wanted if header.count(name) > 1]:
                raise InputError(f'{path}, line {number}: two columns are named "{repeated[0]}". Remove one.')
            if len(header) == 1:  # nothing parts the cells, so a comma is part of a number
                delimiter = "\t"
            return lines[: number - 1], delimiter, header
    start = next((line.strip() for line in lines if line.strip()), "")
    raise InputError(f'{path} needs a header with the columns {", ".join(required)}. It starts with "{start[:80]}".')


def _names(line: str, delimiter: str) -> list[str]:
    return [plain(cell) for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]


def plain(name: str) -> str:
    return " ".join(name.casefold().translate(str.maketrans("-_/μ²", "   u2")).split())
