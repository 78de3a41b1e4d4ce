"""What python-calamine does not report of a workbook: sheet sizes before they are allocated,
hidden rows and columns, and number formats."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

import xlrd
from xlsxwriter.utility import xl_cell_to_rowcol

from fuzzynb.io.errors import MAX_BYTES, MAX_SHEET_CELLS, require_sheet_size

MAX_SHEET_ROWS = 2**20
MAX_SHEET_COLUMNS = 2**14
ODS_ROW = re.compile(rb"<table:table-row(?=[ />])")
NumberFormat = str | int  # a format code, or the number of a built-in format
FormatFilter = Callable[[NumberFormat], bool]


@dataclass(frozen=True)
class Hidden:
    """The indices of a sheet's hidden rows and columns."""

    rows: frozenset[int] = frozenset()
    columns: frozenset[int] = frozenset()


class Structure:
    """A file type's constructor rejects a workbook that python-calamine could not load safely."""

    uses_1904_dates = False
    has_iso_durations = False  # python-calamine leaves those of 24 hours or more as text

    def check_size(self, sheet: str) -> None:
        """Raise SheetSizeError, for file types whose sheets are loaded one at a time."""

    def has_uncalculated_formulas(self, sheet: str) -> bool:
        return False

    def find_negative_numbers(self, sheet: str) -> dict[tuple[int, int], float]:
        """Return each negative stored number by its row and column, whatever its format."""
        return {}

    def find_hidden(self, sheet: str) -> Hidden:
        raise NotImplementedError

    def iter_formats(
        self, sheet: str, accept: FormatFilter
    ) -> Iterator[tuple[int, int, NumberFormat]]:
        """Yield the row, column and number format of each cell whose format is accepted."""
        return iter(())


def open_structure(content: bytes) -> Structure:
    if not content.startswith(b"PK"):
        return XlsStructure(content)
    archive = ZipFile(io.BytesIO(content))
    if sum(part.file_size for part in archive.infolist()) > MAX_BYTES:
        raise ValueError(f"Unpacked, it is past the limit of {MAX_BYTES:,} bytes.")
    if "xl/workbook.xml" in archive.namelist():
        return XlsxStructure(archive)
    if "content.xml" in archive.namelist():
        return OdsStructure(archive.read("content.xml"))
    raise ValueError("It is an archive but not a workbook. Save it as xlsx or CSV.")


class XlsxStructure(Structure):
    """Sheets are searched as bytes, since parsing their XML takes longer than reading the table."""

    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        paths = {link.get("Id"): re.sub("^(/xl/)?", "xl/", link.attrib["Target"]) for link in links}
        workbook = fromstring(archive.read("xl/workbook.xml"))
        self.paths = {
            sheet.attrib["name"]: paths[value]
            for sheet in workbook.iterfind(".//{*}sheet")
            for attribute, value in sheet.items()
            if attribute.endswith("}id")
        }
        date_systems = (each.get("date1904") for each in workbook.iterfind("{*}workbookPr"))
        self.uses_1904_dates = next(date_systems, None) in ("1", "true")
        self._last_read = "", b""

    @property
    def is_plain(self) -> bool:
        """Whether the file is an xlsx, and not a template or a workbook with macros."""
        return b"spreadsheetml.sheet.main+xml" in self.archive.read("[Content_Types].xml")

    def read_xml(self, sheet: str) -> bytes:
        if self._last_read[0] != sheet:
            self._last_read = sheet, self.archive.read(self.paths[sheet])
        return self._last_read[1]

    def check_size(self, sheet: str) -> None:
        xml = self.read_xml(sheet)
        last_value = max(xml.rfind(b"v>"), xml.rfind(b"is>"))
        rows = re.findall(rb' r="[A-Z]+(\d+)', xml[max(last_value - 100_000, 0) : last_value])
        letters = set(re.findall(rb' r="([A-Z]+)\d[^>/]*>', xml))
        widths = [xl_cell_to_rowcol(f"{each.decode()}1")[1] + 1 for each in letters]
        require_sheet_size(int(rows[-1]) if rows else xml.count(b"</c>"), max(widths, default=1))

    def has_uncalculated_formulas(self, sheet: str) -> bool:
        xml = self.read_xml(sheet)
        return b"</f>" in xml and not re.search(rb"</f>\s*<v>[^<]|t=.str.", xml)

    def find_negative_numbers(self, sheet: str) -> dict[tuple[int, int], float]:
        cell = rb' r="([A-Z]+\d+)"[^>/]*>(?:<f[^>]*>(?:[^<]*</f>)?)?<v>(-[\d.]+)<'
        found = re.findall(cell, self.read_xml(sheet))
        return {xl_cell_to_rowcol(name.decode()): float(value) for name, value in found}

    def find_hidden(self, sheet: str) -> Hidden:
        xml = self.read_xml(sheet)
        rows: set[int] = set()
        columns: set[int] = set()
        flags = re.finditer(rb'hidden=["\'](?:1|true)', xml)
        zero_widths = re.finditer(rb' width="0(\.0\d*)?"', xml[: xml.find(b"sheetData")])
        for found in chain(flags, zero_widths):
            tag = xml[xml.rfind(b"<", 0, found.start()) : xml.find(b">", found.end())]
            numbers = dict(re.findall(rb'\s(r|min|max)=["\'](\d+)', tag))
            if b"r" in numbers:
                rows.add(int(numbers[b"r"]) - 1)
            elif b"min" in numbers:
                stop = min(int(numbers[b"max"]), MAX_SHEET_COLUMNS)
                columns.update(range(int(numbers[b"min"]) - 1, stop))
        return Hidden(frozenset(rows), frozenset(columns))

    @cached_property
    def _formats_by_style(self) -> dict[str, NumberFormat]:
        if "xl/styles.xml" not in self.archive.namelist():
            return {}
        styles = fromstring(self.archive.read("xl/styles.xml"))
        custom = {
            f.get("numFmtId"): f.get("formatCode", "") for f in styles.iterfind("{*}numFmts/*")
        }
        ids = (style.get("numFmtId", "0") for style in styles.iterfind("{*}cellXfs/*"))
        return {str(i): custom.get(each, int(each)) for i, each in enumerate(ids) if each != "0"}

    def iter_formats(
        self, sheet: str, accept: FormatFilter
    ) -> Iterator[tuple[int, int, NumberFormat]]:
        formats = self._formats_by_style
        if styles := "|".join(style for style in formats if accept(formats[style])):
            cell = rf'c(?=[^>]* s="({styles})")[^>]* r="(\w+)"[^>/]*>'
            for found in re.finditer(cell, self.read_xml(sheet).decode()):
                row, column = xl_cell_to_rowcol(found[2])
                yield row, column, formats[found[1]]


class XlsStructure(Structure):
    def __init__(self, content: bytes) -> None:
        self._book = xlrd.open_workbook(
            file_contents=content, logfile=io.StringIO(), formatting_info=True, ragged_rows=True
        )
        self.uses_1904_dates = bool(self._book.datemode)
        for sheet in self._book.sheets():
            if sheet.nrows * sheet.ncols > MAX_SHEET_CELLS:  # these counts include empty cells
                rows = enumerate(map(sheet.row_values, range(sheet.nrows)), 1)
                used = [(i, j) for i, row in rows for j, value in enumerate(row, 1) if value != ""]
                require_sheet_size(*map(max, zip((0, 0), *used, strict=True)))

    def find_negative_numbers(self, sheet: str) -> dict[tuple[int, int], float]:
        rows = enumerate(self._book.sheet_by_name(sheet).get_rows())
        values = (((i, j), cell.value) for i, row in rows for j, cell in enumerate(row))
        return {index: value for index, value in values if isinstance(value, float) and value < 0}

    def find_hidden(self, sheet: str) -> Hidden:
        page = self._book.sheet_by_name(sheet)
        rows = frozenset(i for i, info in page.rowinfo_map.items() if info.hidden)
        return Hidden(
            rows,
            frozenset(j for j, info in page.colinfo_map.items() if info.hidden or not info.width),
        )

    def iter_formats(
        self, sheet: str, accept: FormatFilter
    ) -> Iterator[tuple[int, int, NumberFormat]]:
        keys = (style.format_key for style in self._book.xf_list)
        codes = [key if key < 50 else self._book.format_map[key].format_str or 0 for key in keys]
        formats = {i: code for i, code in enumerate(codes) if code and accept(code)}
        page = self._book.sheet_by_name(sheet)
        for i in range(page.nrows if formats else 0):
            for j in range(page.row_len(i)):
                if code := formats.get(page.cell_xf_index(i, j)):
                    yield i, j, code


class OdsStructure(Structure):
    """An element may stand for many equal rows or columns, so a tiny file can be a huge sheet."""

    def __init__(self, xml: bytes) -> None:
        self.has_iso_durations = b'time-value="PT' in xml
        self._hidden = {}
        for table in xml.split(b"<table:table ")[1:]:
            head, *rows = ODS_ROW.split(table)
            name = re.search(rb'table:name=("[^"]*")', head)
            title = fromstring(b"<a name=%b/>" % (name[1] if name else b'""')).attrib["name"]
            columns = re.findall(rb"<table:table-column\s[^>]*", head)
            row_tags = [row[: row.find(b">")] for row in rows]
            self._check_rows(rows, row_tags)
            self._hidden[title] = Hidden(_find_collapsed(row_tags), _find_collapsed(columns))

    @staticmethod
    def _check_rows(rows: list[bytes], tags: list[bytes]) -> None:
        row_count = column_count = 0
        for row, tag in zip(rows, tags, strict=True):
            row_count += _count_repeats(tag)
            if (last_value := row.rfind(b"office:value-type")) >= 0:
                cells = row[len(tag) : row.find(b">", last_value)]
                repeats = re.findall(rb'columns-repeated="(\d+)', cells)
                width = cells.count(b"<table:table-cell") + cells.count(b"<table:covered")
                column_count = max(column_count, width + sum(map(int, repeats)) - len(repeats))
                require_sheet_size(row_count, column_count)

    def find_hidden(self, sheet: str) -> Hidden:
        return self._hidden[sheet]


def _count_repeats(tag: bytes) -> int:
    _, found, rest = tag.partition(b'-repeated="')
    return int(rest.partition(b'"')[0]) if found else 1


def _find_collapsed(tags: list[bytes]) -> frozenset[int]:
    indices: set[int] = set()
    start = 0
    for tag in tags:
        stop = start + _count_repeats(tag)
        if b'visibility="collapse' in tag or b'visibility="filter' in tag:
            indices.update(range(start, min(stop, MAX_SHEET_ROWS)))
        start = stop
    return frozenset(indices)
