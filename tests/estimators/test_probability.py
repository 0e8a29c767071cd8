"""Probabilities, against the true ones of normal classes and beside scikit-learn's."""

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from scipy.special import softmax
from sklearn import svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_digits, load_iris
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.metrics.pairwise import rbf_kernel

from svmlib import SVC, SVCCV
from svmlib.estimators import probability

IRIS, SPECIES = load_iris(return_X_y=True)


def normals(means, counts, seed):
    """Points of unit normal classes, their labels, and the function that gives the truth."""
    means, y = np.reshape(means, (len(counts), -1)), np.arange(len(counts)).repeat(counts)
    X = means[y] + np.random.default_rng(seed).normal(size=(len(y), means.shape[1]))
    return X, y, lambda Z: softmax(np.log(counts) - ((Z[:, None] - means) ** 2).sum(2) / 2, axis=1)


@pytest.mark.parametrize("make", [SVC, lambda **more: SVCCV(Cs=[1], gammas=[0.1, 0.2], **more)])
@pytest.mark.engine
def test_probabilities_cross_a_boundary_as_the_true_ones_do(make):
    places, found = np.array([[1], [1.8], [2], [2.1], [3], [6]]), []
    for seed in range(8):
        X, y, truth = normals([0, 4, 8], [200] * 3, seed)
        found.append(make(probability=True).fit(X, y).predict_proba(places))
    assert_allclose(np.mean(found, axis=0), truth(places), atol=0.07)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("class_weight", [None, "balanced", {1: 50}])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.engine
def test_class_weights_do_not_move_a_rare_classes_rate(kernel, class_weight, seed):
    X, y, _ = normals([[0, 0], [1.2, 0]], [960, 40], seed)
    new, _, truth = normals([[0, 0], [1.2, 0]], [4800, 200], seed + 10)
    model = SVC(kernel=kernel, class_weight=class_weight, probability=True).fit(X, y)
    found = model.predict_proba(new)[:, 1]
    assert found.mean() == pytest.approx(0.04, rel=0.2)
    if (
        class_weight == "balanced" and kernel == "linear"
    ):  # the one model here that can hold the truth
        assert np.abs(found - truth(new)[:, 1]).mean() < 0.015


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.engine
def test_many_classes_of_unequal_size_with_class_weights(seed):
    means, counts = [[0, 0], [3, 0], [0, 3], [6, 6], [2, 2]], np.array([400, 300, 200, 70, 30])
    X, y, truth = normals(means, counts, seed)
    new = normals(means, 3 * counts, seed + 10)[0]
    model = SVC(kernel="linear", class_weight="balanced", probability=True).fit(X, y)
    assert_allclose(model.predict_proba(new).mean(axis=0), counts / 1000, rtol=0.2)
    assert np.abs(model.predict_proba(new) - truth(new)).sum(axis=1).mean() / 2 < 0.04


@pytest.mark.engine
def test_errors_and_noise_are_doubted():
    X, y = load_digits(return_X_y=True)
    model = SVC(probability=True).fit(X[:1000], y[:1000])
    found = model.predict_proba(X[1000:])
    top, is_right = found.max(axis=1), found.argmax(axis=1) == y[1000:]
    assert np.median(top[~is_right]) < 0.85 < np.median(top[is_right])
    assert roc_auc_score(is_right, top) > 0.93
    assert top.mean() == pytest.approx(is_right.mean(), abs=0.02)
    peer = CalibratedClassifierCV(svm.SVC(), ensemble=False).fit(X[:1000], y[:1000])
    assert log_loss(y[1000:], found) < log_loss(y[1000:], peer.predict_proba(X[1000:]))
    noise = np.random.default_rng(0).uniform(0, 16, (200, 64))
    assert np.median(model.predict_proba(noise).max(axis=1)) < 0.5


@given(st.integers(2, 5), st.integers(5, 40), st.floats(0, 3), st.integers(0, 1000))
def test_a_probability_never_falls_as_a_score_moves_its_way(k, n, signal, seed):
    random, y = np.random.default_rng(seed), np.arange(n) % k
    model = SVC(probability=True).fit(random.normal(size=(n, 2)) + signal * y[:, None], y)
    pairs = [(1, 0)] if k == 2 else np.transpose(np.triu_indices(k, 1))
    scores = 2 * random.normal(size=(20, len(pairs)))
    before = np.exp(model._calibration.log_probabilities(scores))
    for column, (gains, loses) in enumerate(pairs):
        moved = scores + (np.arange(len(pairs)) == column)
        change = np.exp(model._calibration.log_probabilities(moved)) - before
        assert change[:, gains].min() >= -1e-12 and change[:, loses].max() <= 1e-12


def test_pairs_that_agree_are_coupled_exactly():
    calibration = SVC(probability=True).fit(IRIS, SPECIES)._calibration
    truth = np.array([[0.7, 0.2, 0.1], [1e-6, 0.5, 0.5 - 1e-6]])
    log_odds = np.log(truth[:, [0, 0, 1]] / truth[:, [1, 2, 2]])
    scores = (log_odds - calibration.offsets) / calibration.slopes
    assert_allclose(np.exp(calibration._coupled(scores)), truth)


@given(st.integers(0, 1000), st.floats(-3, 3), st.sampled_from([0.01, 1, 5]))
def test_the_sigmoid_is_the_best_that_does_not_fall(seed, signal, size):
    random, targets = np.random.default_rng(seed), np.repeat([0.05, 0.9], [20, 5])
    f, weights = size * (random.normal(size=25) + signal * targets) - 1, random.random(25) + 0.1

    def loss(line):
        z = line[0] * f + line[1]
        penalty = (line[0] / probability.STEEPEST) ** 2 / 2
        return weights @ (np.logaddexp(0, z) - targets * z) + penalty

    line = np.ravel(probability._fit_sigmoids(np.zeros(25, int), f, targets, weights))
    assert line[0] >= 0
    assert loss(line) <= minimize(loss, [1, 0], bounds=[(0, None), (None, None)]).fun + 1e-7


@pytest.mark.parametrize("rows", [1, 2, 4])
def test_a_class_with_fewer_rows_than_folds(rows):
    X, y, _ = normals([[0, 0], [2, 0], [0, 9]], [100, 100, rows], seed=rows)
    found = SVC(C=10, probability=True).fit(X, y).predict_proba(X)
    assert_allclose(found.sum(axis=1), 1)
    assert found[200:, 2].min() > 0.4 and found[:200, 2].mean() < 0.01


def test_one_row_of_each_class_gives_laplaces_odds():
    model = SVC(kernel="linear", C=10, probability=True).fit([[0], [1]], ["a", "b"])
    assert_allclose(model.predict_proba([[0], [0.5]]), [[2 / 3, 1 / 3], [0.5, 0.5]], atol=1e-3)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize(
    "form", ["copies", "sparse", "precomputed", "callable", "precomputed copies"]
)
def test_every_form_of_weighted_data_gives_the_same_probabilities(form, kernel):
    weights, common = np.arange(150) % 4, {"probability": True, "tol": 1e-8, "gamma": 0.2}
    common["class_weight"] = "balanced"
    expected = SVC(kernel=kernel, **common).fit(IRIS, SPECIES, weights).predict_proba(IRIS)

    def gram(X, Z):
        return X @ Z.T if kernel == "linear" else rbf_kernel(X, Z, gamma=0.2)

    X, y, new = IRIS, SPECIES, IRIS
    if "copies" in form:
        X, y, weights = X.repeat(weights, axis=0), y.repeat(weights), None
    if "precomputed" in form:
        X, new = gram(X, X), gram(new, X)
    name = "precomputed" if "precomputed" in form else gram if form == "callable" else kernel
    model = SVC(kernel=name, **common).fit(sp.csr_array(X) if form == "sparse" else X, y, weights)
    assert_allclose(model.predict_proba(new), expected, atol=1e-4)


def test_repeated_rows_do_not_make_noise_look_certain():
    X, y, _ = normals(np.zeros((2, 10)), [60, 60], seed=0)
    model = SVC(C=10, probability=True).fit(X.repeat(8, axis=0), y.repeat(8))
    assert np.abs(model.predict_proba(X) - 0.5).mean() < 0.2


@pytest.mark.parametrize("odd", [0, 20])
def test_a_table_of_counts_gives_its_rates(odd):
    corners = np.array([[0, 0], [1, 1], [0, 1], [1, 0]])
    X, y, counts = np.tile(corners, (2, 1)), [0, 0, 1, 1, 1, 1, 0, 0], np.repeat([80, odd], 4)
    found = SVC(probability=True).fit(X, y, counts).predict_proba(corners)
    assert_allclose(found[range(4), y[:4]], 80 / (80 + odd), atol=0.02)


def test_a_wild_row_does_not_flatten_the_rest():
    X, y, truth = normals([0, 2], [150, 150], seed=0)
    X[-1] = 99_999
    places = np.linspace(-1, 3, 9)[:, None]
    found = SVC(kernel="linear", probability=True).fit(X, y).predict_proba(places)
    assert_allclose(found, truth(places), atol=0.1)


def test_batches_change_nothing(monkeypatch):
    expected = SVC(probability=True).fit(IRIS, SPECIES).predict_proba(IRIS)
    for module in ("one_vs_one", "left_out"):
        monkeypatch.setattr(f"svmlib.estimators.{module}.SCORES", 100)
        monkeypatch.setattr(f"svmlib.estimators.{module}.BATCH", 100)
    assert_allclose(SVC(probability=True).fit(IRIS, SPECIES).predict_proba(IRIS), expected)


def test_predict_is_as_without_probabilities_and_logarithms_do_not_underflow():
    model = SVC(kernel="linear", probability=True).fit(IRIS, SPECIES)
    assert_array_equal(model.predict(IRIS), SVC(kernel="linear").fit(IRIS, SPECIES).predict(IRIS))
    assert_allclose(np.exp(model.predict_log_proba(IRIS)), model.predict_proba(IRIS))
    for labels in (SPECIES, SPECIES > 0):
        assert -np.inf < model.fit(IRIS, labels).predict_log_proba([[0, 0, 1e4, 1e4]])[0, 0] < -15
