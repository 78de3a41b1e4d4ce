import numpy as np
from numpy.testing import assert_array_equal
from sklearn.impute import KNNImputer

from fuzzynb.preprocessing.imputation import Imputer


def test_imputation_does_not_depend_on_order_when_distances_tie():
    rng = np.random.default_rng(1)
    X = rng.integers(2, size=(240, 12)).astype(float)
    X[rng.random(X.shape) < 0.1] = np.nan
    rows = rng.permutation(240)
    columns = rng.permutation(12)
    permuted = X[rows][:, columns]
    expected = Imputer(X).impute(X.copy())[rows][:, columns]
    assert_array_equal(Imputer(permuted).impute(permuted.copy()), expected)


def test_a_missing_value_follows_the_columns_that_predict_it():
    X = np.random.default_rng(0).normal(size=(300, 8))
    X[:, 0] = X[:, 1] - X[:, 2]
    incomplete = X.copy()
    incomplete[:30, 0] = np.nan
    imputed = Imputer(incomplete).impute(incomplete.copy())
    reference = KNNImputer().fit_transform(incomplete)
    assert abs(imputed - X).sum() < abs(reference - X).sum() / 3
