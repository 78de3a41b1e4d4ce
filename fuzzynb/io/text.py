"""A delimited text file as a source: its cells as they were written, and its dialect."""

import csv
import io
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Self

import pandas as pd
from bs4 import UnicodeDammit

from fuzzynb.io.errors import MAX_BYTES, MAX_COLUMNS, ReadOptionError
from fuzzynb.io.layout import SAMPLE_ROWS, Row, get_modal_width
from fuzzynb.preprocessing.cells import MISSING_MARKERS, QUANTITY, is_number, is_word

HEAD_SIZE = 4096  # characters from which the candidate separators are taken
MAX_LINE_LENGTH = 5_000_000  # characters
MAX_SAMPLE_CELLS = SAMPLE_ROWS * MAX_COLUMNS
OTHER_FORMATS = {  # by the bytes that such a file starts with
    rb"%PDF": "a PDF. Copy its table into a spreadsheet",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP": "an image",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\(\xb5/\xfd": "compressed. Unpack it first",
    rb"(\xef\xbb\xbf)?\s*(?i:<(!doctype|\?xml|html|table))": "HTML or XML. Save it as CSV",
    rb'(\xef\xbb\xbf)?\s*+\[?\s*\{\s*"': "JSON. Save it as CSV",
}


@contextmanager
def allow_long_fields() -> Iterator[None]:
    """Raise the csv module's global limit on the length of a cell, and restore it afterwards."""
    previous = csv.field_size_limit(MAX_BYTES)
    try:
        yield
    finally:
        csv.field_size_limit(previous)


@dataclass(frozen=True)
class TextSource:
    """A file's bytes, of which the first `skip` lines are no part of the table."""

    content: bytes
    encoding: str
    sep: str
    skip: int
    aligned_content: bytes | None = None  # the file, if `content` has its runs of tabs merged

    @classmethod
    def open(cls, content: bytes, encoding: str | None, sep: str | None, skip: int) -> Self:
        for signature, description in OTHER_FORMATS.items():
            if re.match(signature, content, re.DOTALL):
                raise ValueError(f"It is not a CSV, TSV or workbook. It is {description}.")
        usual = ["utf-8", "windows-1252"]
        encoding = encoding or UnicodeDammit(content, user_encodings=usual).original_encoding
        source = cls(content, encoding or "utf-8", sep or ";", skip)
        head = content[: 4 * HEAD_SIZE].decode(source.encoding, "replace").lstrip("\ufeff")
        head = re.sub(r"\r\n?", "\n", head[:HEAD_SIZE])
        if re.search(r"[\0-\x08]", head):
            message = "It is not a CSV, TSV or workbook, since it holds binary data."
            raise ReadOptionError(f"{message} If it is UTF-16 text, pass encoding=.", "encoding")
        if declared := re.match(r'"?sep=(.)"?\n', head):  # Excel's way of naming the separator
            return replace(source, sep=sep or declared[1], skip=max(skip, 1))
        candidates = sep or [each for each in ";\t,| " if each in head or each == ";"]
        source = max((replace(source, sep=each) for each in candidates), key=cls._score_separator)
        if not sep and re.fullmatch(r"[^,]+\n *-?\d+,\d+ *(\n+ *-?\d*+(,\d*)? *)*+", head):
            if not re.search(r"-0,|,0\d", head):  # no whole number is written -0 or 05
                message = 'Is 1,5 a decimal, or two numbers? Pass sep=";" or sep=",".'
                raise ReadOptionError(message, "sep")
            return replace(source, sep=";")
        return source._merge_tabs() if source.sep == "\t" else source

    def _score_separator(self) -> tuple[bool, int, int]:
        """The best separator makes columns, with the most characters in cells that are numbers."""
        rows = [row for row in self.read_first_rows(100) if not row.is_comment]
        width = get_modal_width(rows)
        regular = [row for row in rows if len(row.cells) == width]
        digit_count = sum(
            len(cell)
            for row in regular[-10:]
            for cell in row.cells[:50]
            if QUANTITY.fullmatch(cell)
        )
        if self.sep == " " and digit_count:  # spaces also separate words, and pad other separators
            last = regular[-1].filled
            is_padding = len(last) < 2 or re.search(r"[;|\t]|,( |$)", " ".join(last))
            is_regular = len(regular) >= len(rows) - 1 or all(map(is_number, last))
            if is_padding or not is_regular or b"\t" in self.content[:HEAD_SIZE]:
                digit_count = 0
        return width > 1 and (self.sep != " " or digit_count > 0), digit_count, len(regular)

    def _merge_tabs(self) -> Self:
        """Take a run of tabs as one, if the rows differ in cell count but not in value count."""
        rows = self.read_first_rows()
        while len(rows) > 1 and len(rows[0].filled) == 1:  # a title
            rows.pop(0)
        if len({len(row.filled) for row in rows}) > 1:
            return self
        last_columns = {max(j for j, cell in enumerate(row.cells) if cell) for row in rows}
        if len(last_columns) == 1 or len({len(row.cells) for row in rows}) == 1:
            return self
        merged = re.sub(r"(?<![^\t\r\n])\t+", "", self.open_lines().read())
        return replace(self, content=merged.encode(self.encoding), aligned_content=self.content)

    @property
    def is_unicode(self) -> bool:
        return self.encoding.lower().startswith(("utf", "ascii"))

    @property
    def has_byte_order_mark(self) -> bool:
        mark = "\ufeff".encode(self.encoding, "ignore")
        return bool(mark) and (self.aligned_content or self.content).startswith(mark)

    def open_lines(self, newline: str | None = "", as_written: bool = False) -> io.TextIOWrapper:
        content = (as_written and self.aligned_content) or self.content
        stream = io.TextIOWrapper(io.BytesIO(content), self.encoding, newline=newline)
        if stream.read(1) != "\ufeff":
            stream.seek(0)
        return stream

    def _parse_lines(self, lines: Iterable[str]) -> Any:
        return csv.reader(lines, delimiter=self.sep, skipinitialspace=True)

    def iter_records(self) -> Iterator[Row]:
        """Yield every record with its text. A quoted cell may span several lines."""
        written = self.open_lines(as_written=True)
        for index, line in enumerate(islice(written, self.skip)):
            yield Row(index, index + 1, [], line)
        reader = self._parse_lines(islice(self.open_lines(), self.skip, None))
        line_count = 0
        for index, cells in enumerate(reader, self.skip):
            text = "".join(islice(written, reader.line_num - line_count))
            yield Row(index, self.skip + line_count + 1, cells, text)
            line_count = reader.line_num

    def read_first_rows(self, count: int = SAMPLE_ROWS) -> list[Row]:
        """Return the first rows that are not blank, with up to about MAX_SAMPLE_CELLS cells."""
        lines = map(_check_length, islice(self.open_lines(), self.skip, None))
        reader = self._parse_lines(lines)
        rows: list[Row] = []
        line_count = cell_count = 0
        for index, cells in enumerate(islice(reader, 10 * SAMPLE_ROWS), self.skip):
            cells = list(map(str.strip, cells))
            if any(cells):
                rows.append(Row(index, self.skip + line_count + 1, cells))
            line_count = reader.line_num
            cell_count += len(cells)
            if len(rows) == count or cell_count > MAX_SAMPLE_CELLS:
                break
        return rows

    def __len__(self) -> int:
        return self.content.count(b"\n") or self.content.count(b"\r")

    def read_cells(self, first: Row, width: int, numeric: list[int], decimal: str) -> pd.DataFrame:
        """Return each record from `first` on. Cells are text, except in the `numeric` columns."""
        options = {}
        if re.match(r"2\.|3\.0\.", pd.__version__) and self.contains(f"{decimal}0000000"):
            options["float_precision"] = "round_trip"  # the default counts zeros among 17 digits
        with warnings.catch_warnings(action="ignore"):  # of mixed types, which the caller checks
            return pd.read_csv(
                self._open_at(first, None),
                sep=self.sep,
                decimal=decimal,
                names=range(width),
                usecols=range(width),
                index_col=False,
                dtype={j: object for j in range(width) if j not in numeric},
                na_values={j: MISSING_MARKERS if j in numeric else [""] for j in range(width)},
                keep_default_na=False,
                skipinitialspace=True,
                skip_blank_lines=False,
                **options,
            )

    def find_blank_rows(self, first: Row, min_width: int, width: int) -> list[int]:
        """Return their offsets from `first`, and reject a row whose cells may be misaligned."""
        if self._is_rectangular(first, width):
            return []
        blank = []
        reader = self._parse_lines(self._open_at(first))
        end = 0
        for offset, cells in enumerate(reader):
            start = end
            end = reader.line_num
            if len(cells) == width and end == start + 1 and any(cells):
                continue
            row = Row(0, first.line + start, [cell.strip(" \t") for cell in cells])
            if not row.filled:
                blank.append(offset)
            if any(self._holds_rows(cell, width) for cell in row.cells):
                raise ValueError(f"A quotation mark on line {row.line} is not closed.")
            if any(row.cells[width:]) or (len(cells) < min_width and any(row.cells[1:])):
                raise ValueError(
                    f"Rows have {width} cells, but {row} has {len(cells)}. Give it one for each "
                    "column, with quotes round any cell that holds the separator."
                )
        return blank

    def _holds_rows(self, cell: str, width: int) -> bool:
        """Return True if a cell has the separators, line breaks and numbers of whole rows."""
        if not cell.count(self.sep) >= (width - 1) * cell.count("\n") > 0:
            return False
        return not all(map(is_word, filter(None, re.split(f"[{self.sep}\n]", cell))))

    def _is_rectangular(self, first: Row, width: int) -> bool:
        """Check the separators alone, which spares most files a second parse."""
        sep = self.sep.encode()
        marks = self.content.translate(None, bytes(set(range(256)) - {*sep, *b'"\n'}))
        marks = marks.replace(b'""', b"").split(b"\n", first.line - 1)[-1].rstrip(b"\n") + b"\n"
        blank = re.search(rb'\n[\0\r "%b]*(\n|[^\n]\Z)' % re.escape(sep), self.content)
        return not blank and marks == (sep * (width - 1) + b"\n") * marks.count(b"\n")

    def contains(self, text: str) -> bool:
        return text in self.content.decode(self.encoding)

    def _open_at(self, first: Row, newline: str | None = "") -> io.TextIOWrapper:
        lines = self.open_lines(newline)
        for _ in range(first.line - 1):
            lines.readline()
        return lines


def _check_length(line: str) -> str:
    if len(line) > MAX_LINE_LENGTH:
        raise ValueError(
            f"A line has {len(line):,} characters, past the limit of {MAX_LINE_LENGTH:,}."
        )
    return line
