"""The limits on a file, and the error for a file that needs an option."""

MAX_BYTES = 100_000_000  # of a file, and of a workbook after unpacking
MAX_CELLS = 20_000_000
MAX_COLUMNS = 5_000
MAX_SHEET_CELLS = 2_000_000


class ReadOptionError(ValueError):
    """The file is ambiguous or unreadable without the `option` of `read_table` that is named."""

    def __init__(self, message: str, option: str = "") -> None:
        super().__init__(message)
        self.option = option


class SheetSizeError(ValueError):
    """A sheet's used range has more than MAX_SHEET_CELLS cells."""


def require_sheet_size(row_count: int, column_count: int) -> None:
    """Reject a used range that is too large to allocate. One distant cell can make it so."""
    if row_count * column_count > MAX_SHEET_CELLS:
        raise SheetSizeError(
            f"A sheet has values as far as row {row_count:,} and column {column_count:,}, past "
            f"the limit of {MAX_SHEET_CELLS:,} cells. Clear any distant cells, or save it as CSV."
        )
