"""A table whose cells are fuzzy numbers."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate, pairwise
from types import EllipsisType
from typing import NoReturn

import numpy as np
from numpy.typing import ArrayLike

from fuzzynb.checks import Bools, Floats, Ints, numeric, require_choice
from fuzzynb.fuzzy.shapes import SHAPES, Shape

Names = Sequence[str] | str | None
RowKey = int | slice | list[int] | Ints | Bools | EllipsisType
ColumnKey = RowKey | str | Sequence[int | str]

REPR_EDGE_ROWS = 3  # rows that `repr` shows at each end of a long array
REPR_EDGE_COLUMNS = 2


class FuzzyArray:
    """Fuzzy numbers with samples in rows and features in columns. Each column has one shape.

    Build one with `normal`, `triangular`, `trapezoidal`, `interval` or `cauchy`, from arrays of
    shape (n_samples, n_features), and put different shapes side by side with `hstack`. The arrays
    broadcast, and 1-D arrays make one column. A FuzzyArray never changes once built.

    ``A[rows]``, ``A[rows, columns]`` and ``A["age"]`` each give a 2-D FuzzyArray. Two lists select
    a block, as `np.ix_` does.

    Parameters
    ----------
    values : array of shape (n_parameters, n_samples)
        The parameters of each column in turn. They are not validated, so prefer the constructors.
    kinds : tuple of str
        Each column's shape, such as "normal". It is also an attribute.
    names : tuple of str
        Each column's name. It is also an attribute.

    Examples
    --------
    >>> age = fz.FuzzyArray.triangular([20, 30], [25, 40], [35, 45], names="age")
    >>> age.membership(32).round(2).tolist()
    [[0.3], [0.2]]
    """

    def __init__(self, values: Floats, kinds: Iterable[str], names: Iterable[str]) -> None:
        self._values = values
        self._values.flags.writeable = False
        self.kinds = tuple(kinds)
        self.names = tuple(names)

    @classmethod
    def normal(cls, mu: ArrayLike, sigma: ArrayLike, *, names: Names = None) -> "FuzzyArray":
        """Normal fuzzy numbers, with membership exp(−((x − mu) / sigma)²)."""
        return cls.of("normal", mu, sigma, names=names)

    @classmethod
    def triangular(
        cls, a: ArrayLike, b: ArrayLike, c: ArrayLike, *, names: Names = None
    ) -> "FuzzyArray":
        """Triangles that rise from a to a peak at b and fall to c."""
        return cls.of("triangular", a, b, c, names=names)

    @classmethod
    def trapezoidal(
        cls, a: ArrayLike, b: ArrayLike, c: ArrayLike, d: ArrayLike, *, names: Names = None
    ) -> "FuzzyArray":
        """Trapezoids that rise from a to b, stay at 1 until c and fall to d."""
        return cls.of("trapezoidal", a, b, c, d, names=names)

    @classmethod
    def interval(cls, low: ArrayLike, high: ArrayLike, *, names: Names = None) -> "FuzzyArray":
        """Membership 1 from low to high, and 0 outside."""
        return cls.of("interval", low, high, names=names)

    @classmethod
    def cauchy(cls, mu: ArrayLike, scale: ArrayLike, *, names: Names = None) -> "FuzzyArray":
        """Cauchy fuzzy numbers, with membership 1 / (1 + ((x − mu) / scale)²)."""
        return cls.of("cauchy", mu, scale, names=names)

    @classmethod
    def of(cls, kind: str, *parameters: ArrayLike, names: Names = None) -> "FuzzyArray":
        """Numbers whose shape is given by name, as in ``of("interval", low, high)``."""
        require_choice("kind", kind, SHAPES)
        stacked = _stack_parameters(kind, parameters)
        _, n_samples, n_features = stacked.shape
        names = _resolve_column_names(names, parameters[0], n_features)
        _require_nonnegative_widths(SHAPES[kind], stacked, names)
        values = stacked.transpose(2, 0, 1).reshape(-1, n_samples)
        return cls(values, [kind] * n_features, names)

    @classmethod
    def hstack(cls, arrays: Iterable["FuzzyArray"]) -> "FuzzyArray":
        """Concatenate the columns of arrays of equal length. Unnamed columns are renumbered."""
        arrays = list(arrays)
        if not arrays or not all(isinstance(array, FuzzyArray) for array in arrays):
            raise ValueError("hstack needs a list of one or more FuzzyArrays.")
        row_counts = [len(array) for array in arrays]
        if len(set(row_counts)) > 1:
            raise ValueError(f"hstack needs equal numbers of rows; got {row_counts}.")
        names: list[str] = []
        for array in arrays:
            for j, name in enumerate(array.names):
                is_default = name == f"x{j}"
                names.append(f"x{len(names)}" if is_default else name)
        values = np.vstack([array._values for array in arrays])
        kinds = [kind for array in arrays for kind in array.kinds]
        return cls(values, kinds, names)

    @property
    def shape(self) -> tuple[int, int]:
        """(n_samples, n_features)."""
        return len(self), len(self.kinds)

    @property
    def centers(self) -> Floats:
        """The midpoint of each number's core, of shape (n_samples, n_features)."""
        core_start, core_end, _, _ = self._compute_lr_forms()
        return core_start + (core_end - core_start) / 2

    @property
    def errors(self) -> Floats:
        """Each width as a standard error, (n_samples, n_features).

        It is sigma for a normal number and scale for a Cauchy number. For the other shapes it is
        the standard deviation of the membership function, normalized to a density.
        """
        errors = [shape.compute_standard_error(values) for shape, values in self.by_column()]
        return np.column_stack(errors)

    def parameters(self, column: int | str = 0) -> dict[str, Floats]:
        """One column's parameters by name, such as {"mu": ..., "sigma": ...}, each (n_samples,)."""
        j = self._get_column_index(column)
        values = self._values[_compute_column_slices(self.kinds)[j]]
        return dict(zip(SHAPES[self.kinds[j]].parameters, values, strict=True))

    def by_column(self) -> Iterator[tuple[Shape, Floats]]:
        """Each column's shape, with its parameters as an (n_parameters, n_samples) array."""
        for kind, column_slice in zip(self.kinds, _compute_column_slices(self.kinds), strict=True):
            yield SHAPES[kind], self._values[column_slice]

    def membership(self, x: ArrayLike) -> Floats:
        """The degree to which x belongs to each number. x broadcasts against `shape`.

        So for one column and a grid of m values, the result is n_samples curves of m values.
        """
        core_start, core_end, left_width, right_width = self._compute_lr_forms()
        x = np.asarray(x, dtype=float)
        # A zero width gives an infinite offset, and therefore a membership of 0.
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            offsets = np.where(x <= core_end, 0, (x - core_end) / right_width)
            offsets = np.where(x < core_start, (core_start - x) / left_width, offsets)
            memberships_by_kind = {
                kind: SHAPES[kind].flank.compute_membership(offsets) for kind in set(self.kinds)
            }
        return self._select_by_kind(memberships_by_kind)

    def alpha_cut(self, alpha: ArrayLike) -> tuple[Floats, Floats]:
        """The endpoints (low, high) of the range where membership is at least alpha.

        alpha broadcasts against `shape`. At alpha = 0 this is the support, which is unbounded
        for normal and Cauchy numbers.
        """
        alpha = np.asarray(alpha, dtype=float)
        if not np.all((alpha >= 0) & (alpha <= 1)):
            raise ValueError(f"alpha must be from 0 to 1; got {alpha}.")
        core_start, core_end, left_width, right_width = self._compute_lr_forms()
        with np.errstate(divide="ignore"):
            offsets_by_kind = {
                kind: SHAPES[kind].flank.compute_offset(alpha) for kind in set(self.kinds)
            }
        offsets = self._select_by_kind(offsets_by_kind)
        # The offset may be infinite at alpha = 0, and 0 · inf is NaN.
        low = core_start - left_width * np.where(left_width > 0, offsets, 0)
        high = core_end + right_width * np.where(right_width > 0, offsets, 0)
        return low, high

    def coordinates(self) -> Floats:
        """One point for each row, whose Euclidean distances are the alpha-cut distances.

        Each column gives as many coordinates as it has parameters, its position first. The mean
        of such points is the mean of the numbers, so c-means runs on them unchanged. Cauchy
        columns leave out the levels below `CAUCHY_LOWEST_ALPHA`.
        """
        coordinates = [shape.compute_coordinates(values).T for shape, values in self.by_column()]
        return np.column_stack(coordinates)

    def from_coordinates(self, Z: ArrayLike) -> "FuzzyArray":
        """The fuzzy numbers at coordinates Z, such as cluster centres, with these columns."""
        Z = np.atleast_2d(numeric(Z, "Z"))
        parameter_count = len(self._values)
        if Z.shape[1:] != (parameter_count,):
            raise ValueError(f"Z must have {parameter_count} columns; its shape is {Z.shape}.")
        column_slices = _compute_column_slices(self.kinds)
        columns = [
            SHAPES[kind].compute_parameters(Z.T[column_slice])
            for kind, column_slice in zip(self.kinds, column_slices, strict=True)
        ]
        return FuzzyArray(np.vstack(columns), self.kinds, self.names)

    def rescaled(self, center: Floats, unit: Floats) -> "FuzzyArray":
        """(A − center) / unit, with one center and unit for each column. Widths do not shift."""
        columns = []
        for j, (shape, values) in enumerate(self.by_column()):
            # Every corner is a position, but a bell-shaped number's second parameter is a width.
            shift = center[j] if shape.corners else [[center[j]], [0]]
            columns.append((values - shift) / unit[j])
        return FuzzyArray(np.vstack(columns), self.kinds, self.names)

    def __len__(self) -> int:
        return self._values.shape[1]

    def __getitem__(self, key: RowKey | str | tuple[RowKey, ColumnKey]) -> "FuzzyArray":
        """`A[rows]` or `A[rows, columns]`, always 2-D. Columns may be given by name."""
        if isinstance(key, str):
            return self._select_columns(key)
        if isinstance(key, tuple):
            rows, columns = key
            return self._select_rows(rows)._select_columns(columns)
        return self._select_rows(key)

    def __array__(self, *args: object, **kwargs: object) -> NoReturn:
        raise TypeError("A FuzzyArray is not a plain array. Use its .coordinates() or .centers.")

    def __repr__(self) -> str:
        n_samples, n_features = self.shape
        rows = _abbreviate_range(n_samples, REPR_EDGE_ROWS)
        row_labels = ["..." if i is None else str(i) for i in rows]
        columns = [_pad_cells(["", *row_labels])]
        for j in _abbreviate_range(n_features, REPR_EDGE_COLUMNS):
            name = "..." if j is None else self.names[j]
            cells = [self._format_cell(i, j) for i in rows]
            columns.append(_pad_cells([name, *cells]))
        distinct_kinds = ", ".join(dict.fromkeys(self.kinds))
        title = f"FuzzyArray {n_samples} × {n_features} ({distinct_kinds})"
        lines = ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]
        return "\n".join([title, *lines])

    def _format_cell(self, row: int | None, column: int | None) -> str:
        if row is None or column is None:
            return "..."
        numbers = [f"{values[row]:.4g}" for values in self.parameters(column).values()]
        return f"{SHAPES[self.kinds[column]].symbol}({', '.join(numbers)})"

    def _select_rows(self, rows: RowKey) -> "FuzzyArray":
        values = self._values[:, rows].reshape(len(self._values), -1)
        return FuzzyArray(values, self.kinds, self.names)

    def _select_columns(self, columns: ColumnKey) -> "FuzzyArray":
        if isinstance(columns, EllipsisType):
            return self
        indices = np.arange(len(self.kinds))
        if isinstance(columns, slice):
            indices = indices[columns]
        else:
            keys = np.atleast_1d(np.asarray(columns, dtype=object))  # names and indices may mix
            indices = indices[[self._get_column_index(key) for key in keys]]
        if not len(indices):
            raise ValueError("A FuzzyArray needs at least one column.")
        column_slices = _compute_column_slices(self.kinds)
        values = np.vstack([self._values[column_slices[j]] for j in indices])
        kinds = [self.kinds[j] for j in indices]
        names = [self.names[j] for j in indices]
        return FuzzyArray(values, kinds, names)

    def _get_column_index(self, column: int | str) -> int:
        if not isinstance(column, str):
            return column
        if column not in self.names:
            raise KeyError(f"No column is named {column!r}; the names are {self.names}.")
        return self.names.index(column)

    def _compute_lr_forms(self) -> Floats:
        """Return `Shape.compute_lr_form` of every cell, of shape (4, n_samples, n_features)."""
        forms = [shape.compute_lr_form(values) for shape, values in self.by_column()]
        return np.stack(forms, axis=-1)

    def _select_by_kind(self, arrays_by_kind: dict[str, Floats]) -> Floats:
        """Take each column from the array for that column's kind."""
        masks = [np.array(self.kinds) == kind for kind in arrays_by_kind]
        return np.select(masks, list(arrays_by_kind.values()))


@cache
def _compute_column_slices(kinds: tuple[str, ...]) -> list[slice]:
    """Return the slice of the stacked parameters that belongs to each column."""
    parameter_counts = [len(SHAPES[kind].parameters) for kind in kinds]
    boundaries = accumulate(parameter_counts, initial=0)
    return [slice(start, stop) for start, stop in pairwise(boundaries)]


def _stack_parameters(kind: str, parameters: Sequence[ArrayLike]) -> Floats:
    """Validate the parameters and broadcast them to (n_parameters, n_samples, n_features)."""
    names = SHAPES[kind].parameters
    if len(parameters) != len(names):
        raise ValueError(f"{kind} numbers take {', '.join(names)}; got {len(parameters)} arrays.")
    tables = dict(zip(names, parameters, strict=True))
    tables = _align_labels(tables, "columns")
    tables = _align_labels(tables, "index")
    arrays = [numeric(table, name) for name, table in tables.items()]
    shapes = ", ".join(f"{name} {array.shape}" for name, array in zip(names, arrays, strict=True))
    is_one_column = all(array.shape[1:] in [(), (1,)] for array in arrays)
    if is_one_column:
        arrays = [array.reshape(-1, 1) for array in arrays]
    try:
        stacked = np.stack(np.broadcast_arrays(*arrays))
    except ValueError:
        raise ValueError(f"The parameters' shapes do not match: {shapes}.") from None
    if stacked.ndim != 3 or not stacked.size:
        raise ValueError(f"Expected (n_samples, n_features), at least 1 × 1; got {shapes}.")
    return stacked


def _align_labels(tables: dict[str, ArrayLike], axis: str) -> dict[str, ArrayLike]:
    """Reorder pandas objects whose labels on `axis` are a permutation of the first one's."""
    aligned = dict(tables)
    reference_name = None
    for name, table in tables.items():
        if not (hasattr(table, "reindex") and hasattr(table, axis)):
            continue
        if reference_name is None:
            reference_name = name
            continue
        expected = getattr(tables[reference_name], axis)
        actual = getattr(table, axis)
        if set(actual) == set(expected) and actual.is_unique and expected.is_unique:
            aligned[name] = table.reindex(**{axis: expected})
        elif axis == "columns" and set(actual) & set(expected) and not actual.equals(expected):
            raise ValueError(
                f"{reference_name} has columns {list(expected)}, but {name} has {list(actual)}."
            )
    return aligned


def _resolve_column_names(names: Names, table: ArrayLike, n_features: int) -> list[str]:
    """Return `names` if given, or else the names in a DataFrame or Series, or else x0, x1, ..."""
    if names is None:
        labels = getattr(table, "columns", [getattr(table, "name", None)])
        if len(labels) == n_features and all(isinstance(label, str) for label in labels):
            return [str(label) for label in labels]
        return [f"x{j}" for j in range(n_features)]
    if isinstance(names, str):
        names = [names]
    names = [str(name) for name in names]
    if len(names) != n_features:
        raise ValueError(f"Got {len(names)} names for {n_features} columns.")
    return names


def _require_nonnegative_widths(shape: Shape, stacked: Floats, names: Sequence[str]) -> None:
    is_invalid = (shape.compute_widths(stacked) < 0).any(axis=0)
    if not is_invalid.any():
        return
    row, column = np.argwhere(is_invalid)[0]
    if shape.corners:
        requirement = f"The corners must be in order, {' ≤ '.join(shape.parameters)}"
    else:
        requirement = f"{shape.parameters[1]} is a width and cannot be negative"
    cell = f"{shape.symbol}{tuple(stacked[:, row, column].tolist())}"
    raise ValueError(f"{requirement}: row {row}, column {names[column]!r} is {cell}.")


def _abbreviate_range(count: int, edge_count: int) -> list[int | None]:
    """Return the first and last `edge_count` indices, with one None for those omitted."""
    if count <= 2 * edge_count + 2:
        return list(range(count))
    return [*range(edge_count), None, *range(count - edge_count, count)]


def _pad_cells(cells: list[str]) -> list[str]:
    width = max(len(cell) for cell in cells)
    return [cell.ljust(width) for cell in cells]
