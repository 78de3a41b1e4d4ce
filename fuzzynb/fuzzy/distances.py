"""Pairwise distances between the rows of fuzzy arrays."""

from collections.abc import Iterator
from math import isqrt

import numpy as np

from fuzzynb.checks import Floats, require_choice
from fuzzynb.fuzzy.alpha_cut_distance import compute_squared_alpha_cut_distance
from fuzzynb.fuzzy.array import FuzzyArray
from fuzzynb.fuzzy.membership_distance import compute_squared_membership_distance
from fuzzynb.fuzzy.shapes import CAUCHY_LOWEST_ALPHA, Shape

METRICS = ("alpha_cut", "membership", "membership_sum")

TILE_SIZE = 15_000  # pairs in one tile, so that a formula's temporary arrays fit in the CPU cache

Column = tuple[Shape, Floats]  # a shape, and parameters of shape (n_parameters, n_samples)


def fuzzy_distances(
    A: FuzzyArray, B: FuzzyArray | None = None, metric: str = "alpha_cut"
) -> Floats:
    """The distance from each row of A to each row of B, or of A itself.

    With j running over the columns, and L and R the endpoints of an alpha-cut, the metrics are::

        alpha_cut       √( Σⱼ ½ ∫₀¹ (ΔLⱼ(α)² + ΔRⱼ(α)²) dα )
        membership      √( Σⱼ ∫ (Aⱼ(x) − Bⱼ(x))² dx )          eq. 6
        membership_sum  Σⱼ √( ∫ (Aⱼ(x) − Bⱼ(x))² dx )          eq. 5

    The last two stop growing once two numbers no longer overlap; the first does not.

    Parameters
    ----------
    A : FuzzyArray of shape (n, n_features)
    B : FuzzyArray of shape (m, n_features), optional
        A column need not have the same shape as the corresponding column of A.
    metric : {"alpha_cut", "membership", "membership_sum"}

    Returns
    -------
    array of shape (n, m)

    References
    ----------
    Eqs. 5 and 6 are those of "A clustering algorithm for fuzzy numbers based on fast search and
    find of density peaks".

    Examples
    --------
    >>> A, B = fz.FuzzyArray.interval(0, 2), fz.FuzzyArray.interval([2, 10], [4, 12])
    >>> fz.fuzzy_distances(A, B), fz.fuzzy_distances(A, B, "membership")
    (array([[ 2., 10.]]), array([[2., 2.]]))
    """
    is_symmetric = B is None
    if B is None:
        B = A
    _require_comparable(A, B, metric)

    scale = _choose_scale(A, B)
    columns_a = _scale_columns(A, scale)
    columns_b = _scale_columns(B, scale)
    # The squared membership distance is an integral over x, so it is linear in the scale.
    distance_scale = scale if metric == "alpha_cut" else np.sqrt(scale)

    distances = np.empty((len(A), len(B)))
    for rows_a, rows_b in _generate_tiles(len(A), len(B), is_symmetric):
        tile = _compute_tile(columns_a, rows_a, columns_b, rows_b, metric)
        tile *= distance_scale
        distances[rows_a, rows_b] = tile
        if is_symmetric:
            distances[rows_b, rows_a] = tile.T
            if rows_a.start == rows_b.start:
                # Rounding may differ on the two sides of the diagonal.
                diagonal_block = distances[rows_a, rows_a]
                distances[rows_a, rows_a] = np.maximum(diagonal_block, diagonal_block.T)
    return distances


def _choose_scale(A: FuzzyArray, B: FuzzyArray) -> float:
    """Return a divisor near the largest parameter, so that squares cannot overflow or underflow.

    It is a power of 4, so that dividing by it and taking its square root are both exact.
    """
    columns = [*A.by_column(), *B.by_column()]
    largest = max(abs(values).max(initial=0) for _, values in columns)
    _, binary_exponent = np.frexp(largest)
    return 4.0 ** (binary_exponent // 2 - 1)


def _scale_columns(A: FuzzyArray, scale: float) -> list[Column]:
    """Return each column divided by `scale`, with each parameter contiguous in memory."""
    return [(shape, np.divide(values, scale, order="C")) for shape, values in A.by_column()]


def _generate_tiles(
    row_count: int, column_count: int, is_symmetric: bool
) -> Iterator[tuple[slice, slice]]:
    """Yield tiles that cover a matrix, or only its upper triangle if it is symmetric."""
    height = max(TILE_SIZE // max(column_count, 1), isqrt(TILE_SIZE))
    height = min(height, max(row_count, 1))
    width = TILE_SIZE // height + 1
    for top in range(0, row_count, height):
        first_column = top if is_symmetric else 0
        for left in range(first_column, column_count, width):
            yield slice(top, top + height), slice(left, left + width)


def _compute_tile(
    columns_a: list[Column], rows_a: slice, columns_b: list[Column], rows_b: slice, metric: str
) -> Floats:
    """Return the distances from some rows of A to some rows of B."""
    compute_squared_distance = compute_squared_membership_distance
    if metric == "alpha_cut":
        compute_squared_distance = compute_squared_alpha_cut_distance
    squared_distances = (
        compute_squared_distance(shape_a, a[:, rows_a, None], shape_b, b[:, None, rows_b])
        for (shape_a, a), (shape_b, b) in zip(columns_a, columns_b, strict=True)
    )
    if metric == "membership_sum":
        return _sum_in_place(map(np.sqrt, squared_distances))
    return np.sqrt(_sum_in_place(squared_distances))


def _sum_in_place(terms: Iterator[Floats]) -> Floats:
    """Accumulate into the first term. The built-in `sum` would allocate an array for each."""
    total = next(terms)
    for term in terms:
        total += term
    return total


def _require_comparable(A: FuzzyArray, B: FuzzyArray, metric: str) -> None:
    require_choice("metric", metric, METRICS)
    if not (isinstance(A, FuzzyArray) and isinstance(B, FuzzyArray)):
        raise ValueError("fuzzy_distances needs FuzzyArrays, such as FuzzyArray.normal(mu, sigma).")
    if A.shape[1] != B.shape[1]:
        raise ValueError(f"A has {A.shape[1]} columns but B has {B.shape[1]}.")
    if metric == "alpha_cut":
        _require_equal_cauchy_scales(A, B)


def _require_equal_cauchy_scales(A: FuzzyArray, B: FuzzyArray) -> None:
    """Raise if the alpha-cut integral diverges. Any other shape counts as a Cauchy scale of 0."""
    for j, kinds in enumerate(zip(A.kinds, B.kinds, strict=True)):
        if "cauchy" not in kinds:
            continue
        scales = np.concatenate([array.parameters(j).get("scale", [0]) for array in (A, B)])
        if np.any(scales != scales[:1]):
            raise ValueError(
                f"The alpha-cut distance is infinite in column {A.names[j]!r}: a Cauchy number's "
                "tails are so heavy that it is finite only against a Cauchy number of the same "
                'width. Use metric="membership", or Euclidean distances between .coordinates(), '
                f"which leave out the levels below alpha = {CAUCHY_LOWEST_ALPHA}."
            )
