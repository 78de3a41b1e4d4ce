"""The user's own file, returned with new columns."""

import io
import re
from collections.abc import Collection, Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Any

import pandas as pd

from fuzzynb.checks import require_choice
from fuzzynb.io.layout import SAMPLE_ROWS, Row
from fuzzynb.io.reading import ParsedTable
from fuzzynb.io.results import join_columns
from fuzzynb.io.structure import Hidden, XlsxStructure
from fuzzynb.io.text import TextSource, allow_long_fields
from fuzzynb.io.workbook import WorkbookSource
from fuzzynb.io.writing import (
    FORMATS,
    FormulaEscaper,
    Rows,
    Sheet,
    iter_rows,
    require_xlsx_shape,
    write_csv,
    write_frame,
    write_xlsx,
)
from fuzzynb.io.xlsx_editing import append_cells
from fuzzynb.preprocessing import cells

MAYBE_FORMULA = re.compile(r'[,;\t| ]"?\s*(?:[=@＝＋－＠+]|-(?![\d.]+[,;\t|\r\n]))')
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?)?")


@dataclass(frozen=True)
class Download:
    """A file, with a sentence for each way in which it differs from its source."""

    content: bytes
    notes: tuple[str, ...] = ()


def build_download(
    source: ParsedTable | pd.DataFrame,
    added: pd.DataFrame,
    format: str,
    used_columns: Collection[Hashable] = (),
) -> Download:
    """Return the source as "csv" or "xlsx", with a row of `added` after each row of its table.

    CSV cannot hide anything, so it omits hidden rows, and hidden columns not in `used_columns`.
    """
    require_choice("format", format, FORMATS)
    table = source.table if isinstance(source, ParsedTable) else source
    hidden = [name for name in table.attrs.get("hidden_columns", ()) if name in table]
    omitted = [name for name in hidden if name not in used_columns and format == "csv"]
    escaper = FormulaEscaper()
    if not isinstance(source, ParsedTable):
        frame = join_columns(table.drop(columns=omitted), added)
        download = Download(write_frame(frame, format, escaper), _describe_omissions(0, omitted))
    elif isinstance(source.source, TextSource):
        with allow_long_fields():
            if format == "csv":
                download = _extend_text(source, source.source, added, escaper)
            else:
                download = _convert_text_to_xlsx(source, source.source, added)
    elif format == "csv":
        download = _convert_workbook_to_csv(source, source.source, added, omitted, escaper)
    else:
        download = _extend_workbook(source, source.source, added)
    if count := escaper.escaped_count:
        subject = "1 cell" if count == 1 else f"{count:,} cells"
        note = f"{subject} could have run as a formula, and got an apostrophe in front."
        download = replace(download, notes=(*download.notes, note))
    return download


def _describe_omissions(row_count: int, columns: Collection[Hashable]) -> tuple[str, ...]:
    counts = {"rows": row_count, "columns": len(columns)}
    omitted = " and ".join(f"{name} ({count:,})" for name, count in counts.items() if count)
    note = f"CSV cannot hide cells, so the workbook's hidden {omitted} are left out."
    return (f"{note} The xlsx download keeps them.",) if omitted else ()


def _pair_with_added(
    rows: Iterable[Row], parsed: ParsedTable, added: pd.DataFrame
) -> Iterator[tuple[Row, list[Any]]]:
    """Yield each row with the cells to append: names, values, or blanks that keep the width."""
    names = parsed.names
    values = iter_rows(added)
    records = iter(parsed.records)
    next_record = first_record = next(records)
    for row in rows:
        padding = [None] * (len(names) - len(row.cells))
        if row.index == first_record and parsed.header is None:
            yield Row(-1, 0, []), [*(f"column {j + 1}" for j in range(len(names))), *added]
        if row.index == parsed.header:
            yield row, [*added] if names[-1] else [*padding, *added]  # R's stays one name short
        elif row.index == next_record:
            yield row, padding + next(values)
            next_record = next(records, -1)
        elif row.cells and (row.index > first_record or not padding):
            yield row, padding + [None] * added.shape[1]
        else:
            yield row, []


def _join_added(rows: Rows, parsed: ParsedTable, added: pd.DataFrame) -> Iterator[Row]:
    numbered = (Row(i, i + 1, row) for i, row in enumerate(rows))
    for row, new in _pair_with_added(numbered, parsed, added):
        yield replace(row, cells=row.cells + new)


def _get_shape(parsed: ParsedTable, added: pd.DataFrame) -> tuple[int, int]:
    return len(parsed.source), len(parsed.names) + added.shape[1]


# From a workbook


def _extend_workbook(parsed: ParsedTable, source: WorkbookSource, added: pd.DataFrame) -> Download:
    structure = source.structure
    if not (isinstance(structure, XlsxStructure) and structure.is_plain):
        return _rewrite_workbook(parsed, source, added)
    cells_by_row = dict(zip(parsed.records.tolist(), iter_rows(added), strict=True))
    notes = []
    if parsed.header is None:
        notes.append(f"The sheet has no header. Its new columns are {', '.join(added)}.")
    else:
        cells_by_row[parsed.header] = list(added)
    if re.search(rb"[<:](autoFilter|tablePart) ", structure.read_xml(source.sheet)):
        notes.append("Extend the sheet's filter or table over the new columns before you sort it.")
    content = append_cells(structure, source.sheet, len(parsed.names), parsed.header, cells_by_row)
    return Download(content, tuple(notes))


def _rewrite_workbook(parsed: ParsedTable, source: WorkbookSource, added: pd.DataFrame) -> Download:
    """Copy the values of every sheet to a new xlsx file, and hide what was hidden."""
    sheets = {}
    for name, is_visible in source.is_visible.items():
        rows: Rows = source.read_sheet(name)
        hidden = source.structure.find_hidden(name)
        formats = {(i, j): code for i, j, code in source.structure.iter_formats(name, bool)}
        if name == source.sheet:
            rows = (row.cells for row in _join_added(rows, parsed, added))
            inserted = parsed.records[0] if parsed.header is None else len(source)  # a new header
            formats = {(i + (i >= inserted), j): code for (i, j), code in formats.items()}
            hidden_rows = frozenset(i + (i >= inserted) for i in hidden.rows)
            hidden = Hidden(
                hidden_rows, frozenset(j for j in hidden.columns if j < len(parsed.names))
            )
        sheets[name] = Sheet(rows, formats, hidden, is_visible)
    note = "The workbook was converted to xlsx, with its values but no formulas or styles."
    return Download(write_xlsx(sheets, _get_shape(parsed, added)), (note,))


def _convert_workbook_to_csv(
    parsed: ParsedTable,
    source: WorkbookSource,
    added: pd.DataFrame,
    omitted: Collection[Hashable],
    escaper: FormulaEscaper,
) -> Download:
    positions = dict(zip(parsed.table, parsed.positions, strict=True))
    shown = {j for name, j in positions.items() if name not in omitted}
    omitted_columns = {j for j in source.hidden.columns if j < len(parsed.names)} - shown
    omitted_rows = {i for i in source.hidden.rows if i < len(source)} - {parsed.header}
    rows = (
        [cell for j, cell in enumerate(row.cells) if j not in omitted_columns]
        for row in _join_added(source.rows, parsed, added)
        if row.index not in omitted_rows
    )
    return Download(
        write_csv(rows, escaper), _describe_omissions(len(omitted_rows), omitted_columns)
    )


# From a text file


def _extend_text(
    parsed: ParsedTable, source: TextSource, added: pd.DataFrame, escaper: FormulaEscaper
) -> Download:
    """Return each line as it was written, followed by the new cells in the same dialect."""
    encoding = source.encoding
    has_mark = source.has_byte_order_mark
    notes: tuple[str, ...] = ()
    texts = "".join(str(v) for _, x in added.items() if x.dtype.kind == "O" for v in x.unique())
    if texts.encode(encoding, "replace").decode(encoding) != texts:
        notes = (f"The file is now UTF-8, since {encoding} cannot hold the clusters' names.",)
        encoding = "utf-8"
        has_mark = True  # without it, Excel assumes the system's code page
    content = io.BytesIO()
    stream = io.TextIOWrapper(content, encoding, newline="")
    if has_mark and not "".encode(encoding):  # otherwise the codec writes the mark
        stream.write("\ufeff")
    stream.writelines(_iter_extended_lines(parsed, source, added, escaper))
    stream.detach()
    return Download(content.getvalue(), notes)


def _iter_extended_lines(
    parsed: ParsedTable, source: TextSource, added: pd.DataFrame, escaper: FormulaEscaper
) -> Iterator[str]:
    sep = re.escape(source.sep)
    field = re.compile(rf'(?<![^{sep}])(?:( *")((?:[^"]|"")*)"|[^{sep}]+)')
    blank = "NA" if source.sep == " " or source.aligned_content else ""
    decimal = parsed.decimal
    first_line = source.open_lines().readline()
    default_ending = first_line[len(first_line.rstrip("\r\n")) :]

    def escape_field(found: re.Match[str]) -> str:
        if found[1]:
            return f'{found[1]}{escaper.escape(found[2])}"'
        cell = escaper.escape(found[0])
        return _quote(cell) if re.search(r"[,;\t]\s*[-+=@]", cell) else cell

    def format_new_cell(value: Any) -> str:
        if isinstance(value, str):
            return value if value.isidentifier() else _quote(escaper.escape(value))
        cell = cells.format_cell(value, decimal) or blank
        return _quote(cell) if source.sep in cell else cell

    for row, new in _pair_with_added(source.iter_records(), parsed, added):
        line = row.text.rstrip("\r\n")
        ending = row.text[len(line) :] or default_ending
        if new and (surplus := len(row.cells) - len(parsed.names)) > 0:
            line = re.sub(rf'({sep} *("")?){{{surplus}}}$', "", line)
        if MAYBE_FORMULA.search(f",{row.text}"):
            line = field.sub(escape_field, line)
        old = [line] if row.text else []
        yield source.sep.join([*old, *map(format_new_cell, new)]) + ending


def _quote(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'


def _convert_text_to_xlsx(parsed: ParsedTable, source: TextSource, added: pd.DataFrame) -> Download:
    """Write cells as numbers and dates, where nothing is lost by it."""
    first_record = parsed.records[0]
    require_xlsx_shape(_get_shape(parsed, added))
    is_code = _find_code_columns(parsed, source)

    def convert_row(row: Row) -> list[Any]:
        if row.index == parsed.header:
            return parsed.names
        if row.index < first_record:
            return row.cells or [row.text.strip()]
        pairs = zip(row.cells, is_code, strict=False)
        return [_convert_cell(cell, parsed.decimal, code) for cell, code in pairs]

    rows = (
        row.cells for row in _join_added(map(convert_row, source.iter_records()), parsed, added)
    )
    return Download(write_xlsx({"Table": Sheet(rows)}, _get_shape(parsed, added)))


def _find_code_columns(parsed: ParsedTable, source: TextSource) -> list[bool]:
    """Return whether each column must stay text: if it holds codes, or two cells such as 1.1 and
    1.10 that differ as text and would be one number."""
    records = (row for row in source.iter_records() if row.index >= parsed.records[0])
    columns = zip(*(row.get_cells(range(len(parsed.names))) for row in records), strict=True)
    return [
        bool(cells.infer_code_type(name, [cell.strip() for cell in column[:SAMPLE_ROWS]]))
        or _has_colliding_cells(set(column), parsed.decimal)
        for name, column in zip(parsed.names, columns, strict=True)
    ]


def _has_colliding_cells(column: set[str], decimal: str) -> bool:
    padded = (cell for cell in column if cell.endswith("0") and decimal in cell)
    return any(cell.rstrip("0") in column for cell in padded)


def _convert_cell(cell: str, decimal: str, is_code: bool) -> Any:
    text = cell.strip()
    with suppress(ValueError):
        if ISO_DATE.fullmatch(text):
            return (datetime if text[10:] else date).fromisoformat(text)
        if not (is_code or cells.CODE.fullmatch(text)) and cells.NUMBER[decimal].fullmatch(text):
            return float(text.translate(cells.TO_FLOAT_SYNTAX[decimal]))
    return cell or None
