"""The one problem that the solvers solve, of which the SVM dual is a case."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from svmlib.kernels.caching import cached
from svmlib.kernels.points import Array
from svmlib.kernels.sources import LinearSource, Source


@dataclass(frozen=True, eq=False)
class Problems:
    """Maximise p·c − ½ cᵀKc over lower ≤ c ≤ upper, with Σc fixed or free, from a feasible start.

    It holds any number of such problems on one source, with their variables laid end to end.

    Attributes
    ----------
    source : Source
    rows : integer array of shape (n,)
        The source's point for each variable. Several variables may have the same.
    p, lower, upper, start : float arrays of shape (n,)
        A bound may be infinite.
    fixed_sum : bool
        Whether Σc stays what it is at the start, which gives f an offset.
    edges : integer array of shape (problems + 1,)
        Problem k has the variables from ``edges[k]`` up to ``edges[k + 1]``.
    unit : float
        The typical size of f. The solvers expect about 1, so `estimators.solving` rescales by it.
    are_few : bool
        Whether, on few points, it costs little to solve each to rounding error.
    """

    source: Source
    rows: Array
    p: Array
    lower: Array
    upper: Array
    start: Array
    fixed_sum: bool
    edges: Array
    unit: float = 1.0
    are_few: bool = True

    def __len__(self) -> int:
        return len(self.edges) - 1

    @property
    def is_linear(self) -> bool:
        """Whether the answer is held as w, and not only as c."""
        return isinstance(self.source, LinearSource)

    @cached
    def sizes(self) -> Array:
        return self.edges[1:] - self.edges[:-1]

    @cached
    def largest_norms(self) -> Array:
        """For each problem, a bound on ‖c‖ over its box."""
        widths = np.maximum.reduceat(np.maximum(self.upper, -self.lower), self.edges[:-1])
        return widths * np.sqrt(self.sizes)

    @property
    def arrays(self) -> tuple[Any, ...]:
        """The problems as compiled code takes them."""
        return self.rows, self.p, self.lower, self.upper, self.fixed_sum, self.edges

    def span(self, k: int) -> slice:
        return slice(self.edges[k], self.edges[k + 1])

    def part(self, some: slice | Array, sizes: Array | None = None) -> Problems:
        """Problems of these sizes on some of the variables; by default, one problem."""
        arrays = self.rows[some], self.p[some], self.lower[some], self.upper[some], self.start[some]
        edges = np.append(0, len(arrays[0]) if sizes is None else sizes.cumsum())
        return Problems(self.source, *arrays, self.fixed_sum, edges, are_few=self.are_few)

    def one(self, k: int) -> Problems:
        return self.part(self.span(k))


class Solutions(NamedTuple):
    """What `solve` found: c and g = p − Kc for each variable, and the rest for each problem.

    f(x) = Σ c k(row, x) + b, or with the linear kernel w·(x − source.origin) + b. The violation
    is at most ``tol`` unless the steps ran out. The gap is NaN if the dual may not be concave.
    """

    c: Array
    b: Array
    violation: Array
    gap: Array
    steps: Array
    g: Array
    error: Array  # the most by which g is off; NaN until it is known
    carried: Any = None  # by problem, each w that is more exact than its sum over c; see `normals`

    @classmethod
    def unsolved(cls, problems: Problems, boxes: int = 1) -> Solutions:
        """The start, in arrays that have a row for each of some boxes."""
        (b, gap), (c, g) = (
            np.zeros((2, boxes, len(problems))),
            np.zeros((2, boxes, len(problems.p))),
        )
        c[0] = problems.start
        return cls(c, b, b + np.inf, gap, b.astype(np.int64), g, b + np.nan)

    @property
    def arrays(self) -> tuple[Array, ...]:
        return self[:-1]

    def at(self, index: Any) -> Solutions:
        """A view of each array, such as its row for one box."""
        return Solutions(*(array[index] for array in self.arrays))


class Round(NamedTuple):
    """Where a solver stood between rounds, judged on the points then still in play."""

    steps: int
    dual_value: float
    violation: float
    active: int
