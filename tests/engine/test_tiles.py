import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

from svmlib import SVC
from svmlib.engine.loops import _exp_double
from svmlib.engine.program import Program
from svmlib.engine.tiles import WIDE, SingleTiles, Tiles
from svmlib.kernels import Gaussian, Kernel, Linear, Polynomial, kernel_product

KERNEL = Gaussian(2) * Polynomial(3, 1, 0.1) + 2 * Linear()
FORMS = [np.asarray, sp.csr_array]


def reference(X, Z):
    return np.exp(-cdist(X, Z, "sqeuclidean") / 8) * (0.1 * X @ Z.T + 1) ** 3 + 2 * X @ Z.T


@pytest.mark.parametrize("left", FORMS)
@pytest.mark.parametrize("right", FORMS)
@pytest.mark.parametrize(
    ("n", "m", "d", "density"),
    [
        (1, 50, 9, 0.5),
        (3, 1100, 100, 1),
        (700, 601, 3, 1),
        (450, 70, 80, 1),
        (90, 1030, 40, 0.1),
        (70, 90, 1500, 0.01),
    ],
)
def test_tiles_match_the_plain_formula(left, right, n, m, d, density):
    rng = np.random.default_rng(0)
    X, Z = (rng.normal(size=(k, d)) * (rng.random((k, d)) < density) for k in (n, m))
    X[:, 0] += 3
    weights, K = rng.normal(size=(m, 2)), reference(X, Z)
    assert_allclose(KERNEL(left(X), right(Z)), K, atol=1e-10)
    assert_allclose(KERNEL(left(X)), reference(X, X), atol=1e-10)
    assert_allclose(kernel_product(KERNEL, left(X), right(Z), weights), K @ weights, atol=1e-9)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("groups", [1, 3])
@pytest.mark.parametrize("empty_columns", [0, 50])
def test_distances_survive_large_offsets(form, groups, empty_columns):
    X = np.pad(np.random.default_rng(0).normal(size=(400, 2)), [(0, 0), (0, empty_columns)])
    X[:, 0] += 1.7e9 * (1 + np.arange(400) % groups)
    assert_allclose(Gaussian(1)(form(X)), np.exp(-cdist(X, X, "sqeuclidean") / 2), atol=1e-12)


def filled(tiles, rows, columns):
    out = np.empty((len(rows), len(columns)), tiles.dtype)
    tiles.fill(tiles.table, rows, columns, out)
    return out


def wide_points(d):
    """Ordinary points, then copies, near copies, and groups that are far out or overflow."""
    X = np.random.default_rng(0).normal(size=(300, d))
    X[1:6] = X[11:16]
    X[21:26] = X[31:36] + np.geomspace(1e-9, 0.3, 5)[:, None] * X[21:26]
    X[41:45, 0] += 1.7e9
    X[51:53, 1] = 1e200
    return X


@pytest.mark.engine
@pytest.mark.parametrize("d", [WIDE, 301])
def test_expanded_distances_keep_their_digits(d):
    X, every = wide_points(d), np.arange(300)
    tiles, exact = Tiles(Program().squared_distance(1), X), cdist(X, X, "sqeuclidean")
    assert tiles.is_expanded
    assert_allclose(filled(tiles, every, every.copy()), exact, rtol=1e-12)
    assert_allclose(tiles.few_rows(X[[1, 21, 41]]), exact[[1, 21, 41]], rtol=1e-12)


@pytest.mark.engine
def test_an_expanded_value_depends_on_its_own_pair_alone():
    X, every = wide_points(100), np.arange(300)
    some = np.random.default_rng(0).permutation(300)[:77]
    for tiles in Tiles(Gaussian(10).program, X), SingleTiles(0.005, np.clip(X, -1e3, 1e3)):
        K = filled(tiles, every, every.copy())
        assert tiles.is_expanded and (K.diagonal() == 1).all()
        assert np.array_equal(K, K.T) and np.array_equal(K[1:6], K[11:16])
        assert np.array_equal(filled(tiles, some[:9], some), K[some[:9]][:, some])


@pytest.mark.engine
@pytest.mark.parametrize("spread", [0.01, 0.09, 0.12, 1])
@pytest.mark.parametrize("reach", [0.01, 1, 300])
def test_each_expanded_value_is_within_its_bound_in_single_precision(spread, reach):
    rng, every = np.random.default_rng(0), np.arange(400)
    X = rng.normal(size=(40, 200))[rng.integers(40, size=400)] + spread * rng.normal(
        size=(400, 200)
    )
    tiles = SingleTiles(reach / 200, X)
    errors = filled(tiles, every, every) - np.exp(-reach / 200 * cdist(X, X, "sqeuclidean"))
    assert tiles.is_expanded and tiles.errors.max() < 1e-3
    assert (np.abs(errors) <= tiles.errors).all()
    assert np.sqrt(np.mean(errors**2)) < 2 * tiles.typical_error


@pytest.mark.engine
def test_points_that_would_lose_their_digits_are_not_expanded():
    X = np.random.default_rng(0).normal(size=(300, 100)) + 2020
    assert not Tiles(Gaussian(10).program, X).is_expanded
    assert SingleTiles(0.005, X).is_expanded  # which moves them to the origin


def test_exp_is_accurate_and_underflows_to_zero():
    x = -np.r_[0, np.geomspace(1e-9, 700, 5000), 800, np.inf]
    values = x.copy()
    _exp_double(values)
    assert_allclose(values, np.exp(x), rtol=2e-13)
    assert_allclose(values, np.exp(x), rtol=0, atol=5e-16)


class Exponential(Kernel):
    def formula(self, pairs):
        return pairs.exp(pairs.inner(1, 0))


class Mirrored(Linear):
    def formula(self, pairs):
        return pairs.inner(-1, 0)


@pytest.mark.parametrize("n", [3, 142, 1500])
def test_a_users_formula_may_take_exp_of_anything(n):
    assert_allclose((Exponential() + Linear())(np.ones(n)), np.e + 1)
    assert_allclose(kernel_product(Exponential(), np.ones(n), np.ones(n), np.ones(n)), n * np.e)


def test_a_users_formula_is_not_trusted():
    assert (2 * Exponential()).is_opaque and not KERNEL.is_opaque
    with pytest.raises(ValueError, match="not positive semidefinite"):
        SVC(kernel=Mirrored()).fit([[0], [1], [3]], [0, 1, 1])
