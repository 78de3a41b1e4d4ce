import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer

from fuzzynb import FuzzyCMeans, GustafsonKessel, data, metrics


@pytest.mark.parametrize("name", data.EXAMPLES)
def test_examples_are_small_labelled_and_repeatable(name):
    X, y = data.EXAMPLES[name]()
    assert 100 < len(X) == len(y) < 1000
    assert np.isfinite(np.asarray(X)).all()
    assert np.array_equal(X, data.EXAMPLES[name](random_state=0)[0])
    assert np.array_equal(X, data.EXAMPLES[name](random_state=1)[0]) == (name == "Iris")


@pytest.mark.parametrize("seed", range(3))
def test_examples_show_what_they_claim(seed):
    def score(name, estimator):
        X, y = data.EXAMPLES[name](seed)
        return metrics.accuracy(y, estimator(3, random_state=0).fit_predict(X))

    assert score("Three blobs", FuzzyCMeans) > 0.93
    assert score("Cigars", FuzzyCMeans) < 0.7 < 0.98 < score("Cigars", GustafsonKessel)
    assert score("Unequal blobs", FuzzyCMeans) < 0.7


def test_bananas_follow_example_1():
    X, y = data.bananas(sd=0, random_state=0)
    points, counts = np.unique(X, axis=0, return_counts=True)
    assert len(points) == 11
    assert 70 <= counts.min() < counts.max() <= 80
    assert np.all(X[y == 0] == 5)
    assert X[y == 1, 0].max() < 5 < X[y == 2, 0].min()


@pytest.mark.parametrize(
    ("number", "mu", "sigma"),
    [  # each cluster's expected mean; the sigmas of folded normals are a little above the paper's
        (1, [[160, 45], [168, 54]], [[2, 2], [3, 3.5]]),
        (
            2,
            [[1.2, 7, 3.4], [8, 15, 13], [17, 22, 26]],
            [[0.175, 0.205, 0.198], [0.254, 0.245, 0.32], [0.312, 0.35, 0.514]],
        ),
        (3, [[-2] * 3, [0.1] * 3, [12] * 3], [[0.175] * 3, [1 / 0.24] * 3, [1.2] * 3]),
    ],
)
def test_simulations_follow_their_rules(number, mu, sigma):
    rng = np.random.default_rng(0)
    draws = [data.simulation(number, random_state=rng) for _ in range(100)]
    means = np.mean(
        [[A[y == c].coordinates().mean(axis=0) for c in range(len(mu))] for A, y in draws], axis=0
    )
    assert means[:, ::2] == pytest.approx(np.array(mu), rel=0.03)
    assert means[:, 1::2] == pytest.approx(np.array(sigma), rel=0.03)


def test_the_crisp_comparison_is_simulation_3_without_widths():
    X, _ = data.crisp_simulation(random_state=5)
    assert np.array_equal(X, data.simulation(3, random_state=5)[0].centers)
    with pytest.raises(ValueError, match="numbered 1 to 4"):
        data.simulation(5)


def test_breast_cancer_pairs_each_mean_with_its_error():
    A, y = data.breast_cancer()
    table = load_breast_cancer(as_frame=True).data
    assert A.shape == (569, 10)
    assert np.sum(y == "malignant") == 212
    for name in A.names:
        assert np.array_equal(A.parameters(name)["mu"], table[f"mean {name}"])
        assert np.array_equal(A.parameters(name)["sigma"], table[f"{name} error"])


def test_the_photograph_is_small():
    pixels = data.photograph()
    assert (pixels.shape, pixels.dtype) == ((142, 213, 3), np.uint8)
    assert pixels[:20].mean() > pixels[-20:].mean()  # sky above trees
