"""The kinds of input on which SVC is tested, and those that targets and ν add."""

from functools import partial

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn import svm

import svmlib
from svmlib.dual import NotSeparableError, PrecisionError
from svmlib.kernels import Gaussian, Polynomial
from svmlib.verify import Sample, solve_one_class_exactly, solve_regression_exactly

LINE, JUMP = np.arange(4.0)[:, None], np.array([0.0, 1, 2, 6])


@pytest.fixture(params=["smo", "qp"])
def solver(request):
    return request.param


@pytest.fixture
def SVR(solver):
    return partial(svmlib.SVR, solver=solver)


@pytest.fixture
def OneClassSVM(solver):
    return partial(svmlib.OneClassSVM, solver=solver)


@pytest.fixture(params=["SVR", "OneClassSVM"])
def Machine(request, solver):
    return partial(getattr(svmlib, request.param), solver=solver)


@pytest.fixture
def noisy(solver):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(110 if solver == "qp" else 900, 3))
    return X, np.sin(X[:, 0]) + X[:, 1] + 0.3 * rng.normal(size=len(X))


def fitted(model, X, *rest):
    model.fit(X, *rest)
    return getattr(model, "decision_function", model.predict)(X)


@pytest.mark.parametrize(
    ("C", "epsilon", "w", "b"),
    [(1, 0.5, 1, 0.5), (10, 0.5, 2, -0.5), (0.1, 0.5, 0.3, 1.05), (0.1, 4, 0, 3), (1, 0, 1, 0),
     (1, 1e300, 0, 3), (1e10, 0.5, 2, -0.5)],
)  # fmt: skip
@pytest.mark.parametrize("offset", [0, 1e15])
@pytest.mark.filterwarnings("ignore:The targets span")
def test_the_tube_and_its_offset(SVR, C, epsilon, w, b, offset):
    scores = fitted(SVR(kernel="linear", C=C, epsilon=epsilon), LINE + offset, JUMP)
    assert_allclose(scores, w * LINE[:, 0] + b, atol=max(1e-9, 1e-15 * C))  # α is rounded too


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize(("size", "offset"), [(1e-100, 0), (1e-6, 1), (1, 1e11), (1e14, 0)])
@pytest.mark.engine
def test_targets_in_any_units(SVR, noisy, kernel, size, offset):
    X, y = noisy
    scores = fitted(SVR(kernel=kernel, C=size, epsilon=size / 10), X, size * y + offset)
    assert_allclose((scores - offset) / size, fitted(SVR(kernel=kernel, tol=1e-7), X, y), atol=1e-2)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("wild", [1e13, -3.4e38])
def test_a_wild_target_counts_as_any_other_outside_the_tube(SVR, noisy, kernel, wild):
    (X, y), model = noisy, SVR(kernel=kernel)
    expected = fitted(model, X, np.r_[100 * np.sign(wild), y[1:]])
    assert_allclose(fitted(model, X, np.r_[wild, y[1:]]), expected, atol=1e-2)


@pytest.mark.parametrize("size", [1e-9, 1, 1e14])
@pytest.mark.engine
def test_targets_that_are_mostly_almost_zero(SVR, noisy, size):
    X = np.linspace(-40, 40, len(noisy[0]))[:, None]
    y = np.exp(-(X[:, 0] ** 2))
    scores = fitted(SVR(gamma=1, C=10 * size, epsilon=size / 100), X, size * y)
    assert_allclose(scores / size, y, atol=0.011)


@pytest.mark.parametrize("kernel", ["linear", "rbf", "precomputed"])
@pytest.mark.parametrize(("value", "epsilon"), [(0, 0), (0.1, 0.1), (-1e18, 0)])
def test_constant_targets(SVR, noisy, kernel, value, epsilon):
    X = Gaussian(1)(noisy[0]) if kernel == "precomputed" else noisy[0]
    model = SVR(kernel=kernel, epsilon=epsilon)
    assert_array_equal(fitted(model, X, np.full(len(X), value)), value)
    assert model.dual_coef_.shape == (1, 0) and model.duality_gap_ == 0


def test_a_tube_that_holds_every_target_is_named(SVR, noisy, recwarn):
    X, y = noisy[0], 0.02 * np.sin(2 * noisy[0][:, 0])
    assert SVR(epsilon=0.002).fit(X, y).score(X, y) > 0.9
    SVR().fit(X, 0 * y)  # here a constant is right
    assert not recwarn
    with pytest.warns(UserWarning, match=r"epsilon=0\.1") as caught:
        assert_allclose(fitted(SVR(), X, y), (y.min() + y.max()) / 2, atol=1e-9)
    assert caught[0].filename == __file__


def test_no_tube_is_scikit_learns_too(SVR, noisy):
    expected = fitted(svm.SVR(epsilon=0, tol=1e-7), *noisy)
    for epsilon in (0, 1e-12):
        assert_allclose(fitted(SVR(epsilon=epsilon, tol=1e-7), *noisy), expected, atol=1e-4)


@pytest.mark.parametrize("y", [np.uint8([250, 0, 3, 255]), [True, False, True, True], list("0126")])
def test_targets_of_any_type(SVR, y):
    assert_array_equal(fitted(SVR(), LINE, y), fitted(SVR(), LINE, np.array(y).astype(float)))


@pytest.mark.parametrize(
    ("y", "cause"),
    [([0, 1, 2, np.nan], "NaN"), ([0, 1, 2, None], "NaN"), (list("abcd"), "convert string"),
     (1e200 * JUMP, "scale the targets"), (np.c_[JUMP, JUMP], "1d array"), ([0], "inconsistent")],
)  # fmt: skip
def test_bad_targets_are_named(y, cause):
    with pytest.raises(ValueError, match=cause):
        svmlib.SVR().fit(LINE, y)


@pytest.mark.parametrize(
    "model",
    [svmlib.SVR(epsilon=-1), svmlib.SVR(C=0), svmlib.OneClassSVM(nu=0), svmlib.OneClassSVM(nu=1.1)],
)
def test_bad_parameters_are_named(model):
    with pytest.raises(ValueError, match="parameter of"):
        model.fit(LINE, JUMP)


def test_a_hard_tube(SVR, noisy):
    model = SVR(C=np.inf, epsilon=0)
    assert_allclose(fitted(model, LINE, JUMP), JUMP, atol=1e-9)
    assert np.isnan(model.duality_gap_)
    for epsilon in (0, 0.1):
        for data in [(LINE, JUMP), noisy]:
            with pytest.raises(NotSeparableError, match="within epsilon"):
                SVR(kernel="linear", C=np.inf, epsilon=epsilon).fit(*data)


@pytest.mark.parametrize(("s", "C"), [(1e4, 1), (1e8, 1), (1, 1e10)])
@pytest.mark.engine
def test_huge_scale_or_c(SVR, noisy, s, C):
    X, y = noisy  # beyond some C, a linear model no longer changes
    expected = fitted(SVR(kernel="linear", C=1e5, tol=1e-6), X, y)
    assert_allclose(fitted(SVR(kernel="linear", C=C), s * X, y), expected, atol=2e-2)


@pytest.mark.parametrize("C", [1, 1e10])
def test_one_point_with_two_targets(SVR, C):
    scores = fitted(SVR(kernel="linear", C=C, epsilon=0), [[0], [0], [-2], [2]], [-1, 1, -1, 1])
    assert_allclose(scores, [0, 0, -1, 1], atol=1e-9)


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
def test_timestamps_with_the_gaussian_kernel(Machine, noisy, form):
    (X, y), model = noisy, Machine(tol=1e-6)
    X = X + 1.7e9
    assert_allclose(fitted(model, form(X), y), fitted(model, X - 1.7e9, y), atol=1e-4)


@pytest.mark.parametrize("start", [100, 1000])
def test_unscaled_polynomial(SVR, OneClassSVM, start):
    sample = Sample("far out", range(start, start + 6), [1, -1, -1, 1, -1, 1])
    kernel, X = Polynomial(3, 0), sample.X
    exact = np.ravel(solve_regression_exactly(sample, kernel=kernel).scores).astype(float)
    assert_allclose(fitted(SVR(kernel=kernel), X, list(sample.targets)), exact, atol=2e-3)
    exact = np.ravel(solve_one_class_exactly(sample, kernel=kernel).scores).astype(float)
    assert_allclose(fitted(OneClassSVM(kernel=kernel), X), 3 * exact, rtol=1e-6)


def test_beyond_double_precision(SVR):
    with pytest.raises(PrecisionError, match=r"tol=0\.001.*scale the features"):
        SVR(kernel=lambda X, Z: (X @ Z.T) ** 3).fit(1000 + np.c_[:6], [9, 0, 0, 9, 0, 9])


def test_indefinite_kernel(Machine, noisy):
    with pytest.raises(ValueError, match="not positive semidefinite"):
        Machine(kernel="precomputed").fit([[1, 3], [3, 1]], [0, 1])
    with pytest.raises(ValueError, match="not positive semidefinite"):
        Machine(kernel="sigmoid", gamma=1).fit(*noisy)


@pytest.mark.parametrize(
    "kernel", [lambda X, Z: -cdist(X, Z), lambda X, Z: Gaussian(1)(X, Z).round(4)]
)
def test_kernels_that_are_psd_only_with_an_offset_or_up_to_noise(Machine, noisy, kernel):
    peer = getattr(svm, Machine.func.__name__)(kernel=kernel, tol=1e-5)
    assert_allclose(fitted(Machine(kernel=kernel), *noisy), fitted(peer, *noisy), atol=1e-2)


def test_integer_features(Machine):
    X, model = np.uint8([[10], [20], [200], [210]]), Machine(kernel=lambda X, Z: X @ Z.T)
    assert_allclose(fitted(model, X, JUMP), fitted(Machine(kernel="linear"), 1.0 * X, JUMP))


def test_a_rows_answer_does_not_depend_on_its_batch(Machine, noisy):
    X, model = noisy[0], Machine(kernel="poly").fit(*noisy)
    batch = np.r_[X, np.full((1200, 3), -3.4e38)]
    assert_allclose(model.predict(batch)[: len(X)], model.predict(X), atol=1e-9)


@pytest.mark.parametrize(("Machine", "n"), [(svmlib.SVR, 2501), (svmlib.OneClassSVM, 5001)])
def test_a_problem_too_large_for_cvxopt_is_refused(Machine, n):
    with pytest.raises(ValueError, match="limited to 5,000"):
        Machine(solver="qp").fit(np.c_[:n], np.arange(n))


@pytest.mark.engine
def test_a_small_cache_does_not_stall_an_ill_conditioned_fit():
    random = np.random.default_rng(0)
    X = random.normal(size=(700, 33))
    y = X[:, 0] * X[:, 1] + random.normal(size=700)
    model = svmlib.SVR(kernel="poly", degree=2, coef0=1, C=300)
    expected = fitted(model, X, y)
    model.set_params(cache_size=1, max_iter=3 * model.n_iter_)
    assert_allclose(fitted(model, X, y), expected, atol=0.02)
    assert model.fit_status_ == 0


def test_one_class_on_three_points(OneClassSVM):
    model = OneClassSVM(gamma=np.log(2)).fit(LINE[:3])
    assert_allclose(model.dual_coef_ / 1.5, [[8 / 17, 1 / 17, 8 / 17]])
    assert_allclose(model.offset_ / 1.5, 9 / 17)
    assert_array_equal(model.predict(LINE), [1, 1, 1, -1])


@pytest.mark.parametrize("weight", [1, 0.1])
def test_nu_of_one_is_the_kernel_density(OneClassSVM, noisy, weight):
    X, model = noisy[0], OneClassSVM(nu=1, gamma=0.5)
    density = weight * Gaussian(1)(X).sum(axis=1)
    assert_allclose(fitted(model, X, None, weight), density - density.max(), atol=1e-9)
    assert_array_equal(model.dual_coef_, weight)


def test_one_class_with_no_free_vector(OneClassSVM):
    model = OneClassSVM(kernel="linear", nu=0.07).fit(np.c_[1:101])  # 0.07 × 100 > 7
    assert_array_equal(model.support_, range(7))
    assert_allclose(model.offset_, 28 * 7.5)


def test_identical_points_are_inliers(OneClassSVM, noisy):
    X = np.full_like(noisy[0], 0.3)
    for kernel in ("rbf", "linear", "poly"):
        assert_array_equal(OneClassSVM(kernel=kernel, nu=0.3).fit(X).predict(X), 1)


@pytest.mark.parametrize(("s", "weight"), [(1e-8, 1), (1e8, 1), (1, 1e-12), (1, 1e12)])
@pytest.mark.parametrize("kernel", ["linear", "poly"])
def test_one_class_in_any_units(OneClassSVM, noisy, kernel, s, weight):
    X, model = noisy[0] + 3, OneClassSVM(kernel=kernel, degree=2, gamma=1, nu=0.123)
    expected, size = fitted(model, X), weight * s ** (2 if kernel == "linear" else 4)
    scores = fitted(model, s * X, None, weight) / size
    assert_allclose(scores, expected, atol=2e-3 * np.abs(expected).max())


def test_one_class_far_from_the_origin(OneClassSVM, noisy):
    X = noisy[0] + [1.7e9, 0, 0]  # w is along the first axis, so the earliest rows are outliers
    model = OneClassSVM(kernel="linear", nu=0.1).fit(X)
    assert_array_equal(model.support_, np.sort(np.argsort(X[:, 0])[: len(X) // 10]))
    assert_array_equal(np.flatnonzero(model.predict(X) < 0), model.support_)
