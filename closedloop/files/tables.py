"""The one reader of tables, as people and spreadsheets save them."""

import csv
import io
import itertools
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
from closedloop.files.text import read_text
from closedloop.records import Floats

DELIMITERS = ",;\t"
TITLE_LINES = 50
"""How far down the header may be."""
NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"


@dataclass(frozen=True)
class Table:
    """Columns of text, by name in any letter case, without the empty rows."""

    path: Path
    columns: dict[str, Any]
    lines: NDArray[np.int64]
    """The line of the file that each row is on."""
    delimiter: str

    def __contains__(self, name: str) -> bool:
        return _plain(name) in self.columns

    def text(self, name: str) -> NDArray[np.object_]:
        cells: NDArray[np.object_] = self.columns[_plain(name)].to_numpy(zero_copy_only=False)
        return cells

    def with_column(self, name: str, cells: Iterable[str]) -> "Table":
        return replace(self, columns=self.columns | {_plain(name): pa.chunked_array([list(cells)], pa.string())})

    def codes(self, name: str, with_gaps: bool = False) -> tuple[NDArray[np.int32], list[str]]:
        """Each cell as an index into the words of its column, which is quick for millions. A gap is −1."""
        cells = self.columns[_plain(name)].combine_chunks().dictionary_encode()
        codes, words = np.asarray(cells.indices), cells.dictionary.to_pylist()
        if "" not in words:
            return codes, words
        gap = words.index("")
        if not with_gaps:
            raise InputError(f"{self.place(int(np.argmax(codes == gap)))}: {name} is empty. Fill it in.")
        return np.where(codes == gap, -1, codes - (codes > gap)), words[:gap] + words[gap + 1 :]

    def numbers(self, name: str, with_gaps: bool = False) -> Floats:
        return parse_numbers(
            self.columns[_plain(name)], self.delimiter, lambda row: f"{self.place(row)}: {name}", with_gaps
        )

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
    header_line, delimiter, header = _find_header(path, text, required)
    body = "".join(text.split("\n", header_line)[header_line:])
    columns, lines = read_cells(path, body, delimiter, len(header), header_line + 1)
    return Table(path, dict(zip(header, columns, strict=True)), lines, delimiter)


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


def parse_numbers(cells: Any, delimiter: str, place: Callable[[int], str], with_gaps: bool = False) -> Floats:
    """Where commas do not part the cells, they may be decimal marks. `place` names a row for a message."""
    written = cells
    if with_gaps:  # which become NaN
        cells = pc.if_else(pc.is_in(pc.utf8_lower(cells), pa.array(["", "nan"])), None, cells)
    if delimiter != "," and not pc.any(pc.match_substring(cells, ".")).as_py():
        cells = pc.replace_substring(cells, ",", ".")
    cells = pc.replace_substring(cells, "−", "-")
    if (row := pc.index(pc.match_substring_regex(cells, NUMBER), False).as_py()) >= 0:
        found = f'"{written[row]}"' if written[row].as_py() else "empty"
        raise InputError(f"{place(row)} is {found}. Give a plain number, such as 1234.5, with no unit.")
    return np.asarray(pc.cast(cells, pa.float64()))


def _even_rows(path: Path, text: str, delimiter: str, width: int, first_line: int) -> Iterator[list[str]]:
    for line, row in enumerate(csv.reader(io.StringIO(text), delimiter=delimiter), first_line):
        if "".join(row[width:]).strip():
            raise InputError(f"{path}, line {line}: there are {len(row)} cells, where the table has {width} columns.")
        yield row + [""] * (width - len(row))


def _find_header(path: Path, text: str, required: Sequence[str]) -> tuple[int, str, list[str]]:
    wanted = {_plain(name) for name in required}
    lines = list(itertools.islice(io.StringIO(text), TITLE_LINES))
    for number, line in enumerate(lines, 1):
        for delimiter in sorted(DELIMITERS, key=line.count, reverse=True):
            header = [_plain(cell) for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
            if not wanted <= set(header):
                continue
            if repeated := [name for name in wanted if header.count(name) > 1]:
                raise InputError(f'{path}, line {number}: two columns are named "{repeated[0]}". Remove one.')
            if len(header) == 1:  # nothing parts the cells, so a comma can only be a decimal mark
                delimiter = ";"
            return number, delimiter, header
    start = next((line.strip() for line in lines if line.strip()), "")
    raise InputError(f'{path} needs a header with the columns {", ".join(required)}. It starts with "{start[:80]}".')


def _plain(name: str) -> str:
    return " ".join(name.casefold().translate(str.maketrans("_/μ²", "  u2")).split())
