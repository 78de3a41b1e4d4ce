"""Where the table lies among the first rows of a source: its header, and its first row of data."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import Any
from unicodedata import normalize

import numpy as np

from fuzzynb.io.errors import ReadOptionError
from fuzzynb.preprocessing.cells import QUANTITY, is_number, is_word

SAMPLE_ROWS = 200
UNIT = re.compile(r"[(\[].*|.*[/°%].{0,3}|[kcmµn]?[mgslLVAW]|min|h|K|k?Hz|k?Pa|years?|days?|-")


@dataclass(slots=True)
class Row:
    """The source's record number `index`, from 0, which starts on `line`, from 1."""

    index: int
    line: int
    cells: list[Any]
    text: str = ""  # as it was written

    @property
    def filled(self) -> list[str]:
        return list(filter(None, self.cells))

    @property
    def is_comment(self) -> bool:
        """Whether it starts as "# comment" or "Exported:" does."""
        return self.cells[0].endswith(":") or self.cells[0].partition(" ")[0] == "#"

    def get_cells(self, columns: Sequence[int]) -> list[str]:
        return [self.cells[j] if j < len(self.cells) else "" for j in columns]

    def __str__(self) -> str:
        return f"line {self.line} ({', '.join(self.filled)[:60]!r})"


def get_modal_width(rows: list[Row]) -> int:
    """Return the most common cell count in the lower half of the rows, which holds no titles."""
    counts = Counter(len(row.cells) for row in rows[len(rows) // 2 :])
    return max(counts, key=lambda width: (counts[width], width), default=1)


def find_header(rows: list[Row]) -> tuple[int, int]:
    """Return the indices of the header, or −1, and of the first row of data.

    A header has words where the rows below it have numbers. So have units and descriptions.
    """
    width = get_modal_width(rows)
    lower = [row.cells for row in rows[len(rows) // 2 :] if len(row.cells) == width]
    columns = list(zip(*lower[-30:], strict=True))
    used = sum(map(any, columns))
    numeric = [
        j for j, c in enumerate(columns) if sum(map(is_number, c)) >= max(sum(map(is_word, c)), 1)
    ]
    full = [i for i, row in enumerate(rows) if 2 * len(row.filled) > used]
    if not numeric:
        return (full[0], full[0] + 1) if full else (0, 1)

    def is_data(row: Row) -> bool:
        numbers = list(filter(is_number, cells := row.get_cells(numeric)))
        numbered = any(map(is_word, cells)) and _has_even_steps(numbers)  # as in "area, 2023, 2024"
        return bool(numbers) and not numbered and not row.is_comment

    first = next((i for i in [*full, *range(len(rows))] if is_data(rows[i])), len(rows))
    candidates = [
        i
        for i, row in enumerate(rows[:first])
        if any(map(is_word, row.get_cells(numeric)))
        and 2 * sum(map(bool, row.get_cells(numeric))) >= len(numeric)
        and (any(row.cells[1:]) or used == 1)
        and not is_data(row)
    ]
    complete = any(len(rows[i].filled) >= used - 1 for i in candidates)
    if not complete and _is_numbered_header(rows[first:], numeric):
        return first, first + 1
    if not candidates:
        return -1, _count_titles(rows[: first + 1], numeric, width)

    def score_header(i: int) -> tuple[int, ...]:
        """Prefer the row with the most names, and then one below a blank line."""
        row = rows[i]
        units = all(map(UNIT.fullmatch, row.filled))
        words = sum(map(is_word, row.cells))
        # A later row might be a sample with text in it, unless samples hold only numbers.
        brevity = -len("".join(row.cells)) if len(numeric) == used and not units else -999
        brevity = i if used == 1 else brevity
        return len(row.filled), not row.is_comment, words, row.index - i, brevity, -i

    header = max(candidates, key=score_header)
    captions = takewhile(lambda row: _is_caption(row, numeric), rows[header + 1 : first])
    return header, header + 1 + len(list(captions))


def get_column_names(header: Row | None, sample: list[Row], width: int) -> list[str]:
    """Return a name for each cell of a row, or "" where a column has none."""
    if header is None:
        return [""] * width
    first, *names = (normalize("NFC", cell) for cell in header.cells)
    if first != "#" or len(names) != width:  # NumPy starts its header with "# "
        names.insert(0, re.sub(r"^# (?=\S+$)", "", first))
    if len(names) < width and any(any(row.cells[len(names) :]) for row in sample):
        if len(names) == width - 1 and len({row.cells[0] for row in sample}) == len(sample):
            return ["", *names]  # R leaves its row names out of the header
        raise ReadOptionError(
            f"The header, {header}, has {len(names)} cells but {sample[0]} has {width}. Put quotes "
            "round any cell that holds the separator, or pass skip= if that line is a title.",
            "skip",
        )
    return names + [""] * (width - len(names))


def _count_titles(rows: list[Row], numeric: list[int], width: int) -> int:
    """Return how many rows above a table with no header cannot be samples with missing values."""
    for i, (row, below) in enumerate(pairwise(rows)):
        apart = row.filled == row.cells[:1] and (0 in numeric or below.index > row.index + 1)
        words = all(map(is_word, row.filled))
        if not (row.is_comment or (words and (apart or len(row.cells) != width))):
            return i
    return len(rows) - 1


def _is_caption(row: Row, numeric: list[int]) -> bool:
    """Return True for a row of units or descriptions, but not a sample with missing values."""
    cells = row.get_cells(numeric)
    if any(map(QUANTITY.fullmatch, row.cells)):
        return False
    no_units = set(row.filled) == {"-"} and "" in row.cells  # dashes under the numbers alone
    enough = 1 if all(map(UNIT.fullmatch, row.filled)) else min(2, len(cells))
    return no_units or sum(map(is_word, cells)) >= enough or any(c[:1] in ("(", "[") for c in cells)


def _is_numbered_header(rows: list[Row], numeric: list[int]) -> bool:
    """Return True if the first row names its columns with indices, years or wavelengths."""
    named = [j for j in numeric if rows and any(rows[0].get_cells([j]))]
    if (
        len(named) < 2
        or len(rows) < 3
        or not all(map(is_number, names := rows[0].get_cells(named)))
    ):
        return False
    below = [row.get_cells(named) for row in rows[1:20]]
    values = [cell for cells in below for cell in cells if is_number(cell)]
    if all(re.fullmatch(r"(19|20)\d\d", name) for name in names):
        return 2 * sum(bool(re.fullmatch(r"(19|20)\d\d", cell)) for cell in values) < len(values)
    is_typical = len(names) > 2 and 2 * sum(map(_has_even_steps, below)) > len(below)
    if is_typical or not _has_even_steps(names):
        return False
    if 0 not in numeric and re.fullmatch(r"\D+", rows[0].cells[0]):  # a word above the row names
        return len(names) >= 3 or all(map(str.isdigit, names)) > any(map(str.isdigit, values))
    if all(map(str.isdigit, names)) and not any(map(str.isdigit, values)):
        return len(names) >= 3 or names == ["0", "1"]
    if len(names) >= 5:
        message = f"Is {rows[0]} a header or data? Pass header=True or header=False."
        raise ReadOptionError(message, "header")
    return False


def _has_even_steps(cells: list[str]) -> bool:
    """Return True if the numbers are monotonic, in equal steps unless there are over seven."""
    if not all(re.fullmatch(r"-?\d+([.,]\d+)?", cell) for cell in cells):
        return False
    steps = np.diff([float(cell.replace(",", ".")) for cell in cells])
    return bool(np.all(steps * steps[:1] > 0) and (len(steps) > 6 or np.allclose(steps, steps[:1])))
