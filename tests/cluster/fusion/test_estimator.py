"""The behaviour that both methods of FuzzyFusion share."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import check_estimator

from fuzzynb import FuzzyCMeans, FuzzyFusion
from fuzzynb.data import EXAMPLES

each_method = pytest.mark.parametrize("method", ["chain", "published"])
X, Y = EXAMPLES["Bananas"]()


@each_method
@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_conventions(method):
    assert len(check_estimator(FuzzyFusion(method=method))) > 40


@each_method
@pytest.mark.parametrize(
    "change", [{"epsilon": 0.1}, {"max_angle": 15}, {"q": 3}, {"n_clusters": 7}, {"n_pieces": 30}]
)
def test_retuning_equals_a_fresh_fit_and_leaves_the_original_alone(method, change):
    model = FuzzyFusion(method=method, random_state=0).fit(X)
    before = model.labels_.copy()
    fresh = clone(model).set_params(**change).fit(X)
    assert_allclose(model.retune(**change).memberships_, fresh.memberships_)
    assert_array_equal(model.labels_, before)


@each_method
def test_cluster_counts_predicts_each_fit(method):
    model = FuzzyFusion(method=method, random_state=0).fit(X)
    epsilons = [0, 0.1, 0.3, 1, 3, 9]
    counts = [model.retune(epsilon=epsilon).n_clusters_ for epsilon in epsilons]
    assert model.cluster_counts(epsilons).tolist() == counts
    assert counts == sorted(counts, reverse=True)


@each_method
@pytest.mark.parametrize("n_clusters", [1, 2, 3, 12])
def test_n_clusters_is_exact(method, n_clusters):
    model = FuzzyFusion(n_clusters, method=method, random_state=0).fit(X)
    assert set(model.labels_) == set(range(n_clusters))
    assert_array_equal(model.memberships_.argmax(axis=1), model.labels_)
    assert_allclose(model.cluster_centers_[0], X[model.labels_ == 0].mean(axis=0))


def test_retuned_copies_share_the_graph_and_the_pieces():
    model = FuzzyFusion(random_state=0).fit(X)
    assert model.retune(epsilon=1).steps_[0].method is model.steps_[0].method
    assert model.retune(q=3)._get_graph() is model._get_graph()


def test_other_initial_partitions():
    cigars, classes = EXAMPLES["Cigars"]()
    from_gustafson_kessel = FuzzyFusion(3, n_pieces=9, init="gustafson_kessel", random_state=0)
    assert adjusted_rand_score(classes, from_gustafson_kessel.fit_predict(cigars)) > 0.95
    U = FuzzyCMeans(30, random_state=0).fit(X).memberships_
    model = FuzzyFusion(3, init=U).fit(X)
    assert_allclose(model.piece_memberships_, U)
    assert adjusted_rand_score(Y, model.labels_) > 0.95


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"epsilon": -1}, "epsilon must be"),
        ({"max_angle": 120}, "max_angle must be"),
        ({"method": "fast"}, "method must be"),
        ({"n_clusters": 5, "n_pieces": 4}, "more than the 4 pieces"),
        ({"n_pieces": 400, "method": "published"}, "at most 300 pieces"),
        ({"init": np.ones((5, 2))}, "one row for each"),
        ({"init": np.ones((len(X), 2))}, "must sum to 1"),
    ],
)
def test_a_bad_parameter_is_named(parameters, message):
    with pytest.raises(ValueError, match=message):
        FuzzyFusion(**parameters).fit(X)
