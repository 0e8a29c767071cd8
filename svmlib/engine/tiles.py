"""Gram matrices and their products, in cache-sized tiles across threads."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from svmlib.engine.program import DISTANCE, EXPANDED, LOOK_UP, Program
from svmlib.engine.threads import checkpoint, parallel_map, thread_count
from svmlib.kernels.caching import cached
from svmlib.kernels.distances import CANCELLED
from svmlib.kernels.points import (
    Array,
    Points,
    dense,
    even_slices,
    protected,
    squared_norms,
    translated,
    typical_point,
)

PANEL_BYTES = 2**18  # a panel should stay in the second-level cache
THREAD_WORK = 4 * 10**6  # the multiplications that make it worth waking a thread
TASK_WORK = 4 * 10**9  # the most between returns to Python, where Ctrl-C is noticed
SPARSE_SHARE = 0.25  # of entries that are not 0, below which a table is held sparse
WIDE = 48  # columns, from which a distance is faster by way of x·z
STRETCH = 64  # terms of x·z that are summed apart, so that few roundings follow one another
ROUNDING = 2.0**-24  # the greatest relative error of one operation in single precision
ONE_OUTPUT = np.zeros((1, 1), np.int64)


class Sparse(NamedTuple):
    """A table of points in compressed rows. A dense table is a plain matrix."""

    data: Array
    indices: Array
    indptr: Array
    columns: int


class Stored(NamedTuple):
    """A table of points that are known only by their Gram matrix."""

    matrix: Array


def _read_only(array: Array, dtype: Any) -> Array:
    """numba would compile once more for arrays that can be written to."""
    return protected(np.ascontiguousarray(array, dtype))


def aligned_array(size: int, dtype: Any) -> Array:
    """An empty array that starts on a cache line, which doubles the speed of wide loads."""
    memory = np.empty(size + 16, dtype)
    start = (64 - memory.ctypes.data % 64) // memory.itemsize
    return memory[start : start + size]


def _compressed(X: Points, origin: Array | None = None) -> Any:
    """X − origin in compressed rows."""
    if sp.issparse(X):
        return X if origin is None else translated(X, origin)
    origin = np.zeros(X.shape[1]) if origin is None else origin
    rows, columns = np.divmod(np.flatnonzero(origin != X), X.shape[1])
    starts = np.searchsorted(rows, np.arange(len(X) + 1))
    return sp.csr_array((X[rows, columns] - origin[columns], columns, starts), X.shape)


def _sparse_table(X: Any, data: Array, dtype: Any) -> Sparse:
    indices, indptr = _read_only(X.indices, np.uint32), _read_only(X.indptr, np.int64)
    return Sparse(_read_only(data, dtype), indices, indptr, X.shape[1])


def _can_expand(table: Array) -> bool:
    """Whether ‖x‖² − 2x·z + ‖z‖² pays: on wide points, of which few pairs would lose digits."""
    if table.shape[1] < WIDE:
        return False
    sample = table[:: 1 + len(table) // 32]
    with np.errstate(over="ignore", invalid="ignore"):
        kept = squared_norms(sample[1:] - sample[:-1]) > 2 * CANCELLED * squared_norms(sample[1:])
    return bool(np.count_nonzero(kept) > 0.8 * len(kept))


class Tiles:
    """A kernel's values between the points Z and any others, in double precision.

    Attributes
    ----------
    code, table
        The kernel and Z, as compiled code takes them.
    is_expanded : bool
        Whether distances are `EXPANDED`.
    cost : int
        The work of one kernel value, in multiplications.
    chunk : int
        The number of points in a panel.
    """

    dtype: Any = np.float64
    origin: Array | None = None

    def __init__(self, program: Program, Z: Points) -> None:
        n, d = Z.shape
        if sp.issparse(Z):
            share = Z.nnz / max(n * d, 1)
        elif d < 32 or n < 256:
            share = 1.0
        else:
            share = float(np.mean(Z[:: 1 + n // 64] != (0 if self.origin is None else self.origin)))
        self.count, self.is_sparse = n, share < SPARSE_SHARE
        self.code, self.table = program.code, self.as_table(Z)
        self.is_expanded = not self.is_sparse and _can_expand(self.table)
        if self.is_expanded:
            self.code[self.code[:, 0] == DISTANCE, 0] = EXPANDED
        self.cost = 20 + int(d * min(share / SPARSE_SHARE, 1))
        fitting = PANEL_BYTES // (np.dtype(self.dtype).itemsize * max(d, 1))
        self.chunk = 512 if self.is_sparse else min(max(fitting - fitting % 32, 32), 512)

    @property
    def is_dear(self) -> bool:
        """Whether a value costs so much that copying one across a matrix beats computing it."""
        return self.cost > 64

    def as_table(self, X: Points) -> Any:
        """Other points, in the form that Z has."""
        if not self.is_sparse:
            return _read_only(dense(X), np.float64)
        X = _compressed(X)
        return _sparse_table(X, X.data, np.float64)

    def _share(self, task: Callable[[slice], Any], n: int, m: int, longest: int) -> list[Any]:
        """Run a task on spans of n points, each of which meets m others."""
        threads = thread_count() if n * m * self.cost > THREAD_WORK else 1
        longest = min(longest, max(TASK_WORK // (m * self.cost + 1), 64))
        return parallel_map(task, even_slices(n, longest, threads), threads)

    def fill(self, X: Any, rows: Array, columns: Array, out: Array) -> None:
        """Write K(X[rows], Z[columns]) to the top left of ``out``; X is a table."""
        from svmlib.engine.loops import fill

        mirror = X is self.table and rows is columns and self.is_dear

        def task(span: slice) -> None:
            checkpoint()
            fill(self.code, X, rows, self.table, columns, span.start, span.stop, mirror, out)

        self._share(task, len(columns), len(rows), min(self.chunk, 256 if mirror else 512))

    @cached
    def _panel(self) -> Any:
        from svmlib.engine.loops import packed

        return packed(self.table, np.arange(self.count))

    def few_rows(self, X: Points) -> Array:
        """K(X, Z) for at most four points X, which would leave most lanes of a panel empty."""
        from svmlib.engine.loops import with_panel

        values = with_panel(self.code, self.as_table(X), np.arange(X.shape[0]), self._panel)
        return values.reshape(X.shape[0], -1)[:, : self.count]

    def sums(
        self, points: Callable[[slice], tuple[Any, Array]], n: int, centres: Array, weights: Array,
        ends: Array, outputs: Array,
    ) -> Array:  # fmt: skip
        """`loops.add_sums` at n points, for any span of which ``points`` gives a table and rows."""
        from svmlib.engine.loops import add_sums_from_python as add_sums

        count = int(outputs.max()) + 1

        def task(span: slice) -> Array:
            checkpoint()
            out, (X, rows) = np.zeros((count, span.stop - span.start)), points(span)
            add_sums(
                self.code, X, rows, self.table, centres, weights, ends, outputs, self.chunk, out
            )
            return out

        parts = self._share(task, n, len(centres), 16 * self.chunk) or [np.zeros((count, 0))]
        return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=1)

    def product(self, rows: Array, centres: Array, weights: Array) -> Array:
        """K(Z[rows], Z[centres]) @ weights."""
        return self.sums(
            lambda span: (self.table, rows[span]), len(rows), centres, weights.reshape(-1, 1),
            np.array([len(centres)]), ONE_OUTPUT,
        )[0]  # fmt: skip


class StoredTiles(Tiles):
    """The entries of a given matrix, whose points are the numbers of its rows."""

    def __init__(self, matrix: Array) -> None:
        self.code, self.table = (
            Program((LOOK_UP, 1, 0)).code,
            Stored(_read_only(matrix, np.float64)),
        )
        self.cost, self.chunk = 60, 4096


class SingleTiles(Tiles):
    """The Gaussian kernel in single precision, twice as fast, with a bound on its error.

    The points are moved to a typical one and scaled by √γ, so that k = exp(−r²) at distance r.
    """

    dtype = np.float32
    origin: Array

    def __init__(self, gamma: float, Z: Points) -> None:
        self.origin, self.scale = typical_point(Z), gamma**0.5
        super().__init__(Program().exp(Program().squared_distance(-1)), Z)

    def as_table(self, X: Points) -> Any:
        from svmlib.engine.loops import to_single

        if self.is_sparse:
            X = _compressed(X, self.origin)
            with np.errstate(over="ignore"):
                return _sparse_table(X, X.data * self.scale, np.float32)
        out = np.empty(X.shape, np.float32)
        to_single(_read_only(dense(X), np.float64), self.origin, self.scale, out)
        return _read_only(out, np.float32)

    @cached
    def errors(self) -> Array:
        """For each z, the most by which its term k(x, z) of a sum can be off, at any x.

        With u = `ROUNDING` and R = ‖z‖ we have ‖x‖ ≤ R + r, and an error in r² is multiplied by
        exp(−r²). Since r exp(−r²) < 0.43 and r² exp(−r²) < 0.37, all errors pointing one way give:

        - rounding the points moves r by u(2R + r), so k by u(1.8 R + 0.8);
        - d squared differences move r² by (d + 2) u r², so k by 0.4 (d + 2) u;
        - or, if expanded, a product with q roundings in a row, and the norms, move r² by
          (q + 4) u (2R‖x‖ + r²), so k by (q + 4) u (2R² + 0.9 R + 0.4). The last factor is at most
          0.4/`CANCELLED`, since shorter distances come from differences;
        - or, if sparse, ‖x‖² + ‖z‖² less q products moves r² by (q + 4) u (‖x‖ + R)², so k by
          (q + 4) u (4R² + 1.8 R + 0.4);
        - exp, the weight and the sum of four terms add less than 16 u.

        Terms in u² are covered by a further tenth, while the bound is below 1e-2. Beyond, it is ∞.
        """
        with np.errstate(over="ignore"):
            if self.is_sparse:
                Z = sp.csr_array(self.table[:3], (len(self.table.indptr) - 1, self.table.columns))
                R = np.sqrt(squared_norms(Z))
                summing = (np.diff(Z.indptr) + 4) * (4 * R * R + 1.8 * R + 0.4)
            else:
                R, d = np.sqrt(squared_norms(self.table), dtype=np.float64), self.table.shape[1]
                summing = 0.4 * (d + 2)
                if self.is_expanded:
                    q = min(d, STRETCH) + d // STRETCH
                    summing = (q + 4) * np.minimum(2 * R * R + 0.9 * R + 0.4, 0.4 / CANCELLED)
        errors = 1.1 * ROUNDING * (1.8 * R + (summing + 17))
        errors[~(errors < 1e-2)] = np.inf
        return errors

    @cached
    def typical_error(self) -> float:
        """The usual error of one value. Its roundings seldom point one way, as in `errors`."""
        return 2 * ROUNDING + float(self.errors.mean()) / 100
