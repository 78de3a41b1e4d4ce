"""No value is replaced, and an outlying value stays beyond the others."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.pipeline import make_pipeline

import fuzzynb as fz
from fuzzynb.data import Preparation, TableWarning

pytestmark = pytest.mark.filterwarnings("ignore::fuzzynb.data.TableWarning")
POINTS, GROUP = make_blobs(150, centers=[(30, 30), (30, 42), (42, 36)], random_state=0)
BLOBS = pd.DataFrame(POINTS.round(2), columns=["x", "y"])
EXTREMES = st.sampled_from([-999, 0, 98, 99, 9999, 1e9]) | st.floats(-1e6, 1e6)
OPTIONS = st.fixed_dictionaries(
    {"scale": st.sampled_from(["auto", "standard", "none"]), "log": st.booleans()}
)


def make_table(seed, extremes):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"a": rng.normal(size=60), "b": rng.lognormal(0, 1.5, 60)})
    for value in extremes:
        table.iat[rng.integers(60), rng.integers(2)] = value
    return table.assign(c=rng.normal(size=60)).mask(rng.random((60, 3)) < 0.1)


@given(st.integers(0, 999), st.lists(EXTREMES, max_size=8), OPTIONS)
def test_no_written_value_is_replaced(seed, extremes, options):
    table = make_table(seed, extremes)
    preparation = Preparation(**options).fit(table)
    restored = preparation.inverse_transform(preparation.transform(table))
    assert_allclose(restored.where(table.notna()), table, rtol=1e-9, atol=1e-6)
    assert_array_equal(preparation.measured(table), table)
    imputed_counts = [record.imputed_count for record in preparation.records_.values()]
    assert imputed_counts == table[preparation.kept(table)].isna().sum().tolist()


@given(st.integers(0, 999), st.lists(EXTREMES, max_size=8), OPTIONS, st.sampled_from([-1, 1]))
def test_a_row_that_moves_away_is_prepared_further_away(seed, extremes, options, sign):
    preparation = Preparation(**options).fit(make_table(seed, extremes))
    steps = sign * np.r_[0, np.geomspace(0.01, 1e9, 40)]
    X = preparation.transform(pd.DataFrame({"a": steps, "b": 1 + steps, "c": 0})).to_numpy()
    assert np.all(np.diff(np.linalg.norm(X - X[0], axis=1)) > 0)


@given(st.integers(0, 99))
def test_moving_away_from_a_cluster_never_raises_its_membership(seed):
    X, _ = make_blobs(200, centers=[(0, 0), (12, 0)], random_state=seed)
    pipeline = make_pipeline(Preparation(), fz.FuzzyCMeans(2, random_state=0)).fit(X)
    path = np.c_[-np.geomspace(2, 1e6, 50), np.zeros(50)]
    distances = pipeline[-1].squared_distances(pipeline[0].transform(path))
    assert np.all(np.diff(distances, axis=0) > 0)
    memberships = pipeline.predict_proba(path)
    near = pipeline.predict([[0, 0]])[0]
    assert np.all(np.diff(memberships[:, near]) < 0)
    assert np.all(memberships[:, near] > 0.5)


@pytest.mark.parametrize("value", [-999, 301.7, 3.02, 1e12])
def test_an_outlying_value_is_reported_and_sets_no_scale(value):
    table = BLOBS.copy()
    table.loc[7, "x"] = value
    with pytest.warns(TableWarning, match="in row 7: outlying"):
        preparation = Preparation().fit(table)
    assert preparation.wild_.to_numpy().tolist() == [[7, "x", value]]
    X = preparation.transform(table)
    assert_allclose(X.drop(7), Preparation().fit_transform(BLOBS).drop(7), atol=0.02)
    assert X.x.abs().idxmax() == 7
    labels = fz.FuzzyCMeans(3, n_init=5, random_state=0).fit_predict(X)
    assert ari(np.delete(GROUP, 7), np.delete(labels, 7)) == 1


def test_tails_and_small_clusters_are_not_outlying():
    rng = np.random.default_rng(0)
    columns = {f"skewed {j}": rng.lognormal(0, 0.5, 300) for j in range(10)}
    columns["far"] = rng.normal(size=300) + 50 * (np.arange(300) < 8)
    columns["rare yes"] = np.repeat([0, 1], [298, 2])
    assert Preparation(list(columns)).fit(pd.DataFrame(columns)).wild_.empty


def test_spikes_in_time_series_are_kept():
    series = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 24)))
    series.iloc[[3, 50], [5, 17]] += 40
    assert_array_equal(Preparation(scale="none").fit_transform(series), series)
    profiles = Preparation(scale_rows=True).fit_transform(series)
    assert set(profiles.iloc[3].nlargest(2).index) == {5, 17}


def test_a_logarithm_takes_zeros_and_later_negative_values():
    spend = np.r_[np.zeros(8), np.random.default_rng(0).lognormal(size=200)]
    preparation = Preparation(log=True, scale="none").fit(pd.DataFrame({"spend": spend}))
    logs = preparation.transform(pd.DataFrame({"spend": [-5, *spend]})).spend
    assert_allclose(logs[9:], np.log(spend[8:]))
    assert logs[0] < logs[1] < logs[9:].min()
