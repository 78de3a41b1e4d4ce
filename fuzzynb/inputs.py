"""Validation of what an estimator or a metric is given."""

from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from fuzzynb.checks import Floats, Ints, numeric
from fuzzynb.fuzzy import FuzzyArray

Data: TypeAlias = ArrayLike | FuzzyArray  # samples in rows; a DataFrame is array-like
RandomState: TypeAlias = int | np.random.Generator | np.random.RandomState | None


def to_points(X: Data, allow_missing: bool | None = None) -> Floats:
    """Return samples in rows as finite floats. Fuzzy numbers become their alpha-cut coordinates.

    With `allow_missing`, NaN passes. If it is False and not None, the error names the option.
    """
    if issparse(X):
        raise TypeError("Sparse input is not supported. Pass X.toarray().")
    array = X.coordinates() if isinstance(X, FuzzyArray) else numeric(X, gaps=allow_missing)
    if array.ndim and len(array) == 0:
        raise ValueError("X has no rows.")
    if array.ndim != 2 or array.size == 0:
        check_array(array)  # raises, with scikit-learn's advice on reshaping
    return array


def validate_points(
    estimator: BaseEstimator, X: Data, reset: bool = True, allow_missing: bool | None = None
) -> Floats:
    """`to_points`, recording the features at the fit (`reset`) and comparing them afterwards."""
    if not reset:
        check_is_fitted(estimator)
    array = to_points(X, allow_missing)
    has_names = all(isinstance(name, str) for name in getattr(X, "columns", [0]))
    validate_data(estimator, X if has_names else array, reset=reset, skip_check_array=True)
    return array


def validate_weights(sample_weight: ArrayLike | None, n_samples: int) -> Floats | None:
    """Return one non-negative weight for each row, or None for equal weights."""
    if sample_weight is None:
        return None
    weights = numeric(sample_weight, "sample_weight")
    if weights.shape != (n_samples,):
        raise ValueError(f"sample_weight has shape {weights.shape}, but X has {n_samples} rows.")
    if weights.min() < 0:
        raise ValueError(f"sample_weight is negative at row {weights.argmin()}.")
    if not weights.any():
        raise ValueError("Every sample weight is zero. At least one must be positive.")
    return weights


def require_distinct(X: Floats, k: int, name: str = "n_clusters") -> None:
    """Reject more clusters than there are distinct points."""
    if len({row.tobytes() for row in X[: 4 * k] + 0.0}) >= k:  # adding 0.0 turns −0.0 into 0.0
        return
    distinct_count = len(np.unique(X, axis=0))
    if distinct_count < k:
        raise ValueError(
            f"{name}={k} asks for more clusters than there are distinct points: "
            f"X has {distinct_count} (n_samples={len(X)})."
        )


def split_pipeline(model: Any, X: Any) -> tuple[Any, Any]:
    """Return X as a pipeline's last step sees it, and that step. Other models pass unchanged."""
    if not isinstance(model, Pipeline):
        return X, model
    if len(model) > 1:
        X = clone(model[:-1]).fit_transform(X)
    return X, model[-1]


def take_rows(X: Any, rows: Ints) -> Any:
    """Return some rows of an array, a DataFrame or a FuzzyArray."""
    if isinstance(X, FuzzyArray):
        return X[rows]
    return _safe_indexing(X, rows)


def make_generator(random_state: RandomState) -> np.random.Generator:
    """Return a private generator, so that NumPy's global state is never used."""
    if isinstance(random_state, np.random.RandomState):
        random_state = int(random_state.randint(2**31))
    return np.random.default_rng(random_state)


def make_seed(random_state: RandomState) -> int:
    """Return an integer, which unlike a generator repeats its random choices on every use."""
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(make_generator(random_state).integers(2**31))
