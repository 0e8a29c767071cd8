"""The one predictor: f(x) = Σⱼ cⱼ k(x, zⱼ) + b, for one function f or several."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from typing import Any, cast

import numpy as np
import scipy.sparse as sp

from svmlib.engine.tiles import THREAD_WORK, SingleTiles, Tiles
from svmlib.kernels.caching import cached
from svmlib.kernels.features import feature_map
from svmlib.kernels.objects import OPAQUE_TILE, Kernel, Polynomial
from svmlib.kernels.pairs import in_engine, require_same_width
from svmlib.kernels.points import Array, Points, as_points, dense, even_slices, translated


@dataclass(eq=False)
class Predictor:
    """Called on n points, it gives an (n, functions) array of scores.

    Attributes
    ----------
    kernel : Kernel or None
        With None, a point is given as its row of kernel values, and a centre is a column's number.
    centres : matrix of shape (m, d)
    coefficients : array of shape (m, q)
    offsets : float or array of shape (functions,)
    ends, outputs : arrays of shape (groups,) and (groups, q), optional
        For functions that each use few of the centres. The centres lie in groups that run up to
        ``ends``, and column q of a group's coefficients belongs to function ``outputs[group, q]``.
        By default there is one group, and a function for each column.
    """

    kernel: Kernel | None
    centres: Points
    coefficients: Array
    offsets: Any = 0.0
    ends: Any = None
    outputs: Any = None

    def __post_init__(self) -> None:
        self.coefficients = np.array(self.coefficients, np.float64, order="C")
        if self.ends is None:
            m, q = self.coefficients.shape
            self.ends, self.outputs = np.array([m]), np.arange(q)[None]

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached
    def _is_own(self) -> bool:
        return self.kernel is not None and not self.kernel.is_opaque

    @cached
    def _double(self) -> Tiles:
        return Tiles(cast(Kernel, self.kernel).program, self.centres)

    @cached
    def _single(self) -> tuple[SingleTiles, float] | None:
        """Tiles in single precision, and the most by which their scores can be off."""
        if not (gamma := cast(Kernel, self.kernel).program.gamma):
            return None
        tiles = SingleTiles(gamma, self.centres)
        sizes = np.abs(self.coefficients).max(axis=1) + 1e-30  # smaller ones would underflow
        return (tiles, error) if (error := float((sizes * tiles.errors).sum())) < 1 else None

    def __call__(self, X: Points) -> Array:
        n, m = X.shape[0], len(self.coefficients)
        if m and self._in_engine(X):
            tiles = self._double
            return self._from_matrix(tiles.few_rows(X)) if 0 < n <= 4 else self._by_tiles(tiles, X)
        step = max((2**18 if self._is_own else OPAQUE_TILE**2) // max(m, 1), 64)
        if n <= step:
            return self._from_matrix(self._values(X))
        return np.concatenate([self._from_matrix(self._values(X[s])) for s in even_slices(n, step)])

    def _in_engine(self, X: Points) -> bool:
        return self._is_own and in_engine(X, self.centres)

    def _values(self, X: Points) -> Array:
        if self.kernel is None:
            return dense(X[:, self.centres[:, 0].astype(np.intp)])
        return self.kernel(X, self.centres) if len(self.coefficients) else np.zeros((X.shape[0], 0))

    def signs(self, X: Points) -> Array:
        """The signs of the scores: from single precision, wherever it leaves them in no doubt."""
        is_little = X.shape[0] * self.centres.shape[0] * 100 < THREAD_WORK
        if is_little or not self._in_engine(X) or self._single is None:
            return np.sign(finite(self(X)))
        tiles, error = self._single
        scores = self._by_tiles(tiles, X)
        doubtful = np.flatnonzero(~(np.abs(scores) > error).all(axis=1))
        if len(doubtful):
            scores[doubtful] = self(X[doubtful])
        return np.sign(scores)

    def _by_tiles(self, tiles: Tiles, X: Points) -> Array:
        require_same_width(X, self.centres)  # compiled code would read beyond the arrays
        n, centres = X.shape[0], np.arange(len(self.coefficients))

        def points(span: slice) -> tuple[Any, Array]:
            count = span.stop - span.start
            return tiles.as_table(X if count == n else X[span]), np.arange(count)

        scores = tiles.sums(points, n, centres, self.coefficients, self.ends, self.outputs).T
        scores += self.offsets
        return scores

    @cached
    def _by_function(self) -> Any:
        """The coefficients, with a row for each function and a column for each centre."""
        (m, q), count = self.coefficients.shape, int(self.outputs.max()) + 1
        functions = self.outputs[self.ends.searchsorted(np.arange(m), side="right")]
        if m * count > 2**14:
            entries = self.coefficients.reshape(-1), functions.reshape(-1), q * np.arange(m + 1)
            return sp.csc_array(entries, (count, m))
        spread = np.zeros((count, m))
        spread[functions, np.arange(m)[:, None]] = self.coefficients
        return spread

    def _from_matrix(self, K: Array) -> Array:
        sums = K @ self.coefficients if len(self.ends) == 1 else (self._by_function @ K.T).T
        return sums + self.offsets


@dataclass(eq=False)
class LinearPredictor:
    """A `Predictor` whose sum has been done: f(x) = w·(x − origin) + b, for each row w of W.

    With a ``polynomial``, x stands for that kernel's explicit features.
    """

    W: Points
    origin: Array
    offsets: Any
    polynomial: Polynomial | None = None

    @cached
    def _moved_columns(self) -> Array:
        return np.flatnonzero(self.origin)

    def __call__(self, X: Points) -> Array:
        X = feature_map(self.polynomial, X) if self.polynomial else X
        X = translated(X, self.origin, self._moved_columns)
        return (
            dense(self.W @ X.T).T + self.offsets
            if sp.issparse(self.W)
            else X @ self.W.T + self.offsets
        )

    def signs(self, X: Points) -> Array:
        return np.sign(finite(self(X)))

    def at_zero(self) -> Array:
        """Each function's offset in the user's coordinates."""
        return self.offsets - self.W @ self.origin

    def part(self, functions: slice) -> LinearPredictor:
        """The predictor of some of the functions."""
        return replace(self, W=self.W[functions], offsets=self.offsets[functions])


@dataclass(eq=False)
class UnsummedPredictor:
    """A `LinearPredictor` whose W would be far larger than the data, as with many classes.

    W = C @ (centres − origin) + R, where C and R are sparse and most rows of R are empty.
    """

    C: sp.csr_array
    centres: Points
    R: sp.csr_array
    origin: Array
    offsets: Any

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached
    def _moved(self) -> Points:
        return translated(self.centres, self.origin)

    @property
    def W(self) -> Points:
        return self.C @ self._moved + self.R

    def _times(self, Z: Points) -> Array:
        return self.C @ dense(self._moved @ Z) + dense(self.R @ Z)

    def __call__(self, X: Points) -> Array:
        X, step = translated(X, self.origin), max(OPAQUE_TILE**2 // self.centres.shape[0], 1)
        parts = [self._times(X[rows].T).T for rows in even_slices(X.shape[0], step)]
        return np.concatenate(parts) + self.offsets

    def at_zero(self) -> Array:
        """Each function's offset in the user's coordinates."""
        return self.offsets - self._times(self.origin)

    def part(self, functions: slice) -> UnsummedPredictor:
        """The predictor of some of the functions."""
        C, R, offsets = self.C[functions], self.R[functions], self.offsets[functions]
        return replace(self, C=C, R=R, offsets=offsets)

    def on(self, support: Array, vectors: Points) -> UnsummedPredictor:
        """The same with only the centres that it uses, which ``vectors`` holds."""
        return replace(self, C=self.C[:, support], centres=vectors)


def finite(scores: Array) -> Array:
    """The scores, unless they overflowed: NaN would silently be read as the first class."""
    if not np.isfinite(scores).all():
        raise ValueError("The kernel's values at X overflow double precision: scale the features.")
    return scores


def kernel_product(kernel: Kernel, X: Points, Z: Points, weights: Array) -> Array:
    """K(X, Z) @ weights in double precision, without forming K.

    Parameters
    ----------
    kernel : Kernel
    X, Z : matrices of shape (n, d) and (m, d), dense or sparse
    weights : array of shape (m,) or (m, k)

    Examples
    --------
    >>> from svmlib.kernels import Linear
    >>> kernel_product(Linear(), [1, 2], [3, 4], [1, 10])
    array([43., 86.])
    """
    X, Z, weights = as_points(X), as_points(Z), np.asarray(weights)
    if weights.shape[:1] != Z.shape[:1]:
        raise ValueError(f"Need a weight for each of {Z.shape[0]} points; got {weights.shape}.")
    if not weights.size:
        return np.zeros(X.shape[:1] + weights.shape[1:])
    scores = Predictor(kernel, Z, weights.reshape(len(weights), -1))(X)
    return scores.reshape(X.shape[:1] + weights.shape[1:])
