"""Adding cells to one sheet of an xlsx file, while every other byte of its parts stays.

A library that loads and saves the workbook would drop what it does not model. openpyxl loses the
results of formulas, text boxes and sparklines, and cannot open Strict Open XML.
"""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any
from xml.parsers.expat import ParserCreate
from xml.sax.saxutils import escape, quoteattr
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name, xl_range

from fuzzynb.io.structure import MAX_SHEET_COLUMNS, XlsxStructure

Edit = tuple[int, int, str]  # a range of bytes, and the text that replaces it


@dataclass
class RowSpan:
    """Byte offsets in a row: of each cell to the right of the table, and of the closing tag."""

    cell_starts: dict[int, int] = field(default_factory=dict)  # by column
    end: int = 0
    last_style: str | None = None  # of the table's last cell in this row


class SheetIndex:
    """The byte offsets of the elements that change, from one pass of an XML parser."""

    def __init__(self, xml: bytes, width: int) -> None:
        self.rows: dict[int, RowSpan] = {}
        self.first_free_column = width
        self.prefix = ""  # of the sheet's namespace
        self.ranges: list[tuple[int, str, dict[str, str]]] = []  # dimension and col elements
        self._width = width
        self._row = self._column = -1
        self._parser = ParserCreate()
        self._parser.StartElementHandler = self._handle_start
        self._parser.EndElementHandler = self._handle_end
        self._parser.Parse(xml, True)

    def _handle_start(self, name: str, attributes: dict[str, str]) -> None:
        tag = name.removeprefix(self.prefix)
        if tag == "c":
            letters = attributes.get("r", "").rstrip("0123456789")
            self._column = _parse_column(letters) if letters else self._column + 1
            if self._column >= self._width:
                self.rows[self._row].cell_starts[self._column] = self._parser.CurrentByteIndex
            else:
                self.rows[self._row].last_style = attributes.get("s")
        elif tag in ("v", "f", "is"):
            self.first_free_column = max(self.first_free_column, self._column + 1)
        elif tag == "row":
            self._row = int(attributes.get("r", self._row + 2)) - 1
            self._column = -1
            self.rows[self._row] = RowSpan()
        elif tag in ("dimension", "col"):
            self.ranges.append((self._parser.CurrentByteIndex, tag, attributes))
        elif tag.endswith("worksheet"):
            self.prefix = name.removesuffix("worksheet")

    def _handle_end(self, name: str) -> None:
        if name == f"{self.prefix}row":
            self.rows[self._row].end = self._parser.CurrentByteIndex


@cache
def _parse_column(letters: str) -> int:
    return int(xl_cell_to_rowcol(f"{letters}1")[1])


def append_cells(
    structure: XlsxStructure,
    sheet: str,
    width: int,
    header: int | None,
    cells_by_row: Mapping[int, Sequence[Any]],
) -> bytes:
    """Return the file with new cells after the sheet's last used column, which is at least `width`.

    The new cells of the `header` row take the style of the cell before them.
    """
    xml = structure.read_xml(sheet)
    index = SheetIndex(xml, width)
    start = index.first_free_column
    columns = range(start, start + max(map(len, cells_by_row.values())))
    if columns.stop > MAX_SHEET_COLUMNS:
        raise ValueError(f"A sheet cannot hold {columns.stop:,} columns. Use CSV.")
    edits = list(_edit_ranges(xml, index, columns))
    for row, values in sorted(cells_by_row.items()):
        span = index.rows[row]
        style = span.last_style if row == header else None
        cells = zip(columns, values, strict=True)
        text = "".join(_format_cell(index.prefix, row, j, value, style) for j, value in cells)
        # Any cell in `columns` is empty, and is replaced.
        edits.append((_find_offset(span, columns.start), _find_offset(span, columns.stop), text))

    output = io.BytesIO()
    with ZipFile(output, "w") as archive:
        for part in structure.archive.infolist():
            is_edited = part.filename == structure.paths[sheet]
            content = _apply_edits(xml, edits) if is_edited else structure.archive.read(part)
            archive.writestr(ZipInfo(part.filename, part.date_time), content, ZIP_DEFLATED)
    return output.getvalue()


def _find_offset(span: RowSpan, column: int) -> int:
    return next((start for j, start in span.cell_starts.items() if j >= column), span.end)


def _edit_ranges(xml: bytes, index: SheetIndex, columns: range) -> Iterator[Edit]:
    """Widen the sheet's dimension, and take the new columns out of any hidden range."""
    for start, tag, attributes in index.ranges:
        if tag == "dimension":
            last = xl_range(0, 0, max(index.rows), columns[-1])
            if xl_cell_to_rowcol(attributes["ref"].rpartition(":")[2])[1] >= columns[-1]:
                continue
            replacements = [attributes | {"ref": last}]
        elif attributes.get("hidden") in ("1", "true"):
            low, high = int(attributes["min"]), int(attributes["max"])  # from 1, inclusive
            if high <= columns.start or low > columns.stop:
                continue
            pieces = [
                (low, columns.start, "1"),
                (max(low, columns.start + 1), min(high, columns.stop), "0"),
                (columns.stop + 1, high, "1"),
            ]
            replacements = [
                attributes
                | {"min": str(a), "max": str(b), "hidden": hidden}
                | ({"width": "14"} if hidden == "0" else {})
                for a, b, hidden in pieces
                if a <= b
            ]
        else:
            continue
        stop = xml.index(b">", start) + 1
        if xml[stop - 2 : stop] != b"/>":
            stop = xml.index(b">", stop) + 1
        yield start, stop, "".join(_format_tag(index.prefix + tag, each) for each in replacements)


def _format_tag(name: str, attributes: dict[str, str]) -> str:
    pairs = " ".join(f"{key}={quoteattr(value)}" for key, value in attributes.items())
    return f"<{name} {pairs}/>"


def _format_cell(prefix: str, row: int, column: int, value: Any, style: str | None) -> str:
    if value is None:
        return ""
    attributes = f'r="{xl_col_to_name(column)}{row + 1}"'
    if style:
        attributes += f" s={quoteattr(style)}"
    if not isinstance(value, str):
        return f"<{prefix}c {attributes}><{prefix}v>{value!r}</{prefix}v></{prefix}c>"
    # Control characters, and an underscore that would start such an escape, become _xHHHH_.
    unsafe = r"[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4}_)"
    text = re.sub(unsafe, lambda found: f"_x{ord(found[0]):04X}_", escape(value))
    inline = f'<{prefix}is><{prefix}t xml:space="preserve">{text}</{prefix}t></{prefix}is>'
    return f'<{prefix}c {attributes} t="inlineStr">{inline}</{prefix}c>'


def _apply_edits(xml: bytes, edits: list[Edit]) -> bytes:
    pieces = []
    position = 0
    for start, stop, text in sorted(edits):
        pieces += [xml[position:start], text.encode()]
        position = stop
    return b"".join([*pieces, xml[position:]])
