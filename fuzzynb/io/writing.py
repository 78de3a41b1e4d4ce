"""Writing rows as a new CSV or xlsx file. No text ever runs as a formula."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from functools import cache
from itertools import chain
from numbers import Real
from typing import Any

import pandas as pd
from python_calamine import CellError
from xlsxwriter import Workbook

from fuzzynb.checks import require_choice
from fuzzynb.io.errors import MAX_SHEET_CELLS
from fuzzynb.io.structure import MAX_SHEET_COLUMNS, MAX_SHEET_ROWS, Hidden, NumberFormat
from fuzzynb.preprocessing.cells import QUANTITY, format_cell

Rows = Iterable[list[Any]]
FORMATS = ("csv", "xlsx")
FORMULA = re.compile(r"\s*[-+=@＝＋－＠]")
NOT_FORMULA = re.compile(  # missing values, telephone numbers and negative durations
    r"--?|-inf|\+[\d(][-\d ()./]{6,}|-\d+:[\d:.]+", re.IGNORECASE
)
DEFAULT_FORMATS = {  # a datetime is also a date, so it comes first
    datetime: "yyyy-mm-dd hh:mm:ss",
    date: "yyyy-mm-dd",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}
FIRST_DATE = date(1900, 3, 1)  # spreadsheets disagree on earlier dates, or have none
COLUMN_WIDTH = 18  # characters, since a date in a narrow column shows as ####


def write_table(frame: pd.DataFrame, format: str = "csv") -> bytes:
    """The contents of a file that holds the table. No name or cell in it runs as a formula.

    Parameters
    ----------
    frame : DataFrame
        Its index is written if it has a name or is text.
    format : {"csv", "xlsx"}
        CSV is UTF-8 with a byte-order mark, for Excel.

    Returns
    -------
    bytes

    Examples
    --------
    >>> print(*fz.data.write_table(pd.DataFrame({"note": ["=1+1"]})).decode("utf-8-sig").split())
    "note" "'=1+1"
    """
    return write_frame(frame, format, FormulaEscaper())


class FormulaEscaper:
    """CSV cannot mark a cell as text, so text that could run gets an apostrophe in front."""

    def __init__(self) -> None:
        self.escaped_count = 0

    def escape(self, value: Any) -> Any:
        """Return a number or None as it is, and anything else as safe text."""
        if type(value) is float:
            return int(value) if value.is_integer() and abs(value) < 1e15 else value
        if value is None or isinstance(value, Real):
            return value
        text = format_cell(value)
        stripped = text.strip()
        if (
            not FORMULA.match(text)
            or NOT_FORMULA.fullmatch(stripped)
            or QUANTITY.fullmatch(stripped)
        ):
            return text
        self.escaped_count += 1
        return f"'{text}"


@dataclass(frozen=True)
class Sheet:
    rows: Rows
    formats: Mapping[tuple[int, int], NumberFormat] = field(default_factory=dict)
    hidden: Hidden = field(default_factory=Hidden)
    is_visible: bool = True


def write_frame(frame: pd.DataFrame, format: str, escaper: FormulaEscaper) -> bytes:
    """Write a DataFrame. In xlsx, columns that were hidden when it was read are hidden again."""
    require_choice("format", format, FORMATS)
    hidden_names = frame.attrs.get("hidden_columns", ())
    if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.reset_index(allow_duplicates=True)
    rows = chain([list(map(str, frame.columns))], iter_rows(frame))
    if format == "csv":
        return write_csv(rows, escaper)
    hidden = Hidden(columns=frozenset(j for j, name in enumerate(frame) if name in hidden_names))
    return write_xlsx({"Table": Sheet(rows, hidden=hidden)}, frame.shape)


def iter_rows(frame: pd.DataFrame) -> Iterator[list[Any]]:
    """Yield each row as Python objects, with None for missing values."""
    # Going through text keeps a float32 of 0.1 from becoming 0.10000000149.
    narrow = [j for j, dtype in enumerate(frame.dtypes) if dtype == "float32"]
    for start in range(0, len(frame), 10_000):
        part = frame.iloc[start : start + 10_000].set_axis(range(frame.shape[1]), axis=1)
        part = part.astype(dict.fromkeys(narrow, str)).astype(dict.fromkeys(narrow, float))
        part = part.astype(object)
        yield from part.where(part.notna(), None).to_numpy().tolist()


def write_csv(rows: Rows, escaper: FormulaEscaper) -> bytes:
    """Text is quoted, so that a spreadsheet which splits at semicolons finds no formula."""
    content = io.BytesIO()
    stream = io.TextIOWrapper(content, "utf-8-sig", "backslashreplace", "")
    writer = csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(escaper.escape, row) for row in rows)
    stream.detach()
    return content.getvalue()


def require_xlsx_shape(shape: tuple[int, int]) -> None:
    rows, columns = shape
    if (
        rows >= MAX_SHEET_ROWS
        or columns > MAX_SHEET_COLUMNS
        or rows * columns > 2 * MAX_SHEET_CELLS
    ):
        raise ValueError(f"It is too large for xlsx: {rows:,} rows of {columns:,}. Use CSV.")


def write_xlsx(sheets: Mapping[str, Sheet], shape: tuple[int, int]) -> bytes:
    """Write a new workbook. `shape` is that of the sheet with the table."""
    require_xlsx_shape(shape)
    content = io.BytesIO()
    with Workbook(content, {"constant_memory": True}) as book:
        get_style = cache(lambda code: code and book.add_format({"num_format": code}))
        for name, sheet in sheets.items():
            page = book.add_worksheet(re.sub(r"[][:*?/\\]", " ", name[:31]))
            page.set_column(0, shape[1] - 1, COLUMN_WIDTH)
            for j in sheet.hidden.columns:
                page.set_column(j, j, COLUMN_WIDTH, options={"hidden": True})
            if not sheet.is_visible:
                page.hide()
            elif name == next(each for each in sheets if sheets[each].is_visible):
                page.activate()
            for i, row in enumerate(sheet.rows):
                if i in sheet.hidden.rows:
                    page.set_row(i, options={"hidden": True})
                for j, value in enumerate(row):
                    style = get_style(sheet.formats.get((i, j)) or _get_default_format(value))
                    _write_cell(page, i, j, value, style)
    return content.getvalue()


def _get_default_format(value: Any) -> str | None:
    if isinstance(value, float | str):  # most cells
        return None
    return next((code for base, code in DEFAULT_FORMATS.items() if isinstance(value, base)), None)


def _write_cell(page: Any, row: int, column: int, value: Any, style: Any) -> None:
    if isinstance(value, CellError):
        page.write_formula(row, column, value.value, style, value.value)
    elif isinstance(value, timedelta) and _is_representable(value):
        page.write_number(row, column, value / timedelta(days=1), style)
    elif _is_representable(value):
        page.write(row, column, value, style)
    elif page.write_string(row, column, format_cell(value), style):
        raise ValueError("A cell is past xlsx's 32,767 characters. Use CSV.")


def _is_representable(value: Any) -> bool:
    """Return True if a spreadsheet can hold the value exactly, other than as text."""
    if isinstance(value, int | float):
        return abs(value) < (10**15 if isinstance(value, int) else math.inf)
    if isinstance(value, timedelta):
        return value >= timedelta(0)
    if isinstance(value, date) and date(value.year, value.month, value.day) < FIRST_DATE:
        return False
    return value is None or (isinstance(value, date | time) and not getattr(value, "tzinfo", None))
