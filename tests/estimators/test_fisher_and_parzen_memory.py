import tracemalloc

import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.datasets import load_iris

from svmlib import KernelFDA, ParzenClassifier


def peak_floats(model, X):
    """The most memory held while fitting, and scoring points far from the data."""
    y = np.arange(X.shape[0]) % 2
    model.fit(X[:300], y[:300]).decision_function(X[:300])  # imports and compiling do not count
    tracemalloc.start()
    try:
        model.fit(X, y).decision_function(X * 1e3)
        return tracemalloc.get_traced_memory()[1] / 8
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("model", [KernelFDA(), KernelFDA("linear"), ParzenClassifier()], ids=repr)
def test_wide_sparse_data_is_not_made_dense(model):
    random = np.random.default_rng(0)
    X = sp.random_array((600, 200_000), density=1e-4, random_state=random, format="csr")
    assert peak_floats(model, X) < 600 * 200_000 / 10


@pytest.mark.parametrize(
    ("model", "matrices"),
    [(KernelFDA(), 1.3), (KernelFDA(regularization="loo"), 2.3), (ParzenClassifier(), 0.2)],
)
def test_how_many_gram_matrices_are_held(model, matrices):
    X = np.random.default_rng(0).normal(size=(3000, 2))
    assert peak_floats(model, X) < matrices * 3000**2


@pytest.mark.parametrize("container", [np.array, sp.csr_array])
@pytest.mark.parametrize("model", [KernelFDA(), KernelFDA("linear"), ParzenClassifier()], ids=repr)
def test_a_model_shares_no_memory_with_its_caller(model, container):
    X, y = load_iris(return_X_y=True)
    X[::2] = 0  # so that the linear kernel has no origin to move to
    given, weights = container(X), np.ones(len(y))
    before = model.fit(given, y, weights).decision_function(X)
    published = [getattr(model, name, y) for name in ("centroids_", "dual_coef_", "intercept_")]
    for array in (given.data if sp.issparse(given) else given, y, weights, *published):
        array[:] = 0
    assert (model.decision_function(X) == before).all()
