"""From data and options to a result: the functions that every estimator of the family calls."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fuzzynb.checks import Floats, Ints, is_auto, require_count
from fuzzynb.cluster.cmeans import require_q
from fuzzynb.cluster.collapse import CollapseWarning, find_coinciding, reduce_q
from fuzzynb.cluster.prototypes.blocks import Block, Samples, map_rows
from fuzzynb.cluster.prototypes.initialization import draw_coreset
from fuzzynb.cluster.prototypes.loop import (
    Criterion,
    Decision,
    Geometry,
    Iteration,
    Rule,
    Step,
    alternate,
)
from fuzzynb.preprocessing.normalization import Frame
from fuzzynb.progress import track

CORESET_SIZE = 2_000  # for initialization, or 50 for each cluster if that is more
SUBSAMPLE_SIZE = 10_000  # on which the initializations compete, when the data is much larger
MAX_Q_REDUCTIONS = 5  # by q="auto", while some centres coincide


class TrainingData:
    """The samples in the unit frame, with a coreset and the source of the fit's random choices."""

    def __init__(self, samples: Samples, frame: Frame, k: int, rng: np.random.Generator) -> None:
        self.samples = to_unit(samples, frame)
        self.frame = frame
        self.n_clusters = k
        self.rng = rng
        self.coreset = draw_coreset(self.samples, max(CORESET_SIZE, 50 * k), rng)

    @cached_property
    def subsample(self) -> Samples | None:
        """A larger coreset, or None if it would hold over half of the samples."""
        size = max(SUBSAMPLE_SIZE, 20 * self.n_clusters * self.samples.X.shape[1])
        return draw_coreset(self.samples, size, self.rng) if len(self.samples) > 2 * size else None


def to_unit(samples: Samples, frame: Frame) -> Samples:
    """Return the samples in the unit frame, with their standard errors as variances."""
    errors = None if samples.errors is None else frame.errors_to_unit(samples.errors)
    return replace(samples, X=frame.to_unit(samples.X), errors=errors)


@dataclass(frozen=True)
class Options:
    """How the loop runs."""

    name: str  # for the progress bar
    criterion: Criterion
    max_iter: int
    momentum: bool = False
    subsample: bool = False  # whether the initializations compete on a subsample of large data
    screening: Criterion | None = None  # a looser one, at which the initializations are compared


@dataclass(frozen=True)
class Run:
    """The steps of a run in the unit frame, and the rule that gave their memberships."""

    steps: list[Step]
    rule: Rule
    frame: Frame

    def permute(self, order: Ints) -> Self:
        steps = [replace(step, prototypes=step.prototypes.permute(order)) for step in self.steps]
        return replace(self, steps=steps, rule=self.rule.permute(order))

    def truncate(self, iteration: int) -> Self:
        return replace(self, steps=self.steps[: iteration + 1])

    def map_dissimilarities(
        self, function: Callable[[Floats], NDArray[Any]], blocks: list[Block], iteration: int = -1
    ) -> NDArray[Any]:
        """Return a result for each row, from its dissimilarities to one iteration's prototypes."""
        prototypes = self.steps[iteration].prototypes
        return map_rows(lambda block: function(prototypes.compute_dissimilarities(block)), blocks)


@dataclass(frozen=True)
class Result:
    """A run, with the training data's blocks and their memberships at its end."""

    run: Run
    blocks: list[Block]

    @cached_property
    def memberships(self) -> Floats:
        return self.run.map_dissimilarities(self.run.rule.compute_memberships, self.blocks)


def fit_prototypes(
    data: TrainingData, initial: list[Geometry], rule: Rule, options: Options
) -> Result:
    """Run the loop from each initialization, and return the run with the lowest objective."""
    initial = _drop_duplicates(initial)
    width = initial[0].width
    if options.subsample and data.subsample:
        steps = _run_best(data.subsample.split(width), initial, rule, options)
        initial = [steps[-1].prototypes]
    blocks = data.samples.split(width)
    return Result(Run(_run_best(blocks, initial, rule, options), rule, data.frame), blocks)


def _drop_duplicates(initial: list[Geometry]) -> list[Geometry]:
    """Well-separated clusters give the same initial centres every time, in some order."""
    distinct: dict[frozenset[bytes], Geometry] = {}
    for prototypes in initial:
        distinct.setdefault(frozenset(map(np.ndarray.tobytes, prototypes.centers)), prototypes)
    return list(distinct.values())


def _run_best(
    blocks: list[Block], initial: list[Geometry], rule: Rule, options: Options
) -> list[Step]:
    """Run each initialization until it passes the screening, and only the best one to its end."""
    max_iter = require_count("max_iter", options.max_iter, at_least=0)
    screening = options.screening if len(initial) > 1 else None
    has_passed = False

    def decide(current: Iteration, previous: Iteration | None) -> Decision:
        nonlocal has_passed
        decision = options.criterion(current, previous)
        has_passed = not decision.stop and bool(screening and screening(current, previous).stop)
        return decision

    runs = []
    for prototypes in initial:
        loop = alternate(blocks, prototypes, rule, decide, max_iter, options.momentum)
        remaining = iter(track(loop, options.name, max_iter + 1))
        steps = []
        for step in remaining:
            steps.append(step)
            if has_passed:
                break
        runs.append((steps, remaining))
    # Objectives that agree to seven digits tie, so that rounding never decides.
    steps, remaining = min(runs, key=lambda run: float(f"{run[0][-1].objective:.6e}"))
    screening = None
    return [*steps, *remaining]


@dataclass(frozen=True)
class FuzzyResult:
    result: Result
    q: float
    collapsed: bool


def fit_with_fuzzifier(
    q: float | str, estimate_q: Callable[[], float], fit: Callable[[float], Result]
) -> FuzzyResult:
    """Call `fit` with q. For "auto", reduce `estimate_q()` for as long as centres coincide."""
    value = estimate_q() if is_auto(q) else require_q(q)
    reductions_left = MAX_Q_REDUCTIONS if is_auto(q) else 0
    while True:
        result = fit(value)
        coinciding = find_coinciding(result.memberships, value)
        if not coinciding.size or not reductions_left:
            break
        value = reduce_q(value)
        reductions_left -= 1
    if coinciding.size:
        advice = "Ask for fewer clusters." if is_auto(q) else 'Lower q, or use q="auto".'
        count = f"{coinciding.size} of the {result.memberships.shape[1]} centres coincide"
        warnings.warn(f"Collapse at q={value:.3g}: {count}. {advice}", CollapseWarning, 3)
    return FuzzyResult(result, value, bool(coinciding.size))
