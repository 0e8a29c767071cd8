"""The general problem: any linear term, box and start, with or without a fixed sum."""

import cvxopt
import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import svm
from sklearn.datasets import make_friedman1

from svmlib.dual.general import Problems
from svmlib.dual.normals import normals
from svmlib.dual.qp import solve_by_cvxopt
from svmlib.dual.solve import solve
from svmlib.kernels import FunctionKernel, Gaussian, Linear, Polynomial
from svmlib.kernels.sources import source_of

KERNELS = [Linear(), Gaussian(1), Polynomial(2, 1), FunctionKernel(Gaussian(2).__call__)]


def one_problem(kernel, X, rows, p, lower, upper, start, fixed_sum=True):
    source = source_of(kernel, X, fixed_sum, 200)
    return Problems(source, rows, p, lower, upper, start, fixed_sum, np.array([0, len(p)]))


def scores(kernel, X, problems, found, k=0):
    """f at every point, from c alone."""
    span, b = problems.span(k), found.b[k]
    if problems.is_linear:
        b -= (normals(problems, found) @ problems.source.origin)[k]
    return kernel(X, X[problems.rows[span]]) @ found.c[span] + b


def certify(kernel, X, problems, found, tol):
    for k in range(len(problems)):
        one, c = problems.one(k), found.c[problems.span(k)]
        shortfall = one.p - scores(kernel, X, problems, found, k)[one.rows]
        assert (one.lower <= c).all() and (c <= one.upper).all()
        if problems.fixed_sum:
            assert abs(c.sum() - one.start.sum()) <= 1e-9 * (1 + np.abs(c).sum())
        else:
            assert found.b[k] == 0
        up = shortfall.max(where=c < one.upper, initial=0)
        down = shortfall.min(where=c > one.lower, initial=0)
        assert up - down <= min(tol, found.violation[k]) + 1e-8
        gap = np.maximum((one.upper - c) * shortfall, (one.lower - c) * shortfall).sum()
        assert_allclose(found.gap[k], gap, rtol=1e-4, atol=1e-6)


def random_problems(rng, kernel, n, count, fixed_sum, form=np.asarray, cache_size=200):
    """Points may recur; a box may be a single value, or leave out 0; a start may be on a wall."""
    X = rng.normal(size=(n, 3)) + rng.choice([0, 2])
    edges = np.cumsum([0, *rng.choice([1, n // 2 + 1, n, 2 * n], count)])
    m, scale = edges[-1], 10.0 ** rng.integers(-2, 2)
    lower = scale * rng.choice([0, -1, 0.3], m) * rng.random(m)
    upper = lower + scale * rng.choice([0, 1, 1, 2], m)
    start = np.clip(lower + rng.choice([0, 0.5, 1], m) * (upper - lower), lower, upper)
    if rng.random() < 0.5:
        start = np.clip(0, lower, upper)
    rows, source = rng.integers(0, n, m), source_of(kernel, form(X), fixed_sum, cache_size)
    p = X[rows, 0] + rng.normal(size=m)
    return X, Problems(source, rows, p, lower, upper, start, fixed_sum, edges)


@settings(max_examples=120)
@given(
    st.integers(0, 10**6),
    st.sampled_from(KERNELS),
    st.sampled_from([2, 30, 150, 600]),
    st.booleans(),
    st.sampled_from([200, 0.01]),
    st.sampled_from([1e-3, 1e-7]),
)
def test_any_problem_meets_its_conditions(seed, kernel, n, fixed_sum, cache_size, tol):
    X, problems = random_problems(np.random.default_rng(seed), kernel, n, 3, fixed_sum)
    start = problems.start.copy()
    certify(kernel, X, problems, solve(problems, tol, cache_size), tol)
    assert_array_equal(problems.start, start)


@given(st.integers(0, 10**6), st.sampled_from(KERNELS), st.booleans())
def test_the_optimum_is_that_of_cvxopt_alone(seed, kernel, fixed_sum):
    rng, n = np.random.default_rng(seed), 120
    X, p, lower = rng.normal(size=(n, 3)), rng.normal(size=n), rng.normal(size=n)
    upper, K = lower + 2 * rng.random(n) + 0.1, kernel(X)
    start = (lower + upper) / 2
    walls = np.vstack([np.eye(n), -np.eye(n)]), np.r_[upper, -lower]
    balance = (np.ones((1, n)), start.sum()) if fixed_sum else ()
    arguments = map(cvxopt.matrix, (K, -p, *walls, *balance))
    options = {"show_progress": False, "abstol": 1e-10, "reltol": 1e-10}
    reference = cvxopt.solvers.qp(*arguments, options=options)
    assert reference["status"] == "optimal"
    problem = one_problem(kernel, X, np.arange(n), p, lower, upper, start, fixed_sum)
    for found in (solve(problem, 1e-7, 200), solve_by_cvxopt(problem, 1e-7)):
        value = p @ found.c - found.c @ K @ found.c / 2
        assert_allclose(value, -reference["primal objective"], rtol=1e-7)


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
@pytest.mark.parametrize("n", [60, 700, 4500])
@pytest.mark.parametrize("name", ["rbf", "linear"])
@pytest.mark.engine
def test_regression_and_novelty_detection_are_cases(name, n, form):
    X, z = make_friedman1(n, 5, noise=1, random_state=0)
    kernel = Gaussian.from_gamma(2) if name == "rbf" else Linear()
    ones, zeros, options = np.ones(n), np.zeros(n), {"kernel": name, "gamma": 2, "tol": 1e-6}

    box = np.r_[zeros, -ones], np.r_[ones, zeros], np.zeros(2 * n)
    problem = one_problem(kernel, form(X), np.tile(np.arange(n), 2), np.r_[z - 0.5, z + 0.5], *box)
    expected = svm.SVR(epsilon=0.5, **options).fit(X, z).predict(X)
    assert_allclose(scores(kernel, X, problem, solve(problem, 1e-6, 200)), expected, atol=2e-3)

    start = np.clip(0.21 * n - np.arange(n), 0, 1)
    problem = one_problem(kernel, form(X), np.arange(n), zeros, zeros, ones, start)
    expected = svm.OneClassSVM(nu=0.21, **options).fit(X).decision_function(X)
    assert_allclose(scores(kernel, X, problem, solve(problem, 1e-6, 200)), expected, atol=2e-3)


@pytest.mark.parametrize("n", [5, 300])
def test_when_nothing_can_rise_the_offset_is_the_end_that_exists(n):
    X, kernel, ones = np.random.default_rng(0).normal(size=(n, 2)), Gaussian(1), np.ones(n)
    found = solve(one_problem(kernel, X, np.arange(n), 0 * ones, 0 * ones, ones, ones), 1e-3, 200)
    assert_allclose(found.b, -kernel(X).sum(axis=1).max())
    assert found.steps == found.gap == 0 and found.violation < 1e-12


def test_a_start_near_the_optimum_saves_steps():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(500, 4)), rng.choice([-1.0, 1.0], 500)
    fixed = Gaussian(1), X, np.arange(500), y, np.minimum(y, 0), np.maximum(y, 0)
    cold = solve(one_problem(*fixed, 0 * y), 1e-3, 200)
    assert solve(one_problem(*fixed, cold.c), 1e-3, 200).steps < cold.steps / 20
