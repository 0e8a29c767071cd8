"""Kinds of input on which SVM libraries go wrong or never end, small and then larger."""

from functools import partial

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_classification

import svmlib
from svmlib.dual import NotSeparableError, PrecisionError


@pytest.fixture(params=["smo", "qp"])
def SVC(request):
    return partial(svmlib.SVC, solver=request.param, kernel="linear")


@pytest.fixture(params=[2, 3])
def overlapping(request, SVC):
    n = 150 if SVC().solver == "qp" else 1200
    return make_classification(
        n, 3, n_informative=3, n_redundant=0, n_classes=request.param, flip_y=0.1, random_state=0
    )


def column(*values):
    return np.array(values, dtype=float)[:, None]


def scores(model, X, y):
    return model.set_params(decision_function_shape="ovo").fit(X, y).decision_function(X)


@pytest.mark.parametrize("s", [1e5, 1e15])
def test_offset_linear(SVC, s):
    assert_allclose(scores(SVC(), s + column(0, 1, 3, 4), [0, 0, 1, 1]), [-2, -1, 1, 2])


def test_offset_gaussian(SVC):
    y = [1, -1, 1, -1]
    assert_allclose(scores(SVC(kernel="rbf", gamma=1, C=10), 1.7e9 + column(0, 1, 2, 3), y), y)


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.engine
def test_offset_larger(SVC, overlapping, kernel, form):
    (X, y), model = overlapping, SVC(kernel=kernel, tol=1e-6)
    X = X + 1.7e9
    assert_allclose(scores(model, form(X), y), scores(model, X - 1.7e9, y), atol=1e-4)


@pytest.mark.parametrize(("s", "C"), [(1e4, 1), (1e8, 1), (1e-8, np.inf)])
def test_scale(SVC, s, C):
    model = SVC(C=C)
    assert_allclose(scores(model, s * column(1, 2, 4, 5), [0, 0, 1, 1]), [-2, -1, 1, 2])
    assert_allclose(model.intercept_, -3)
    assert_array_equal(model.support_, [1, 2])


@pytest.mark.parametrize(("s", "C"), [(1e4, 1), (1e8, 1), (1, 1e10)])
@pytest.mark.engine
def test_huge_scale_or_c_larger(SVC, overlapping, s, C):
    X, y = overlapping  # beyond some C, a linear SVM no longer changes
    assert_allclose(scores(SVC(C=C), s * X, y), scores(SVC(C=1e5, tol=1e-6), X, y), atol=2e-2)


@pytest.mark.parametrize(("start", "objective"), [(100, 5.46626), (1000, 5.49651)])
def test_unscaled_polynomial(SVC, start, objective):
    y = np.array([1, -1, -1, 1, -1, 1])
    model = SVC(kernel="poly")
    f = scores(model, start + column(*range(6)), y)
    squared_norm = model.dual_coef_[0] @ f[model.support_]
    assert_allclose(squared_norm / 2 + np.maximum(0, 1 - y * f).sum(), objective, atol=1e-4)


def test_unscaled_polynomial_larger(SVC):
    rng = np.random.default_rng(0)
    X = 100 + rng.normal(size=(200, 2))
    y = np.where((X[:, 0] - 100) ** 2 + rng.normal(size=200) > 1, 1, -1)
    model = SVC(kernel="poly", tol=1e-5)
    f = scores(model, X, y)
    squared_norm = model.dual_coef_[0] @ f[model.support_]
    gap = squared_norm + np.maximum(0, 1 - y * f).sum() - np.abs(model.dual_coef_).sum()
    assert abs(gap) < 1e-3


def test_beyond_double_precision(SVC):
    with pytest.raises(PrecisionError, match="scale the features"):
        SVC(kernel=lambda X, Z: (X @ Z.T) ** 3).fit(column(*range(1000, 1006)), [1, 0, 0, 1, 0, 1])


@pytest.mark.parametrize("n", [600, 3000])
@pytest.mark.engine
def test_a_column_of_timestamps(n, monkeypatch):
    X, y = make_classification(n, 10, flip_y=0.1, random_state=0)
    seconds = 1.7e9 + np.random.default_rng(0).uniform(0, 3e7, n)
    model, rounds = svmlib.SVC(kernel="linear"), []
    expected = model.fit(X, y).score(X, y)
    assert model.fit(np.c_[X, seconds], y).score(np.c_[X, seconds], y) > expected - 0.01
    monkeypatch.setattr("svmlib.dual.working_sets.WorkingSets._record", lambda *a: rounds.append(1))
    with pytest.raises(PrecisionError, match="scale the features"):
        model.fit(np.c_[X, 1000 * seconds], y)
    assert len(rounds) < 1000


def test_huge_c(SVC):
    model = SVC(C=1e10)
    assert_allclose(scores(model, column(0, 1, 2), [1, 0, 1]), 1)
    assert_allclose(model.dual_coef_, [[-1e10, 5e9, 5e9]])


@pytest.mark.parametrize("X", [column(0, 1, 2), column(0, 0, 0), column(0, 0, 2)])
def test_hard_margin_not_separable(SVC, X):
    with pytest.raises(NotSeparableError, match="not separable"):
        SVC(C=np.inf).fit(X, [1, 0, 1])


@pytest.mark.parametrize("kernel", ["linear", "poly"])
def test_hard_margin_not_separable_larger(SVC, overlapping, kernel):
    with pytest.raises(NotSeparableError):
        SVC(C=np.inf, kernel=kernel).fit(*overlapping)


@pytest.mark.parametrize("C", [1, 1e10])
def test_one_point_with_both_labels(SVC, C):
    model = SVC(C=C)
    assert_allclose(scores(model, column(0, 0, -2, 2), [0, 1, 0, 1]), [0, 0, -1, 1], atol=1e-9)
    assert_allclose(model.dual_coef_, [[-C, -1 / 8, C, 1 / 8]])


def test_bounded_vectors_stay_out_of_the_offset(SVC):
    model = SVC().fit(column(-2, -1, 1, 2, 3, 4, 1.5), [0, 0, 1, 1, 1, 1, 0])
    assert_allclose([model.coef_[0, 0], model.intercept_[0]], [2 / 3, -1 / 3])


def test_no_free_vector(SVC):
    assert_allclose(SVC(C=0.01).fit(column(0, 1, 3, 7), [0, 0, 1, 1]).intercept_, -0.315)


def test_zero_weights(SVC):
    X = column(-9, -8, -1, 1, 8)
    model = SVC().fit(X, [0, 0, 0, 1, 1], sample_weight=[0, 0, 1, 1, 1])
    assert_array_equal(model.support_, [2, 3])
    assert_allclose(model.decision_function(X), X[:, 0])


def test_indefinite_kernel(SVC, overlapping):
    with pytest.raises(ValueError, match="not positive semidefinite"):
        SVC(kernel="precomputed").fit([[1, 3], [3, 1]], [0, 1])
    with pytest.raises(ValueError, match="not positive semidefinite"):
        SVC(kernel=lambda X, Z: np.tanh(X @ Z.T)).fit(*overlapping)


def test_one_bad_entry_in_a_large_gram_matrix(SVC):
    X = np.linspace(-5, 5, 1500)
    K = np.exp(-(np.subtract.outer(X, X) ** 2) / 8)
    K[100, 1400] = K[1400, 100] = 0.5  # far from the boundary, where no solver would look
    with pytest.raises(ValueError, match="not positive semidefinite"):
        SVC(kernel="precomputed").fit(K, X > 0)


def test_a_single_precision_gram_matrix_is_accepted(SVC, overlapping):
    X, y = overlapping
    K = X.astype(np.float32) @ X.astype(np.float32).T
    assert_allclose(scores(SVC(kernel="precomputed"), K, y), scores(SVC(), X, y), atol=2e-2)


def test_integer_features(SVC):
    X = column(10, 20, 200, 210).astype(np.uint8)
    f = scores(SVC(kernel=lambda X, Z: X @ Z.T), X, [0, 0, 1, 1])
    assert_allclose(f, X[:, 0] / 90 - 11 / 9)


@pytest.mark.parametrize("names", ["abc", "cab", "bca"])
def test_tied_votes(SVC, names):
    X = [(0, 0), (4, 0), (5, 3), (5, 1), (1, 4), (0, 2)]
    model = SVC(C=100).fit(X, np.repeat(list(names), 2))
    assert model.predict([(2.75, 1.75)]) == names[2]


@pytest.mark.parametrize("scale", [1e-170, 1e156])
def test_a_variance_beyond_double_precision_is_named(SVC, scale):
    with pytest.raises(ValueError, match="scale the features"):
        SVC(kernel="rbf").fit(scale * column(0, 1, 3, 4), [0, 0, 1, 1])


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("y", [[0, 0, 1, 1], [0, 1, 2, 2]])
def test_overflow_in_prediction_is_named(SVC, y):
    model = SVC(kernel="poly").fit(column(0, 1, 3, 4), y)
    with pytest.raises(ValueError, match="overflow"):
        model.predict(column(1e200))
