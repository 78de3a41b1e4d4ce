"""Fuzzy numbers and the distances between them."""

from fuzzynb.fuzzy.array import FuzzyArray
from fuzzynb.fuzzy.distances import METRICS, fuzzy_distances
from fuzzynb.fuzzy.shapes import CAUCHY_LOWEST_ALPHA, SHAPES

__all__ = ["CAUCHY_LOWEST_ALPHA", "METRICS", "SHAPES", "FuzzyArray", "fuzzy_distances"]
