import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score as ari

import fuzzynb as fz
from fuzzynb.data import Preparation, TableWarning, suggest


def make_ratings(seed):
    rng = np.random.default_rng(seed)
    groups = np.arange(300) % 3
    means = np.array([[1, 1, 5, 5, 3, 3], [5, 5, 1, 1, 1, 1], [3, 5, 3, 1, 5, 5]])
    ratings = rng.normal(means[groups], 0.5).round().clip(1, 5)
    is_coded = rng.random(ratings.shape) < 0.08
    coded = np.where(is_coded, rng.choice([98, 99], ratings.shape), ratings)
    return pd.DataFrame(coded).add_prefix("q"), groups, is_coded


@pytest.mark.parametrize("seed", range(3))
def test_codes_are_named_and_apply_only_when_given(seed):
    table, groups, is_coded = make_ratings(seed)
    with pytest.warns(TableWarning, match="98 and 99 in q0, q1"):
        untouched = Preparation(scale="none").fit_transform(table)
    assert untouched.equals(table)
    preparation = Preparation(missing_values=[98, 99]).fit(table)
    assert np.array_equal(preparation.measured(table).isna(), is_coded)
    assert ari(groups, fz.AutoCluster(3, missing_values=[98, 99]).fit_predict(table)) > 0.95


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([1, 2, 3, 4, 5, 8, 9], [8, 9]),
        ([18, 35, 50, 75, 99], [99]),
        ([0, 1200, 53000, -1], [-1]),
        ([-999.25, 2.1, 2.6, 3.3, 9999], [-999.25, 9999]),
        ([1.5, 2.5, np.inf], [np.inf]),
        (range(1, 10), []),
        (range(60, 100), []),
        (range(-2, 3), []),
        ([20, 21, 22, 500], []),
    ],
)
def test_candidates_are_conventional_codes_apart_from_the_rest(values, expected):
    table = pd.DataFrame({"x": [*values] * 6})
    assert suggest(table).candidate_codes.get("x", []) == expected


@pytest.mark.parametrize("word", ["ND", "unknown"])
def test_a_word_among_numbers_is_offered(word):
    table = pd.DataFrame({"lead": [word, *(f"{i}.5" for i in range(20))], "pH": np.sin(range(21))})
    with pytest.warns(TableWarning, match=f"'{word}' in lead"):
        assert Preparation().fit(table).columns_ == ["pH"]
    with pytest.raises(ValueError, match="name it in missing_values"):
        Preparation(["lead"]).fit(table)
    preparation = Preparation(missing_values=[word]).fit(table)
    assert preparation.measured(table).lead[:2].fillna(-1).tolist() == [-1, 0.5]


@pytest.mark.filterwarnings("ignore:.*99 in age")
def test_codes_by_column_leave_other_columns_alone():
    table = pd.DataFrame({"q": [1, 99, 3], "age": [99, 70, 85], "load": ["2 kg", "99 kg", "3 kg"]})
    preparation = Preparation(missing_values={"q": ["99"], "load": 99}).fit(table)
    assert preparation.measured(table).count().tolist() == [2, 3, 2]
    with pytest.raises(ValueError, match="names the column 'Q'"):
        Preparation(missing_values={"Q": [99]}).fit(table)


@pytest.mark.filterwarnings("ignore::fuzzynb.data.TableWarning")
def test_infinity_is_not_imputed():
    table = pd.DataFrame({"x": [1.5, np.inf, 2.5, 4], "y": [1, np.nan, 2, 7]})
    preparation = Preparation().fit(table)
    assert preparation.transform(table).x[1] == np.inf
    assert preparation.kept(table).tolist() == [True, False, True, True]
    with pytest.raises(ValueError, match="infinity at row 1, column 'x'"):
        fz.AutoCluster().fit(table.fillna(3))
