"""The syntax of a cell: numbers, quantities, missing-value markers, and codes made of digits."""

import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from datetime import date, timedelta

import numpy as np
import pandas as pd

SAMPLE_SIZE = 200  # cells from which the type of a column is inferred

# These mark a missing value in a numeric column only: in a column of countries, NA is Namibia.
MISSING_MARKERS = frozenset(
    {"", "-", "--", "–", "—", "?", ".", "NA", "na", "N/A", "n/a", "n.a.", "n.d.", "NaN", "nan"}
    | {"NAN", "NULL", "null", "None", "<NA>", "#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!"}
)
_THOUSANDS_MARKS = {".": ", \u00a0\u202f'’", ",": ". \u00a0\u202f'’"}  # by decimal mark
NUMBER = {
    mark: re.compile(
        rf"[-+−]?(?:[1-9]\d?\d?(?:[{thousands}]\d\d\d)+(?:[{mark}]\d*)?"
        rf"|(?:\d+(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+−]?\d+)?|(?i:inf(?:inity)?))"
    )
    for mark, thousands in _THOUSANDS_MARKS.items()
}
TO_FLOAT_SYNTAX = {
    mark: str.maketrans(mark + "−", ".-", thousands) for mark, thousands in _THOUSANDS_MARKS.items()
}
AMBIGUOUS_NUMBER = re.compile(r"[-+−]?[1-9]\d?\d?[.,]\d\d\d")  # 1,234 is 1234 or 1.234
QUANTITY = re.compile(  # <0.05, -$1,080, 28%, 3.2 mg/L
    r"(?P<limit>[<>≤≥]?)=? ?(?P<sign>[-+−]?)(?P<prefix>[A-Z]{0,2}[$€£¥₹]|CHF|EUR|GBP|USD|)\s?"
    r"(?P<number>[-+−]?[.,]?\d(?:[\d.,'’ \u00a0\u202f]*\d)?(?:[eE][-+]?\d+)?)\s?"
    r"(?P<suffix>(?:[^\W\d_]|[%‰°$€£¥₹])[\w/°%·.]{0,11}|)"
)
_MONTH = "(0[1-9]|1[0-2])"
_YEAR = r"(19|20)\d\d"
DATE = re.compile(
    rf"{_YEAR}\.?{_MONTH}([0-2]\d|3[01])?|(\d|{_MONTH})[./]{_YEAR}"
    r"|(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?\b|\d+:\d\d"
    r"|(\d\d?[ -])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[ -]\d).*",
    re.IGNORECASE,
)
CODE = re.compile(r"0\d[\d.,]*|\d{16,}|\+\d[\d ]{7,}")  # a float would lose part of these

# Values that fit both a code and a measurement, by the column names that decide for the code.
_AMBIGUOUS_CODES = {
    r"zip|post(al)? ?code|zipcode|plz": r"\d{3,6}",
    r"(tele)?(phone|fon)|tel|fax": r"\d{7,}",
    r"version": r"\d{1,4}([.,]\d\d?)?",
}


def format_cell(value: object, decimal: str = ".") -> str:
    """Return a cell's value as text, without loss."""
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0").replace(".", decimal)
    if isinstance(value, date):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, timedelta):
        return _format_duration(value)
    if value is None:
        return ""
    return str(getattr(value, "value", value))  # a spreadsheet error has its text in `value`


def _format_duration(duration: timedelta) -> str:
    """Return hours:minutes:seconds, where the hours may exceed 24."""
    hours, remainder = divmod(abs(duration), timedelta(hours=1))
    minutes, remainder = divmod(remainder, timedelta(minutes=1))
    seconds = f"{remainder.total_seconds():09.6f}".rstrip("0").rstrip(".")
    sign = "-" if duration < timedelta(0) else ""
    return f"{sign}{hours}:{minutes:02}:{seconds}"


def sample_cells(column: pd.Series) -> list[str]:
    """Return up to SAMPLE_SIZE cells from the whole column as text, without the missing ones."""
    size = min(len(column), SAMPLE_SIZE)
    rows = np.random.default_rng(0).choice(len(column), size, replace=False)
    values = column.iloc[rows].dropna().tolist() or column.dropna().iloc[:SAMPLE_SIZE]
    texts = (format_cell(value).strip() for value in values)
    return [text for text in texts if text not in MISSING_MARKERS]


def is_number(cell: str) -> bool:
    """Return True if the cell is a number with either decimal mark."""
    return any(pattern.fullmatch(cell) for pattern in NUMBER.values())


def is_word(cell: str) -> bool:
    """Return True if the cell is neither a number nor a missing-value marker."""
    return cell not in MISSING_MARKERS and not is_number(cell)


def normalize_name(name: Hashable) -> str:
    """Return a name as lower-case words: customerID and Customer_id both give "customer id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name))
    return " ".join(re.findall(r"[^\W_]+", spaced)).lower()


def infer_decimal_mark(cells: Iterable[str]) -> str | None:
    """Return the mark of most of the unambiguous cells, such as 0,5 and 1,234.5, if any."""
    votes: Counter[str] = Counter()
    for cell in cells:
        if ("." in cell or "," in cell) and (match := QUANTITY.fullmatch(cell)):
            marks = [mark for mark in NUMBER if NUMBER[mark].fullmatch(match["number"])]
            if len(marks) == 1:
                votes.update(marks)
    return max(votes, key=votes.__getitem__, default=None)


def infer_code_type(name: Hashable, sample: Sequence[str]) -> str | None:
    """Return the type of code that a sample of a column's cells shows, or None if it is no code."""
    cells = [cell for cell in sample if cell not in MISSING_MARKERS]
    if not cells:
        return None
    if all(map(DATE.fullmatch, cells)):
        return "dates or times"
    if _is_multiple_choice(cells):
        return "multiple-choice lists"
    return "identifier" if _is_identifier(name, cells) else None


def _is_identifier(name: Hashable, cells: list[str]) -> bool:
    if any(map(CODE.fullmatch, cells)):
        return True
    if _match_all(r"\d+E\d+", cells):  # wells of a plate, such as 10E1
        return True
    if len(cells) >= 10 and len(set(map(len, cells))) == 1 and _match_all(r"\d{10,}", cells):
        return True
    words = normalize_name(name)
    return any(
        _match_all(values, cells) and re.search(rf"\b({names})( code| no| number)?$", words)
        for names, values in _AMBIGUOUS_CODES.items()
    )


def _is_multiple_choice(cells: list[str]) -> bool:
    """Return True for lists such as 3 and 1,4. Unlike the digits of decimals, they always rise."""
    if len(cells) < 10 or not _match_all(r"[1-9](,([1-9]|1[0-5]))*", cells):
        return False
    lists = [list(map(int, cell.split(","))) for cell in cells if "," in cell]
    first_choices = {choices[0] for choices in lists}
    return len(first_choices) > 1 and all(choices == sorted({*choices}) for choices in lists)


def _match_all(pattern: str, cells: list[str]) -> bool:
    return all(map(re.compile(pattern).fullmatch, cells))


def parse_numbers(column: pd.Series, decimal: str, allow_codes: bool = False) -> pd.Series | None:
    """Return a text column as floats, or None if a cell is not a number or is a code like 007."""
    if any(map(is_word, column.iloc[:20].dropna())):
        return None
    indices, distinct = pd.factorize(column.to_numpy(object))
    cells = [None if cell in MISSING_MARKERS else cell for cell in distinct]
    if not all(map(NUMBER[decimal].fullmatch, filter(None, cells))):
        return None
    if not allow_codes and any(map(CODE.fullmatch, filter(None, cells))):
        return None
    lines = "\n".join(cell or "nan" for cell in [*cells, None])  # index −1 takes the last NaN
    numbers = np.array(lines.translate(TO_FLOAT_SYNTAX[decimal]).split("\n"), dtype=float)
    return pd.Series(numbers[indices], column.index)


def describe_invalid_cell(
    column: pd.Series, decimal: str, missing: Collection[str] = MISSING_MARKERS
) -> str | None:
    """Describe the first cell that keeps a mostly numeric text column from being numeric."""
    sample = sample_cells(column)
    if 2 * sum(map(is_number, sample)) < max(len(sample), 1):
        return None
    for row, cell in enumerate(column.fillna("").tolist()):
        if cell not in missing and not NUMBER[decimal].fullmatch(cell.lstrip("<>≤≥= ")):
            cause = "has the other decimal mark" if is_number(cell) else "is not a number"
            return f"row {row} holds {cell[:40]!r}, which {cause}"
    return None
