"""The steps of a fusion, and the result of the merge tests for any two groups at any step.

A group is a set of merged pieces. Its id is the index of one of those pieces.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from fuzzynb.checks import Floats, Ints, require_count
from fuzzynb.cluster.fusion.ellipses import Ellipse, mahalanobis_davies_bouldin
from fuzzynb.cluster.fusion.pieces import Pieces


@dataclass(frozen=True)
class MergeLimits:
    """What may be merged. A given `n_clusters` overrides `epsilon`."""

    epsilon: float
    max_angle: float
    n_clusters: int | None = None


@dataclass(frozen=True, eq=False)
class Verdict:
    """Whether two groups pass the tests for a merge, and why.

    Parameters
    ----------
    groups : pair of int
    ellipses : pair of Ellipse
        The groups' own, or those of the pieces where they meet.
    kappa : float
        The overlap of those ellipses, in the data's unit.
    gap : float
        What `epsilon` is compared with. If the groups are not neighbours, the largest on the path
        between them.
    angle : float
        What `max_angle` is compared with, likewise. NaN if that test is waived.
    allowed : bool
    reason : str

    Examples
    --------
    >>> X, _ = fz.data.bananas(random_state=0)
    >>> fz.FuzzyFusion(random_state=0).fit(X).explain(0, 1).allowed
    False
    """

    groups: tuple[int, int]
    ellipses: tuple[Ellipse, Ellipse]
    kappa: float
    gap: float
    angle: float
    allowed: bool
    reason: str


class FusionMethod(Protocol):
    """The interface of `ChainFusion` and `PublishedFusion`."""

    pieces: Pieces

    @property
    def auto_epsilon(self) -> float:
        """The value of ``epsilon="auto"``."""

    def iter_steps(self, limits: MergeLimits) -> Iterator["Step"]:
        """Yield a step before each merge, and one for the result."""

    def count_clusters(self, epsilons: Floats, max_angle: float) -> Ints:
        """Return the final number of groups for each value of epsilon."""

    def evaluate_pair(self, step: "Step", first: int, second: int) -> Verdict:
        """Apply the merge tests to two different groups, given by their ids."""

    def get_display_ellipses(self, groups: Ints) -> tuple[list[Ellipse], Ints]:
        """Return the ellipses to draw for these groups, and the group id of each."""


@dataclass(eq=False, repr=False)
class Step:
    """One state of a fusion, and the merge that comes next. Details are computed on access.

    Parameters
    ----------
    method, limits
        The fusion method, and its `epsilon`, `max_angle` and `n_clusters`.
    groups : array of shape (n_pieces,)
        The id of each piece's group, which is the index of one of the group's pieces.
    pair : pair of int, or None
        The groups to be merged. None in the last step.
    stop : str
        In the last step, why it is the last.

    Examples
    --------
    >>> X, _ = fz.data.bananas(random_state=0)
    >>> [step.n_groups for step in fz.FuzzyFusion(3, n_pieces=6, random_state=0).fit(X).steps_]
    [6, 5, 4, 3]
    """

    method: FusionMethod
    limits: MergeLimits
    groups: Ints
    pair: tuple[int, int] | None = None
    stop: str = ""

    def __repr__(self) -> str:
        return f"Step({self.n_groups} groups: {self.reason})"

    @property
    def n_groups(self) -> int:
        """How many groups are left."""
        return len(np.unique(self.groups))

    @property
    def labels(self) -> Ints:
        """The group of each point."""
        return self.groups[self.method.pieces.labels]

    @property
    def ellipses(self) -> list[Ellipse]:
        """What to draw: the groups' ellipses as published, the pieces' in a chain."""
        return self.method.get_display_ellipses(self.groups)[0]

    @property
    def ellipse_groups(self) -> Ints:
        """The group of each of the `ellipses`."""
        return self.method.get_display_ellipses(self.groups)[1]

    @cached_property
    def davies_bouldin(self) -> float:
        """The `mahalanobis_davies_bouldin` index of the groups."""
        return mahalanobis_davies_bouldin(self.method.pieces.compute_group_ellipses(self.groups))

    @cached_property
    def merge(self) -> Verdict | None:
        """The verdict on the pair to be merged."""
        return self.verdict(*self.pair) if self.pair else None

    @property
    def reason(self) -> str:
        """Why the next pair merges, or why none does."""
        return self.merge.reason if self.merge else self.stop

    def verdict(self, first: int, second: int) -> Verdict:
        """Apply the merge tests to two groups, each given by the index of any of its pieces."""
        for piece in (first, second):
            if require_count("A group's number", piece, at_least=0) >= len(self.groups):
                raise ValueError(f"There is no piece {piece}: the last is {len(self.groups) - 1}.")
        first_group = int(self.groups[first])
        second_group = int(self.groups[second])
        if first_group != second_group:
            return self.method.evaluate_pair(self, first_group, second_group)
        ellipse = self.method.pieces.compute_group_ellipse(self.groups == first_group)
        return Verdict(
            groups=(first_group, first_group),
            ellipses=(ellipse, ellipse),
            kappa=2 * ellipse.sigma,
            gap=0.0,
            angle=math.nan,
            allowed=True,
            reason="They are already one group.",
        )


def merge_groups(groups: Ints, first: int, second: int) -> Ints:
    """Return each piece's group id after group `second` has joined group `first`."""
    return np.where(groups == second, first, groups)


def describe_count_reached(n_clusters: int) -> str:
    return f"n_clusters={n_clusters} has been reached."
