"""The one source of kernel values: blocks and products among a fixed set of points."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from typing import Any

import numpy as np

from svmlib.engine import switch
from svmlib.engine.tiles import SingleTiles, StoredTiles, Tiles
from svmlib.kernels.admission import admit, indefinite, is_certain
from svmlib.kernels.caching import cached
from svmlib.kernels.objects import Kernel, Linear, Precomputed
from svmlib.kernels.pairs import kind_of
from svmlib.kernels.points import Array, Points, translated, typical_point
from svmlib.kernels.values import Computed, Held

FEW_ROWS = 400  # so few that their Gram matrix is held whatever ``cache_size`` is
SMALL = 2000  # the most points on which NumPy may solve a problem
OPAQUE_COST = 200  # a guess, in multiplications, for a value of a user's function
BLOCKS = "blocks"  # the job of `Source.run`


def rows_that_fit(cache_size: float, itemsize: int = 8) -> int:
    """The side of the largest square matrix in this many MB."""
    return max(int((min(cache_size, 2**30) * 2**20 / itemsize) ** 0.5), FEW_ROWS)


def linear_origin(kernel: Kernel, X: Points, fixed_sum: bool) -> Array:
    """Where to put the origin. A linear model with an offset is the same wherever it is."""
    return typical_point(X) if type(kernel) is Linear and fixed_sum else np.zeros(X.shape[1])


def source_of(kernel: Kernel, X: Points, fixed_sum: bool, cache_size: float) -> Source:
    """The source for a kernel on the rows of X, and for problems that do or do not fix Σc."""
    if kernel.is_opaque:
        return OpaqueSource(kernel, X, fixed_sum, cache_size)
    if type(kernel) is Linear:
        return LinearSource(X, linear_origin(kernel, X, fixed_sum), cache_size)
    return Source(kernel, X, cache_size)


class Source:
    """The values of one of svmlib's own kernels, computed from its formula.

    Attributes
    ----------
    is_small : bool
        Whether NumPy can hold the Gram matrix and solve its problems. The engine then works in
        double precision too, so that it takes the same steps.
    gives_rows : bool
        Whether the solver's loop can fetch rows by itself, and threads can share the work.
    is_noisy : bool
        Whether the kernel is slightly indefinite, which Newton steps cannot bear.
    """

    is_noisy = False

    def __init__(self, kernel: Kernel, points: Points, cache_size: float) -> None:
        self.kernel, self.points = kernel, points
        self.kind = "stored" if kernel.is_opaque else kind_of(points)
        self.is_small = points.shape[0] <= min(SMALL, rows_that_fit(cache_size) // 2)
        self.gives_rows = self.is_small or switch.mode() != "never"

    def holding(self, gram: Array | None = None) -> Source:
        """The same source, which reads its values from their whole matrix."""
        if gram is None:
            gram = self.in_numpy.table if self.is_small else self.kernel(self.points)
        held = copy(self)
        held.kind, held.tiles, held.in_numpy = "stored", StoredTiles(gram), Held(gram)
        held.single, held.cost = None, held.tiles.cost
        return held

    def in_engine(self, job: str) -> bool:
        return switch.pays(job, 0 if self.is_small else np.inf)

    def run(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Call a function that works on blocks: compiled if that pays, or else as it stands."""
        return switch.run(BLOCKS, self.in_engine(BLOCKS), function, *arguments)

    def most_threads(self, n: int, cache_size: float) -> int:
        """How many may solve problems of n variables. If small, each may fill a whole matrix."""
        return max(int(min(cache_size, 2**30) * 2**17) // n**2, 1) if self.is_small else 2**30

    @property
    def double(self) -> Any:
        """What gives blocks and products in double precision."""
        in_engine = self.gives_rows and self.in_engine(f"values-{self.kind}")
        return self.tiles if in_engine else self.in_numpy

    @cached
    def tiles(self) -> Any:
        return Tiles(self.kernel.program, self.points)

    @cached
    def in_numpy(self) -> Any:
        if not self.is_small:
            return Computed(self.kernel, self.points)
        return Held(self.kernel(self.points))

    @cached
    def cost(self) -> int:
        """The work of one value in the engine, in multiplications."""
        return OPAQUE_COST if self.kernel.is_opaque and not self.gives_rows else self.tiles.cost

    @cached
    def single(self) -> SingleTiles | None:
        """As `double`, but faster and with a known error, where the kernel and the points allow."""
        if self.is_small or not self.gives_rows or self.kernel.is_opaque:
            return None
        if not (gamma := self.kernel.program.gamma):
            return None
        tiles = SingleTiles(gamma, self.points)
        return tiles if tiles.errors.max() < np.inf else None

    def _diagonal(self) -> Array:
        return self.kernel.diagonal(self.points)

    @cached
    def diagonal(self) -> Array:
        with np.errstate(over="ignore"):
            diagonal = self._diagonal()
        if not np.abs(diagonal).max() < 1e280:
            raise ValueError("The kernel's values overflow double precision: scale the features.")
        return diagonal

    @cached
    def norms(self) -> Array:
        """The length of each point in feature space, but no less than a typical length.

        Rounding a point's c disturbs Σc, and so the scores, however short the point is.
        """
        norms = np.sqrt(np.abs(self.diagonal))
        sample = np.sort(norms[:: 1 + len(norms) // 32])
        return np.maximum(norms, sample[len(sample) // 2] or norms.max() or 1.0)

    @cached
    def longest(self) -> float:
        return float(np.abs(self.diagonal).max()) ** 0.5 or 1.0

    def errors(self, tiles: Any) -> Array:
        """For each point, the most by which its term in a score is off, for a coefficient of 1."""
        return self._double_errors if tiles.dtype == np.float64 else tiles.errors

    def values(self, tiles: Any) -> tuple[Any, ...]:
        """The fields of `Values`, as a plain tuple, which numba takes in sooner."""
        return tiles.code, tiles.table, tiles.chunk, self.errors(tiles), self.diagonal

    @cached
    def _double_errors(self) -> Array:
        return 4 * np.finfo(float).eps * self.longest * self.norms

    def vouches_for(self, rows: Array, c: Array) -> bool:
        """Whether the dual on these points is surely concave. It raises if c shows it is not."""
        return True


class LinearSource(Source):
    """The linear kernel, on points moved to an origin among them to save digits."""

    def __init__(self, X: Points, origin: Array, cache_size: float) -> None:
        super().__init__(Linear(), translated(X, origin), cache_size)
        self.origin = origin


class OpaqueSource(Source):
    """A user's matrix or function, which is tested, and held whole if it fits ``cache_size``."""

    def __init__(self, kernel: Kernel, points: Points, fixed_sum: bool, cache_size: float) -> None:
        super().__init__(kernel, points, cache_size)
        n, self.fixed_sum, self.most = points.shape[0], fixed_sum, rows_that_fit(cache_size)
        if isinstance(kernel, Precomputed) and _is_range(points, len(kernel.matrix)):
            K = np.asarray(kernel.matrix, np.float64)
        elif isinstance(kernel, Precomputed) or n <= self.most:
            K = kernel(points)
        else:  # calling it on all pairs would take longer than the fit
            K = kernel(points[np.arange(self.most) * n // self.most])
        self.gives_rows = self.gives_rows and len(K) == n
        self.in_numpy = Computed(kernel, points)
        if self.gives_rows:
            self.tiles = StoredTiles(K)
            self.in_numpy = Held(self.tiles.table.matrix)
        self.is_certain = n <= self.most and is_certain(K, fixed_sum)
        self.is_noisy = not self.is_certain and admit(K, fixed_sum) > 0

    def _diagonal(self) -> Array:
        return self.in_numpy.table.diagonal().copy() if self.gives_rows else super()._diagonal()

    def vouches_for(self, rows: Array, c: Array) -> bool:
        if self.is_certain:
            return True
        points, support, tiles = np.unique(rows), rows[c != 0], self.double
        if not self.is_noisy and len(points) <= self.most < self.points.shape[0]:
            K = np.empty((len(points), len(points)))
            tiles.fill(tiles.table, points, points, K)
            if is_certain(K, self.fixed_sum):
                return True
        c = c[c != 0] - self.fixed_sum * c.sum() / max(len(support), 1)
        squared_norm = c @ tiles.product(support, support, c)
        if squared_norm < -1e-2 * np.abs(c).sum():
            raise indefinite(f"at this C, its errors give ‖w‖² = {squared_norm:.3g}")
        return False


def _is_range(points: Array, n: int) -> bool:
    return np.array_equal(points[:, 0], np.arange(n))
