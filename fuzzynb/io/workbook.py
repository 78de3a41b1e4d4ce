"""A workbook as a source. python-calamine reads the values, and `structure` the rest."""

import io
import re
import struct
import zlib
from datetime import date, datetime, time, timedelta
from functools import cached_property
from itertools import chain, islice
from typing import Any
from zipfile import BadZipFile

import pandas as pd
from python_calamine import CalamineError, SheetTypeEnum, SheetVisibleEnum, load_workbook
from xlrd import XLRDError
from xlrd.compdoc import CompDocError

from fuzzynb.io.errors import ReadOptionError, SheetSizeError, require_sheet_size
from fuzzynb.io.layout import SAMPLE_ROWS, Row
from fuzzynb.io.structure import Hidden, NumberFormat, open_structure
from fuzzynb.preprocessing.cells import format_cell

WORKBOOK_ERRORS = (
    *(BadZipFile, zlib.error, SyntaxError),  # a damaged archive, or its XML
    *(CalamineError, XLRDError, CompDocError, struct.error),
)
ZERO_PADDED_FORMAT = re.compile(r"(?=.*00)[-0 ()+/\\]+")  # as 00000 and 000-0000 are
TIME_FORMAT = re.compile(r"18|19|20|21|45|47|(\[\$.*\])?[hms]+\\?:[^dy]*", re.IGNORECASE)


def is_workbook(content: bytes) -> bool:
    return content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


class WorkbookSource:
    """An xlsx, xls or ods file, and the `sheet` that holds the table."""

    sep = ","

    def __init__(self, content: bytes, sheet: str | None, skip: int) -> None:
        self.skip = skip
        self.structure = open_structure(content)
        self._book = load_workbook(io.BytesIO(content))
        self.is_visible = {
            page.name: page.visible == SheetVisibleEnum.Visible
            for page in self._book.sheets_metadata
            if page.typ == SheetTypeEnum.WorkSheet
        }
        if not self.is_visible:
            raise ValueError("It has no sheet of cells.")
        if sheet is not None and sheet not in self.is_visible:
            raise ReadOptionError(f"It has no sheet {sheet!r}, only {[*self.is_visible]}.", "sheet")
        self._requested_sheet = sheet

    @cached_property
    def sheet(self) -> str:
        """The sheet that was requested, or else the only visible one that holds a table."""
        names = [name for name, is_visible in self.is_visible.items() if is_visible]
        names = [self._requested_sheet] if self._requested_sheet else names or [*self.is_visible]
        scores = list(map(self._score_sheet, names)) if len(names) > 1 else [0]
        best = [name for name, score in zip(names, scores, strict=True) if score == max(scores)]
        if len(best) > 1 and max(scores):
            message = f"Several sheets hold tables: {best}. Choose one, or pass sheet=."
            raise ReadOptionError(message, "sheet")
        return best[0]

    def _score_sheet(self, name: str) -> int:
        """Return 2 for a sheet with rows of numbers, 1 for any other content, and 0 for none."""
        try:
            rows = self._read_values(name, SAMPLE_ROWS)
        except SheetSizeError:
            return 2
        numeric_count = sum(any(type(cell) in (int, float) for cell in row) for row in rows)
        return 2 if numeric_count > 1 else int(any(map(any, rows)))

    def _read_values(self, sheet: str, row_count: int | None = None) -> list[list[Any]]:
        self.structure.check_size(sheet)
        page = self._book.get_sheet_by_name(sheet, load_merged_cells=False)
        require_sheet_size(page.total_height + 1, page.total_width + 1)
        return page.to_python(False, row_count, preserve_errors=True, empty_as_none=True)

    def read_sheet(self, sheet: str) -> list[list[Any]]:
        """Return a sheet's rows, with codes such as 00003 as text, and times as durations."""
        rows = self._read_values(sheet)
        self._restore_early_dates(sheet, rows)
        for i, j, code in self.structure.iter_formats(sheet, _changes_value):
            if i < len(rows) and j < len(rows[i]):
                convert = self._to_duration if TIME_FORMAT.fullmatch(str(code)) else _pad_code
                rows[i][j] = convert(rows[i][j], str(code))
        if self.structure.has_iso_durations:
            return [list(map(_parse_iso_duration, row)) for row in rows]
        return rows

    @property
    def _epoch(self) -> datetime:
        return datetime(1904, 1, 1) if self.structure.uses_1904_dates else datetime(1899, 12, 30)

    def _restore_early_dates(self, sheet: str, rows: list[list[Any]]) -> None:
        """python-calamine reads a date before the epoch, a negative number, as a time of day."""
        if time not in set(map(type, chain.from_iterable(rows))):
            return
        for (i, j), days in self.structure.find_negative_numbers(sheet).items():
            if type(rows[i][j]) is time:
                rows[i][j] = self._epoch + timedelta(seconds=round(days * 86_400))

    def _to_duration(self, value: Any, code: str) -> Any:
        """A time of 24 hours or more, in a format without days, is read as an early date."""
        if not isinstance(value, date):
            return value
        duration = datetime.fromisoformat(value.isoformat()) - self._epoch
        if duration > timedelta(0) and not self.structure.uses_1904_dates:
            duration -= timedelta(days=1)  # Excel counts a 29 February 1900
        return duration if duration < timedelta(days=60) else value

    @cached_property
    def rows(self) -> list[list[Any]]:
        """The rows of the table's sheet."""
        rows = self.read_sheet(self.sheet)
        if self.structure.has_uncalculated_formulas(self.sheet):
            raise ValueError("Its formulas have no results yet. Open and save it in a spreadsheet.")
        return rows

    @cached_property
    def hidden(self) -> Hidden:
        return self.structure.find_hidden(self.sheet)

    def read_first_rows(self) -> list[Row]:
        numbered = islice(enumerate(self.rows), self.skip, None)
        rows = (Row(i, i + 1, [format_cell(value).strip() for value in row]) for i, row in numbered)
        return list(islice((row for row in rows if any(row.cells)), SAMPLE_ROWS))

    def __len__(self) -> int:
        return len(self.rows)

    def contains(self, text: str) -> bool:
        return False  # a text cell keeps its column from being numeric in any case

    def read_cells(self, first: Row, width: int, numeric: list[int], decimal: str) -> pd.DataFrame:
        """Return each row from `first` on. Cells are text, except dates and `numeric` columns."""
        rows = self.rows[first.index :]
        frame = pd.DataFrame(rows)
        for j, column in frame.items():
            if pd.api.types.infer_dtype(column).startswith("date"):
                frame[j] = column.to_numpy("datetime64[us]")  # nanoseconds end in the year 2262
            elif j not in numeric or column.dtype.kind not in "if":
                frame[j] = [format_cell(row[j], decimal) for row in rows]
        return frame

    def find_blank_rows(self, first: Row, min_width: int, width: int) -> list[int]:
        numbered = enumerate(self.rows[first.index :])
        return [i for i, row in numbered if row[-1] is None and row.count(None) == len(row)]


def list_sheets(content: bytes) -> list[str]:
    """Return a workbook's sheets, or none for any other file. Reading it says what is wrong."""
    try:
        return [*WorkbookSource(content, None, 0).is_visible] if is_workbook(content) else []
    except (ValueError, LookupError, *WORKBOOK_ERRORS):
        return []


def _changes_value(code: NumberFormat) -> bool:
    return bool(ZERO_PADDED_FORMAT.fullmatch(str(code)) or TIME_FORMAT.fullmatch(str(code)))


def _parse_iso_duration(value: Any) -> Any:
    found = isinstance(value, str) and re.fullmatch(r"PT(\d+)H(\d+)M([\d.]+)S", value)
    if not found:
        return value
    return timedelta(hours=int(found[1]), minutes=int(found[2]), seconds=float(found[3]))


def _pad_code(value: Any, code: str) -> Any:
    """Return a whole number as the text that a zero-padded format shows."""
    if not format_cell(value).isdigit():
        return value
    digits = format_cell(value).zfill(code.count("0"))
    split = 1 - code.count("0")  # the first placeholder takes any surplus digits
    template = code.replace("\\", "").replace("0", "{}")
    return template.format(digits[:split], *digits[split:])
