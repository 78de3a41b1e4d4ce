import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import train_test_split

from fuzzynb import FuzzyArray


@pytest.fixture
def array():
    """A FuzzyArray with one column of each shape. Row 1 is row 0 shifted by 10."""
    x = np.array([0.0, 10.0])
    return FuzzyArray.hstack(
        [
            FuzzyArray.normal(x, 2, names="height"),
            FuzzyArray.triangular(x - 1, x, x + 4),
            FuzzyArray.trapezoidal(x - 3, x - 1, x + 1, x + 5),
            FuzzyArray.interval(x - 1, x + 1),
            FuzzyArray.cauchy(x, 2),
        ]
    )


def test_columns_keep_their_kinds_names_and_parameters(array):
    assert array.shape == (2, 5)
    assert array.kinds == ("normal", "triangular", "trapezoidal", "interval", "cauchy")
    assert array.names == ("height", "x1", "x2", "x3", "x4")
    assert array.centers.tolist() == [[0] * 5, [10] * 5]
    assert array.parameters("height")["sigma"].tolist() == [2, 2]
    assert array.parameters(1)["c"].tolist() == [4, 14]


def test_membership(array):
    assert array[0].membership(2)[0] == pytest.approx([np.exp(-1), 0.5, 0.75, 0, 0.5])
    assert array[0].membership(-1)[0] == pytest.approx([np.exp(-0.25), 0, 1, 1, 0.8])
    assert np.all(array.membership(array.centers) == 1)
    assert array[:, 1].membership([0, 2, 12]).tolist() == [[1, 0.5, 0], [0, 0, 0.5]]


@pytest.mark.parametrize("alpha", [0.01, 0.5, 1])
def test_membership_equals_alpha_at_alpha_cut_endpoints(array, alpha):
    low, high = array.alpha_cut(alpha)
    assert np.all(low <= high)
    for endpoint in (low, high):
        assert array.membership(endpoint)[1] == pytest.approx([alpha, alpha, alpha, 1, alpha])


@pytest.mark.filterwarnings("error")
def test_supports_and_zero_widths(array):
    assert array[0].alpha_cut(0)[1].tolist() == [[np.inf, 4, 5, 1, np.inf]]
    for crisp in [FuzzyArray.normal(3, 0), FuzzyArray.cauchy(3, 0), FuzzyArray.triangular(3, 3, 3)]:
        assert crisp.membership([2, 3, 4]).tolist() == [[0, 1, 0]]
        assert np.ravel(crisp.alpha_cut(0)).tolist() == [3, 3]
    with pytest.raises(ValueError, match="alpha must be from 0 to 1"):
        array.alpha_cut(1.5)


def test_indexing(array):
    assert array[-1].centers.tolist() == [[10] * 5]
    assert array[[1, 0, 1], "height"].centers.tolist() == [[10], [0], [10]]
    assert array[np.array([False, True]), 1:3].kinds == ("triangular", "trapezoidal")
    assert array[:, [4, "height"]].kinds == ("cauchy", "normal")
    assert array[:, np.arange(5) > 3].kinds == ("cauchy",)
    assert array["x3"].parameters()["low"].tolist() == [-1, 9]
    assert [len(row) for row in array] == [1, 1]
    assert [len(part) for part in train_test_split(array, test_size=1, random_state=0)] == [1, 1]
    with pytest.raises(KeyError, match="No column is named 'weight'"):
        array["weight"]


def test_coordinates_round_trip(array):
    Z = array.coordinates()
    assert Z.shape == (2, 13)
    midpoint = array.from_coordinates(Z.mean(axis=0))
    assert (midpoint.kinds, midpoint.names) == (array.kinds, array.names)
    for j in range(5):
        for name, values in array.parameters(j).items():
            assert midpoint.parameters(j)[name] == pytest.approx([values.mean()])


def test_from_coordinates_clips_a_negative_width_to_zero():
    assert FuzzyArray.normal(0, 1).from_coordinates([[1, -2]]).parameters()["sigma"] == [0]


def test_inputs_broadcast_and_1d_makes_a_column():
    assert FuzzyArray.normal([1, 2, 3], 1).shape == (3, 1)
    assert FuzzyArray.normal([[1], [2], [3]], [1, 2, 3]).shape == (3, 1)
    assert FuzzyArray.normal(np.zeros((3, 2)), [1, 2]).parameters(1)["sigma"].tolist() == [2, 2, 2]
    table = pd.DataFrame({"u": [1, 2], "v": [3, 4]})
    assert FuzzyArray.interval(table, table + 1).names == ("u", "v")
    assert FuzzyArray.normal(table["v"], 1).names == ("v",)


def test_array_is_immutable_and_picklable(array):
    mu = np.zeros(2)
    A = FuzzyArray.normal(mu, 1)
    mu[:] = 5
    assert not A.centers.any()
    with pytest.raises(ValueError, match="read-only"):
        A.parameters()["mu"][0] = 1
    assert np.array_equal(pickle.loads(pickle.dumps(array)).coordinates(), array.coordinates())


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (
            lambda: FuzzyArray.normal([0, 0], [1, -1]),
            "sigma is a width.*negative: row 1, column 'x0'",
        ),
        (lambda: FuzzyArray.triangular([[0, 2]], 1, 3), "a ≤ b ≤ c: row 0, column 'x1'"),
        (lambda: FuzzyArray.interval(2, 1), "low ≤ high"),
        (lambda: FuzzyArray.cauchy([0, np.nan], 1), "mu has a missing value.*row 1"),
        (lambda: FuzzyArray.normal(["tall"], 1), "mu has text"),
        (lambda: FuzzyArray.normal([], []), "at least 1 × 1"),
        (lambda: FuzzyArray.normal([1, 2], [1, 2, 3]), "shapes do not match"),
        (lambda: FuzzyArray.normal(0, 1, names=["a", "b"]), "2 names for 1 columns"),
        (lambda: FuzzyArray.of("triangular", 0, 1), "take a, b, c"),
        (
            lambda: FuzzyArray.hstack([FuzzyArray.normal([0] * n, 1) for n in (1, 2)]),
            "equal numbers",
        ),
    ],
)
def test_invalid_input_raises_a_descriptive_error(build, message):
    with pytest.raises(ValueError, match=message):
        build()


def test_repr_is_a_short_table(array):
    assert repr(array[:, :2]).splitlines() == [
        "FuzzyArray 2 × 2 (normal, triangular)",
        "   height    x1",
        "0  N(0, 2)   T(-1, 0, 4)",
        "1  N(10, 2)  T(9, 10, 14)",
    ]
    assert len(repr(FuzzyArray.normal(np.zeros((1000, 50)), 1))) < 500
