"""From a source's cells to a DataFrame: which rows are data, and which columns are numeric."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fuzzynb.io.errors import ReadOptionError
from fuzzynb.io.layout import Row, get_modal_width
from fuzzynb.io.summaries import find_summary_rows
from fuzzynb.io.text import TextSource
from fuzzynb.io.workbook import WorkbookSource
from fuzzynb.preprocessing import cells

Source = TextSource | WorkbookSource


@dataclass(frozen=True)
class ParsedCells:
    table: pd.DataFrame  # indexed by the offset of each record from the first
    positions: list[int]  # of the table's columns in a row of the source
    decimal: str | None
    warnings: list[str]


def parse_cells(
    source: Source, sample: list[Row], names: list[str], decimal: str | None
) -> ParsedCells:
    """Parse the source from the first row of `sample` on."""
    warnings = []
    width = min(len(names), max(len(row.cells) for row in sample))
    named_width = max((j + 1 for j, name in enumerate(names) if name), default=width)
    blank = source.find_blank_rows(sample[0], min(named_width, get_modal_width(sample)), width)
    if absent := list(filter(None, names[width:])):
        warnings.append(f"The rows are shorter than the header, so {absent} were left empty.")
    heads = zip(*(row.get_cells(range(width)) for row in sample), strict=True)
    samples = {  # of each column that is not a code
        j: [cell for cell in head if cell not in cells.MISSING_MARKERS]
        for j, head in enumerate(heads)
        if not cells.infer_code_type(names[j], head)
    }
    decimal = decimal or cells.infer_decimal_mark(c for head in samples.values() for c in head[:20])
    provisional = "." if source.sep == "," else "~"  # "~" leaves every fraction as text for now
    frame = _read_cells(source, sample[0], width, samples, decimal or provisional)
    unparsed = [j for j in samples if frame[j].dtype == object]
    decimal = decimal or _resolve_decimal_mark([frame[j] for j in unparsed], source.sep)
    mark = decimal or "."

    frame = frame.reindex(columns=range(len(names))).drop(index=blank, errors="ignore")
    comments = _find_comment_rows(frame, samples.get(0, []))
    warnings += [f"Skipped the remark {cell[:60]!r}." for cell in list(comments.values())[:5]]
    frame = _drop_rows(frame, [*comments, *_find_repeated_headers(frame, names)])
    summaries = find_summary_rows(frame, mark)
    warnings += [f"Skipped the row {each!r}, which sums up others." for each in summaries.values()]
    frame = _drop_rows(frame, list(summaries))

    positions = [j for j, name in enumerate(names) if name or frame[j].notna().any()]
    titles = _number_duplicates([names[j] or f"column {i}" for i, j in enumerate(positions, 1)])
    table = {}
    for j, name in zip(positions, titles, strict=True):
        column = frame[j]
        if j in unparsed and (numbers := cells.parse_numbers(column, mark)) is not None:
            column = numbers
        elif j in unparsed and (cause := cells.describe_invalid_cell(column, mark)):
            warnings.append(f"Column {name!r} stays text: {cause}.")
        if j in samples and not any(mark in cell for cell in samples[j]) and _is_integral(column):
            column = column.astype("int64")
        table[name] = column.infer_objects()
    return ParsedCells(pd.DataFrame(table, copy=False), positions, decimal, warnings)


def _is_integral(column: pd.Series) -> bool:
    return column.dtype == float and (column % 1 == 0).all() and column.abs().max() < 2**53


def _drop_rows(frame: pd.DataFrame, rows: list[int]) -> pd.DataFrame:
    return frame.drop(index=rows) if rows else frame


def _read_cells(
    source: Source, first: Row, width: int, samples: dict[int, list[str]], decimal: str
) -> pd.DataFrame:
    """Read all the cells. For speed, columns that begin with plain numbers are parsed at once.
    They are read again as text if they turn out to hold words, or codes with a leading zero."""
    plain = re.compile(rf"-?\d+([{decimal}.]\d*)?([eE][-+]?\d+)?")
    numeric = [j for j, sample in samples.items() if all(map(plain.fullmatch, sample[:20]))]
    frame = source.read_cells(first, width, numeric, decimal)

    def is_lossless(j: int) -> bool:
        if frame[j].dtype.kind not in "if":
            return False
        digits, *others = {len(cell) if cell.isdigit() else 0 for cell in samples[j]} or {0}
        if others or digits <= 3:
            return True
        padded_minimum = f"{frame[j].min():0{digits}.0f}"
        return not (padded_minimum[0] == "0" and source.contains(padded_minimum))

    lossless = list(filter(is_lossless, numeric))
    if lossless != numeric:
        frame = source.read_cells(first, width, lossless, decimal)
    for j in frame.columns[[dtype.kind == "O" for dtype in frame.dtypes]]:
        stripped = [(cell == cell and cell.strip()) or np.nan for cell in frame[j].tolist()]
        frame[j] = pd.Series(stripped, dtype=object)
    return frame


def _find_comment_rows(frame: pd.DataFrame, first_column: list[str]) -> dict[int, str]:
    """Return the text of each row whose only cell cannot be the name of a sample."""
    if frame.shape[1] < 2:
        return {}
    rest = frame.iloc[:, 1:]
    for j in reversed(rest.columns):  # most rows are ruled out by their last cell
        rest = rest[rest[j].isna()] if len(rest) else rest
    is_numeric = 2 * sum(map(cells.is_number, first_column[:20])) > len(first_column[:20])
    return {
        row: cell
        for row, cell in frame[0][rest.index].dropna().astype(str).items()
        if cells.is_word(cell) and (is_numeric or re.search(r"^#|: | \S+ \S+ ", cell))
    }


def _find_repeated_headers(frame: pd.DataFrame, names: list[str]) -> list[int]:
    if frame.dtypes.iloc[-1].kind != "O":
        return []
    rows = frame.index[frame.iloc[:, -1] == names[-1]]
    return [row for row in rows if frame.loc[row].fillna("").tolist() == names]


def _resolve_decimal_mark(unparsed: list[pd.Series], sep: str) -> str | None:
    """Return the decimal mark of a table whose first rows did not show it."""
    columns = [column.dropna().unique()[:5000] for column in unparsed]
    if mark := cells.infer_decimal_mark(cell for column in columns for cell in column):
        return mark
    for values in columns:
        cell = next(filter(cells.AMBIGUOUS_NUMBER.fullmatch, values), None)
        if cell is None or any(map(cells.is_word, values)):
            continue
        # 1.234 is a decimal unless semicolons, or whole numbers beside it, suggest thousands.
        if "," in cell or sep == ";" or (sep != "," and any(map(str.isdigit, values))):
            raise ReadOptionError(
                f"{cell} may be {re.sub('[.,]', '', cell)} or {cell.replace(',', '.')}. "
                'Pass decimal="," or decimal=".", whichever the file uses before fractions.',
                "decimal",
            )
    return None


def _number_duplicates(names: list[str]) -> list[str]:
    """Return unique names: x, x (2), x (3)."""
    unique: dict[str, None] = {}
    for name in names:
        candidate = name
        number = 1
        while candidate in unique or (number > 1 and candidate in names):
            number += 1
            candidate = f"{name} ({number})"
        unique[candidate] = None
    return list(unique)
