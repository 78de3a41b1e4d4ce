"""Eqs. 12 to 14: the cutoff distance, found exactly without sorting or storing all pairs."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fuzzynb.checks import Floats
from fuzzynb.cluster.density.space import Space

PILOT_SAMPLE_SIZE = 700  # samples whose pairs give the first bracket
MAX_STORED_DISTANCES = 2_000_000
BRACKET_MARGIN = 0.003  # quantile range on each side of the target, when a bracket is narrowed


def cutoff_rank(n_pairs: int, t: float) -> int:
    """Eqs. 13 and 14: f(Ht) is H · t rounded, for H = M (M − 1) / 2 pairs. It is at least 1.

    Parameters
    ----------
    n_pairs : int
    t : float above 0, at most 1

    Returns
    -------
    int

    References
    ----------
    "A clustering algorithm for fuzzy numbers based on fast search and find of density peaks".

    Examples
    --------
    >>> from fuzzynb.cluster.peaks import cutoff_rank
    >>> cutoff_rank(44_850, 0.02)  # of 300 samples
    897
    """
    return max(round(n_pairs * t), 1)


def cutoff(space: Space, t: float) -> float:
    """Eq. 12: d_c = d_f(Ht), the distance that a fraction t of all pairs do not exceed.

    Where duplicates would make it 0, t counts as a fraction of the pairs that differ.

    Parameters
    ----------
    space : Space
        From `space_of`.
    t : float above 0, at most 1

    Returns
    -------
    float

    References
    ----------
    "A clustering algorithm for fuzzy numbers based on fast search and find of density peaks".

    Examples
    --------
    >>> from fuzzynb.cluster.peaks import cutoff, space_of
    >>> cutoff(space_of([[0], [1], [3], [7]]), t=0.5)  # the third of 1, 2, 3, 4, 6 and 7
    3.0
    """
    n_pairs = len(space) * (len(space) - 1) // 2
    multiplicities = np.bincount(space.find_first_occurrences()).astype(np.int64)
    n_equal_pairs = int(multiplicities @ (multiplicities - 1)) // 2  # may exceed 32 bits
    if n_equal_pairs == n_pairs:
        return space.unit  # all samples coincide, so any positive cutoff gives the same result
    rank = cutoff_rank(n_pairs, t)
    if rank <= n_equal_pairs:
        rank = n_equal_pairs + cutoff_rank(n_pairs - n_equal_pairs, t)
    return space.unit * float(np.sqrt(_select_squared_distance(space, rank - 1, n_pairs)))


@dataclass
class BracketCounts:
    """The numbers of pairs whose d² is < low, ≤ low, < high and ≤ high."""

    below_low: int = 0
    up_to_low: int = 0
    below_high: int = 0
    up_to_high: int = 0


def _select_squared_distance(space: Space, index: int, n_pairs: int) -> float:
    """Return the d² at `index` in ascending order, by narrowing a bracket (low, high) around it."""
    low = -1.0
    high = np.inf
    if len(space) > PILOT_SAMPLE_SIZE:
        stride = len(space) // PILOT_SAMPLE_SIZE + 1
        pilot = space[space.get_locality_order()[::stride]]
        pilot_distances = np.concatenate(list(_iter_squared_distances(pilot, np.inf)))
        quantile = index / n_pairs
        low, high = _estimate_bracket(pilot_distances, quantile, margin=quantile**0.5 / 25)

    while True:
        counts, inside = _count_pairs(space, low, high)
        n_inside = counts.below_high - counts.up_to_low
        index_inside = index - counts.up_to_low
        if index < counts.below_low:  # the bracket is too high
            high = low
            low = -1.0
        elif index < counts.up_to_low:
            return low
        elif index >= counts.up_to_high:  # the bracket is too low
            low = high
            high = np.inf
        elif index >= counts.below_high:
            return high
        elif len(inside) == n_inside:
            return float(np.partition(inside, index_inside)[index_inside])
        else:  # the bracket holds too many distances to store
            low, high = _estimate_bracket(inside, index_inside / n_inside, BRACKET_MARGIN)


def _estimate_bracket(sample: Floats, quantile: float, margin: float) -> tuple[float, float]:
    quantiles = np.clip([quantile - margin, quantile + margin], 0, 1)
    low, high = np.quantile(sample, quantiles, method="lower")
    return low, high


def _count_pairs(space: Space, low: float, high: float) -> tuple[BracketCounts, Floats]:
    """Return the counts for a bracket, and the values of d² strictly inside it.

    Above `MAX_STORED_DISTANCES`, the values are a systematic sample.
    """
    counts = BracketCounts()
    stored = [np.empty(0)]
    n_stored = 0
    n_inside = 0
    stride = 1
    for squared in _iter_squared_distances(space, high):
        counts.below_low += int(np.count_nonzero(squared < low))
        counts.up_to_low += int(np.count_nonzero(squared <= low))
        counts.up_to_high += len(squared)
        inside = squared[(squared > low) & (squared < high)]
        offset = -n_inside % stride  # continues the stride from the previous tile
        stored.append(inside[offset::stride].copy())
        n_inside += len(inside)
        n_stored += len(stored[-1])
        if n_stored > MAX_STORED_DISTANCES:
            stored = [np.concatenate(stored)[::2].copy()]
            n_stored = len(stored[0])
            stride *= 2
    counts.below_high = counts.up_to_low + n_inside
    return counts, np.concatenate(stored)


def _iter_squared_distances(space: Space, max_squared_distance: float) -> Iterator[Floats]:
    """Yield, tile by tile, the d² of each pair that does not exceed `max_squared_distance`."""
    for rows, columns, squared in space.iter_tiles(max_squared_distance, "Cutoff"):
        is_selected = squared <= max_squared_distance
        if rows is columns:
            is_selected = np.triu(is_selected, 1)
        yield np.extract(is_selected, squared)
