"""SVCCV against GridSearchCV over SVC."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from sklearn.datasets import make_blobs, make_classification
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    LeaveOneOut,
    ShuffleSplit,
    TimeSeriesSplit,
)
from sklearn.utils.estimator_checks import parametrize_with_checks

from svmlib import SVC, SVCCV
from svmlib.estimators import svccv

CS, GAMMAS = [0.1, 3.0, 100.0], [0.01, 0.2]
TOL = 1e-7  # so small that no held-out row changes sides


def data(n=240, classes=2, d=6):
    return make_classification(
        n, d, n_informative=4, n_classes=classes, flip_y=0.05, random_state=0
    )


def compare(X, y, cv=3, scoring=None, fit=None, within=1e-9, **shared):
    shared = {"tol": TOL, **shared}
    own = SVCCV(Cs=CS, gammas=GAMMAS, cv=cv, scoring=scoring, **shared).fit(X, y, **fit or {})
    peer = GridSearchCV(SVC(**shared), {"C": CS, "gamma": GAMMAS}, cv=cv, scoring=scoring)
    peer.fit(X, y, **fit or {})
    assert list(own.cv_results_) == list(peer.cv_results_)
    assert own.cv_results_["params"] == peer.cv_results_["params"]
    for key, values in peer.cv_results_.items():
        if key.endswith("test_score") and not key.startswith("rank"):
            np.testing.assert_allclose(own.cv_results_[key], values, atol=within, err_msg=key)
    return own, peer


@parametrize_with_checks([SVCCV(Cs=2, gammas=2, cv=3)])
@pytest.mark.engine
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(("d", "cache_size"), [(6, 200), (30, 200), (30, 0.1)])  # 0.1: no matrix
@pytest.mark.parametrize("scoring", [None, "f1_macro"])
@pytest.mark.engine
def test_scores_and_model_are_those_of_a_grid_search(classes, d, cache_size, scoring):
    X, y = data(classes=classes, d=d)
    own, peer = compare(X, y, scoring=scoring, cache_size=cache_size)
    assert (own.best_params_, own.best_index_) == (peer.best_params_, peer.best_index_)
    assert own.score(X, y) == peer.score(X, y)
    np.testing.assert_allclose(own.decision_function(X), peer.decision_function(X), atol=1e-9)


@pytest.mark.parametrize("scoring", [None, "balanced_accuracy"])
@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 3, 1: 0}])
@pytest.mark.engine
def test_weights(scoring, class_weight):
    X, y = data(classes=3)
    weights = np.random.default_rng(0).choice([0, 0.3, 1, 4], len(y))
    compare(X, y, scoring=scoring, fit={"sample_weight": weights}, class_weight=class_weight)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.engine
def test_the_offset_is_central_when_rounding_alone_would_leave_a_vector_free(seed):
    (X, y), weights = data(), np.random.default_rng(seed).choice([0.3, 1, 4], 240)
    model = SVC(C=0.01, gamma=0.01, class_weight="balanced", tol=TOL).fit(X, y, weights)
    margins = (2 * y - 1) * model.decision_function(X)
    assert margins[y == 0].max() == pytest.approx(margins[y == 1].max())
    compare(X, y, fit={"sample_weight": weights}, class_weight="balanced")


RESAMPLED = [(np.random.default_rng(k).integers(240, size=200), np.arange(90)) for k in range(2)]


@pytest.mark.parametrize("cv", [ShuffleSplit(2, random_state=0), TimeSeriesSplit(3), RESAMPLED])
@pytest.mark.engine
def test_splitters(cv):
    compare(*data(classes=3), cv=cv)


@pytest.mark.engine
def test_groups_and_leaving_one_out():
    compare(*data(), cv=GroupKFold(3), fit={"groups": np.arange(240) % 7})
    compare(*data(15), cv=LeaveOneOut())


@pytest.mark.engine
def test_a_fold_may_lack_a_class():
    X, y = data(classes=3)
    y[:10] = -1
    compare(X, y, cv=KFold(3))


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array, pd.DataFrame])
@pytest.mark.engine
def test_wide_data_in_any_form_with_named_classes(form):
    X, y = data(classes=3, d=60)
    compare(form(X / 3 + 5), np.array(["c", "a", "b"])[y])


@pytest.mark.parametrize("d", [6, 30])
@pytest.mark.engine
def test_a_scorer_gets_the_model_that_svc_would_fit(d):
    def scorer(model, X, y):
        scores = model.decision_function(X)
        return np.cos(np.arange(len(y))) @ scores / len(y) + model.support_.mean() + model.C

    compare(*data(d=d), ShuffleSplit(2, random_state=0), scorer, within=1e-5)


@pytest.mark.engine
def test_held_out_scores_are_within_the_default_tol():
    def hinge(model, X, y):
        return -np.maximum(1 - (2 * y - 1) * model.decision_function(X), 0).mean()

    compare(*data(900), scoring=hinge, within=1e-3, tol=1e-3)


@pytest.mark.engine
def test_a_scorer_of_probabilities():
    compare(*data(150), cv=2, scoring="neg_log_loss", within=1e-5, probability=True)


def test_an_unweighted_scorer_is_reported():
    with pytest.warns(UserWarning, match="takes no sample_weight"):
        SVCCV(Cs=[1], gammas=[1], scoring=lambda model, X, y: 0).fit(*data(), np.ones(240))


@pytest.mark.engine
def test_the_default_grid_follows_the_scale_of_the_data():
    X, y = data()
    small, large = SVCCV().fit(X, y), SVCCV().fit(1024 * X, y)
    np.testing.assert_allclose(large.gammas_ * 1024**2, small.gammas_)
    assert (large.C_, large.best_score_) == (small.C_, small.best_score_)


def stripes():
    x = np.random.default_rng(0).uniform(0, 24, (500, 1))
    return x, x[:, 0].astype(int) % 2


@pytest.mark.engine
def test_the_grid_grows_until_the_best_cell_is_inside():
    model = SVCCV(Cs=[10], cv=3).fit(*stripes())
    assert list(model.Cs_) == [10]
    assert model.gammas_[5] < model.gamma_ < model.gammas_[-1]
    peer = GridSearchCV(SVC(C=10), {"gamma": model.gammas_}, cv=3).fit(*stripes())
    assert model.best_score_ == pytest.approx(peer.best_score_)
    assert model.best_score_ > 0.85


@pytest.mark.parametrize("best", [16 / 4**3, 16 * 4**3])
def test_c_grows_either_way(best):
    model = SVCCV(Cs=3, gammas=[1], cv=2, scoring=lambda m, X, y: -abs(np.log(m.C / best)))
    assert model.fit(*data()).C_ == best
    assert len(model.Cs_) == 6


def test_a_tie_does_not_extend_the_grid():
    model = SVCCV().fit(*make_blobs(150, centers=[[0, 0], [20, 20]], random_state=0))
    assert (len(model.Cs_), len(model.gammas_), model.best_score_) == (7, 6, 1)


def test_growth_has_a_limit():
    with pytest.warns(UserWarning, match="still on the edge"):
        model = SVCCV(Cs=2, gammas=[1], cv=2, scoring=lambda m, X, y: -m.C).fit(*data())
    assert len(model.Cs_) == 2 + svccv.MAX_EXTENSIONS


def test_a_cell_beyond_double_precision_is_passed_over():
    X = data(60)[0]  # each point will be in both classes
    with pytest.warns(UserWarning, match="1 of 2 cells"):
        model = SVCCV(Cs=[1, 1e18], gammas=[0.1], cv=2).fit(X.repeat(2, axis=0), [0, 1] * 60)
    assert model.C_ == 1


def test_a_grid_that_is_wholly_beyond_double_precision_names_the_cause():
    with pytest.raises(ValueError, match="every C is too large"):
        SVCCV(Cs=[1e18], gammas=[0.1], cv=2).fit(data(60)[0].repeat(2, axis=0), [0, 1] * 60)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"Cs": []}, "'Cs' parameter"),
        ({"Cs": [1, np.inf]}, "'Cs' parameter"),
        ({"gammas": [0, 1]}, "'gammas' parameter"),
        ({"gammas": ["scale"]}, "'gammas' parameter"),
        ({"scoring": ["accuracy", "f1"]}, "one scorer"),
        ({"scoring": lambda model, X, y: np.nan}, "No cell has a score"),
        ({"cv": []}, "at least one split"),
        ({"cv": [([0], [1, 2])]}, "split 0 .* two classes"),
    ],
)
def test_refusals_name_the_cause(parameters, message):
    with pytest.raises(ValueError, match=message):
        SVCCV(**parameters).fit(*data(40))


def test_progress_is_shown_only_when_verbose(capsys):
    SVCCV(Cs=CS, gammas=GAMMAS).fit(*data())
    assert not capsys.readouterr().err
    SVCCV(Cs=CS, gammas=GAMMAS, verbose=True).fit(*data())
    assert "30/30" in capsys.readouterr().err


@pytest.mark.parametrize("cache_size", [8, 28])  # K takes 17 MB
def test_memory_stays_within_the_cache(cache_size):
    X, y = data(1500, d=40)
    model = SVCCV(Cs=[1, 4], gammas=[0.01, 0.02], cv=2, cache_size=cache_size).fit(X, y)
    tracemalloc.start()
    model.fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (cache_size + 3) * 2**20
