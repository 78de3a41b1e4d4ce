"""The selection itself: make candidates, score each, and take the best."""

from collections.abc import Iterable, Iterator
from math import inf

import pandas as pd

from fuzzynb.progress import track
from fuzzynb.selection import candidates, constants
from fuzzynb.selection.candidates import Candidate
from fuzzynb.selection.ranking import Outcome, Ranking, Scores
from fuzzynb.selection.sample import Sample
from fuzzynb.selection.scoring import Scorer
from fuzzynb.selection.unimodality import needs_test, rejects_unimodality


def select_candidates(sample: Sample, k: int | None) -> Ranking:
    """Rank the candidates with k clusters, or with any number if k is None."""
    scorer = Scorer(sample)

    def score_all(new: Iterable[Candidate]) -> Scores:
        return {candidate: scorer.score(candidate) for candidate in new}

    if k or sample.distinct_count == 1:
        scores = score_all(candidates.fit_all_with_k(sample, k or 1))
        return Ranking(sort_distinct(scores, k or 1), Outcome.NOT_TESTED)

    scores = score_all(candidates.fit_starting_points(sample))
    for nearby_k in track(iter_nearby_ks(scores, sample.distinct_count - 1), "Candidates"):
        scores |= score_all([candidates.fit_with_k(sample, nearby_k)])
    scores |= score_all(candidates.fit_density_methods(sample, None))
    scores = sort_distinct(scores, 2)

    best = next(iter(scores))
    if not needs_test(sample, best) or rejects_unimodality(sample, best):
        return Ranking(scores, Outcome.BEST_SCORE, sample.mode_count)
    null = candidates.fit_basins(sample)
    scores = {null: scorer.score(null)._replace(score=inf)} | scores
    return Ranking(sort_distinct(scores, 1), Outcome.NULL_RETAINED, sample.mode_count)


def iter_nearby_ks(scores: Scores, max_k: int) -> Iterator[int]:
    """Yield each k near the best so far. The caller adds its candidate to `scores`."""
    tried = {2}
    while True:
        best_k = max(scores, key=lambda candidate: scores[candidate].score).n_clusters
        nearby = range(best_k - constants.SEARCH_RADIUS, best_k + constants.SEARCH_RADIUS + 1)
        untried = [k for k in nearby if 2 <= k <= max_k and k not in tried]
        if not untried:
            return
        tried.add(untried[0])
        yield untried[0]


def sort_distinct(scores: Scores, min_k: int) -> Scores:
    """Return the first candidate of each partition into `min_k` or more clusters, best first."""
    distinct: dict[bytes, Candidate] = {}
    for candidate in scores:
        distinct.setdefault(pd.factorize(candidate.labels)[0].tobytes(), candidate)
    eligible = [each for each in distinct.values() if each.n_clusters >= min_k]
    ranked = sorted(eligible or distinct.values(), key=lambda each: -scores[each].score)
    return {candidate: scores[candidate] for candidate in ranked}
