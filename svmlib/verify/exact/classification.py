"""Small SVMs solved in exact fractions, each with a certificate that it is optimal."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from types import SimpleNamespace
from typing import Any

import numpy as np
import sympy
from numpy.typing import NDArray

from svmlib.dual import NotSeparableError
from svmlib.dual.optimality import offset_bounds, walls
from svmlib.kernels import Kernel, Linear
from svmlib.verify.claims import Claim, check
from svmlib.verify.core.setting import Instance
from svmlib.verify.display.printing import relation_latex, side_by_side
from svmlib.verify.exact.pivoting import solve_complementarity
from svmlib.verify.language.notation import Sum, array, define, half, indices, scalars, sizes
from svmlib.verify.language.terms import Statement, Term, as_term

MAX_POINTS = 30
LINEAR = Linear()


def rational(number: Any) -> sympy.Expr:
    """Read a float as the decimal that it prints as, so that 0.1 is 1/10."""
    return sympy.S(number) if number in (math.inf, -math.inf) else sympy.Rational(str(number))


def _kernel_words(kernel: Kernel) -> str:
    """Give a kernel's formula in x·z and the distance, or else its repr."""
    x, z, product, distance = sympy.symbols(r"x z p r", real=True)
    formula = kernel.symbolic([x], [z]).subs({(x - z) ** 2: distance**2}).subs(x * z, product)
    if formula.has(x, z):
        return repr(kernel)
    # A constant to the power of the distance says more than the exponential of a logarithm.
    formula = formula.replace(
        lambda e: isinstance(e, sympy.exp) and e.has(sympy.log),
        lambda e: sympy.exp(-e.exp / distance**2) ** -(distance**2),
    )
    is_raised = any(power.base == product for power in formula.atoms(sympy.Pow))
    names = {
        product: r"(x \cdot z)" if is_raised else r"x \cdot z",
        distance: r"\lVert x - z \rVert",
    }
    return f"${sympy.latex(formula, symbol_names=names)}$"


@dataclass(frozen=True, init=False, eq=False)
class Sample:
    """Named points, with real targets t or with none.

    Examples
    --------
    >>> Sample("two points", [0, 2], [0.1, "1/3"]).targets.T
    Matrix([[1/10, 1/3]])
    """

    name: str
    X: NDArray[np.float64]
    points: sympy.ImmutableMatrix
    targets: Any

    def __init__(self, name: str, X: Any, targets: Sequence[Any] | None = None) -> None:
        if not len(X) or (targets is not None and len(targets) != len(X)):
            raise ValueError("there must be some points, and a target for each or for none")
        rows = np.array(X, dtype=object).reshape(len(X), -1)
        points = sympy.ImmutableMatrix([list(map(rational, row)) for row in rows])
        column = None if targets is None else sympy.ImmutableMatrix(list(map(rational, targets)))
        floats = np.array(points, dtype=float)
        floats.flags.writeable = False
        self.__dict__.update(name=name, X=floats, points=points, targets=column)

    @property
    def values(self) -> dict[str, Any]:
        """The values that ``check(..., on=self)`` gives to unknowns, by name."""
        return {"x": self.points.tolist()} | ({} if self.targets is None else {"t": self.targets})

    def gram(self, kernel: Kernel) -> sympy.Matrix:
        """The exact Gram matrix of the points."""
        rows = self.points.tolist()
        return sympy.Matrix([[sympy.expand(kernel.symbolic(x, z)) for z in rows] for x in rows])

    def with_kernel(self, kernel: Kernel, formula: str) -> Instance:
        """These points as an instance that also sets K; `formula` names the kernel, in LaTeX."""
        values = self.values | {"K": self.gram(kernel)}
        return SimpleNamespace(name=f"{self.name}, kernel ${formula}$", values=values)

    def rational_gram(self, kernel: Kernel) -> sympy.Matrix:
        """`gram`, or an error if it is beyond the exact solver."""
        if (n := len(self.X)) > MAX_POINTS:
            raise ValueError(f"{n} points is past the exact limit of {MAX_POINTS}; use solve_qp")
        K = self.gram(kernel)
        if not all(entry.is_Rational for entry in K):
            raise ValueError(
                "the Gram matrix is not rational; use Rational parameters, or solve_qp"
            )
        return K


@dataclass(frozen=True, init=False, eq=False)
class Dataset(Sample):
    """Named points with labels ±1. It unpacks as ``X, y``.

    Examples
    --------
    >>> X, y = Dataset("two points", [0, 2], [-1, 1])
    >>> X.shape
    (2, 1)
    """

    y: NDArray[np.int64]

    def __init__(self, name: str, X: Any, y: Sequence[int]) -> None:
        if len(X) != len(y) or set(y) != {-1, 1}:
            raise ValueError("each point needs a label, −1 or +1, and both labels must occur")
        super().__init__(name, X)
        self.__dict__.update(y=np.array(y, dtype=np.int64))
        self.y.flags.writeable = False

    def __iter__(self) -> Iterator[Any]:
        return iter((self.X, self.y))

    @property
    def values(self) -> dict[str, Any]:
        """The values that ``check(..., on=self)`` gives to unknowns, by name."""
        return {"x": self.points.tolist(), "y": self.y}


class Expansion(ABC):
    """The function f(x) = Σ cᵢ k(xᵢ, x) + b that an exact solution gives."""

    data: Sample
    kernel: Kernel
    K: sympy.Matrix
    alpha: sympy.Matrix
    offset_interval: tuple[sympy.Expr, sympy.Expr]

    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    @abstractmethod
    def coefficients(self) -> sympy.Matrix: ...

    @property
    @abstractmethod
    def optimum(self) -> sympy.Expr: ...

    @property
    @abstractmethod
    def values(self) -> dict[str, Any]: ...

    @property
    def b(self) -> sympy.Expr:
        ends = [end for end in self.offset_interval if end.is_finite]
        return sum(ends) / len(ends)

    @property
    def w(self) -> sympy.Matrix:
        """The weight vector, for the linear kernel."""
        if self.kernel != LINEAR:
            raise AttributeError("only the linear kernel has a weight vector; use score(x)")
        return self.data.points.T * self.coefficients

    def score(self, *x: Any) -> sympy.Expr:
        """f(x), for coordinates that are numbers or sympy symbols."""
        point = sympy.sympify(x, rational=True)
        values = sympy.Matrix([self.kernel.symbolic(z, point) for z in self.data.points.tolist()])
        return sympy.expand(self.coefficients.dot(values) + self.b)

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """f at each row of X, in floating point, for plots."""
        coefficients = np.array(self.coefficients, dtype=float).ravel()
        return self.kernel(X, self.data.X) @ coefficients + float(self.b)

    @property
    def scores(self) -> sympy.Matrix:
        """f(xᵢ) for each point."""
        return (self.K * self.coefficients).applyfunc(lambda u: u + self.b)

    @property
    def support(self) -> list[int]:
        """The positions, counted from 0, of the support vectors."""
        return [position for position, c in enumerate(self.coefficients) if c != 0]

    def _certified(self, feasible: Sequence[Statement], primal: Term, dual: Term) -> Claim:
        no_gap = define("P", primal) == self.optimum, define("D", dual) == self.optimum
        return check("Feasible, with no duality gap", *feasible, *no_gap, on=self)

    def _name(self, parameters: str) -> str:
        kernel = [f"kernel {_kernel_words(self.kernel)}"] * (self.kernel != LINEAR)
        return ", ".join([self.data.name, parameters, *kernel])

    def _values(self, **more: Any) -> dict[str, Any]:
        K = self.K if self.K.rows > 1 else self.K.tolist()  # one column would be read as a vector
        found = self.data.values | {"K": K, "alpha": self.alpha} | more
        return found | ({"w": self.w} if self.kernel == LINEAR else {})

    def _shown(self, vectors: Sequence[str], offset: str, interval: Sequence[Any]) -> str:
        shown = {name: self.values[name] for name in vectors if name in self.values}
        equations = [relation_latex(define(name, value) == value) for name, value in shown.items()]
        if interval:
            low, high = interval
            if high == sympy.oo:
                equations.append((offset, rf"\ge {as_term(low)}"))
            else:
                between = rf"\in [{as_term(low)}, {as_term(high)}]"
                equations.append((offset, f"= {as_term(low)}" if low == high else between))
        return side_by_side([*equations, ("P = D", f"= {as_term(self.optimum)}")])


@dataclass(frozen=True, repr=False, eq=False)
class ExactSolution(Expansion):
    """An optimum in sympy rationals; vectors are sympy columns. `b` is the interval's midpoint."""

    data: Dataset
    C: sympy.Expr
    kernel: Kernel
    fit_intercept: bool
    K: sympy.Matrix
    alpha: sympy.Matrix
    offset_interval: tuple[sympy.Expr, sympy.Expr]

    @property
    def name(self) -> str:
        return self._name(f"$C = {sympy.latex(self.C)}$") + ", no offset" * (not self.fit_intercept)

    @property
    def coefficients(self) -> sympy.Matrix:
        return sympy.diag(*self.data.y.tolist()) * self.alpha

    @property
    def margins(self) -> sympy.Matrix:
        """yᵢ f(xᵢ) for each point."""
        return sympy.diag(*self.data.y.tolist()) * self.scores

    @property
    def slack(self) -> sympy.Matrix:
        return self.margins.applyfunc(lambda margin: sympy.Max(0, 1 - margin))

    @property
    def optimum(self) -> sympy.Expr:
        """The common value of the primal and dual objectives."""
        return sum(self.alpha) - self.coefficients.dot(self.K * self.coefficients) / 2

    @property
    def values(self) -> dict[str, Any]:
        """The values that ``check(..., on=self)`` gives to unknowns, by name."""
        return self._values(b=self.b, xi=self.slack, C=self.C)

    def certificate(self) -> Claim:
        """Check, without reference to the solver, that both problems are feasible and P = D."""
        n, (C, b) = sizes("n"), scalars("C b")
        i, j = indices("i j", n)
        y, alpha, xi, K = array("y", n), array("alpha", n), array("xi", n), array("K", n, n)
        squared_norm = Sum(alpha[i] * alpha[j] * y[i] * y[j] * K[i, j], i, j)
        score = define("f(x_i)", Sum(alpha[j] * y[j] * K[i, j], j) + b)
        is_soft = self.C.is_finite
        primal = half * squared_norm + (C * Sum(xi[i], i) if is_soft else 0)
        feasible = [
            alpha[i] >= 0,
            *([alpha[i] <= C, xi[i] >= 0] if is_soft else []),
            Sum(alpha[i] * y[i], i) == 0 if self.fit_intercept else b == 0,
            y[i] * score >= (1 - xi[i] if is_soft else 1),
        ]
        return self._certified(feasible, primal, Sum(alpha[i], i) - half * squared_norm)

    def __repr__(self) -> str:
        return f"ExactSolution(alpha={list(self.alpha)}, b={self.b}, optimum={self.optimum})"

    def _repr_markdown_(self) -> str:
        return self._shown(("alpha", "w"), "b", self.offset_interval * self.fit_intercept)


def price(C: Any) -> sympy.Expr:
    if not (C := rational(C)) > 0:
        raise ValueError(f"C must be positive; got {C}")
    return C


def maximise(
    K: NDArray[Any], signs: Sequence[int], gains: Sequence[Any], C: sympy.Expr, total: int | None
) -> tuple[sympy.Matrix, tuple[sympy.Expr, sympy.Expr]] | None:
    """Maximise gains·α − ½ cᵀKc, where c = signs × α, over 0 ≤ α ≤ C, with Σc = total if given.

    It returns α and the interval of optimal offsets, or None if there is no maximum.
    """
    y, n, has_offset = np.array(signs, dtype=object), len(signs), total is not None
    gram, q = np.vectorize(Fraction)(K), np.array(list(map(Fraction, gains)))
    bound: Any = Fraction(C) if C.is_finite else math.inf

    # The KKT conditions, with the constraints written as A α ≤ limits.
    rows = [*([y, -y] if has_offset else []), *(np.eye(n, dtype=int) if C.is_finite else [])]
    limits = ([] if total is None else [total, -total]) + [bound] * n * C.is_finite
    A = np.array(rows, dtype=object).reshape(-1, n)
    M = np.block([[np.outer(y, y) * gram, A.T], [-A, np.zeros((len(A), len(A)), dtype=object)]])
    at_zero = np.array([*-q, *limits], dtype=object)
    found = solve_complementarity(M, at_zero) if min(at_zero) < 0 else 0 * at_zero
    if found is None:
        return None
    c, box = y * found[:n], walls(y, np.asarray(bound))
    low, high = offset_bounds(c, y * q - gram @ c, *box, range(n)) if has_offset else (0, 0)
    return sympy.Matrix(found[:n]), (rational(low), rational(high))


def solve_exactly(
    data: Dataset, C: Any = 1, kernel: Kernel = LINEAR, fit_intercept: bool = True
) -> ExactSolution:
    """Solve an SVM of at most 30 points whose Gram matrix is rational, and certify the answer.

    ``C=math.inf`` is the hard margin. Where several α are optimal, this returns one of them.

    Examples
    --------
    >>> solve_exactly(Dataset("two points", [0, 2], [-1, 1]), C=10)
    ExactSolution(alpha=[1/2, 1/2], b=-1, optimum=1/2)
    """
    C, K = price(C), data.rational_gram(kernel)
    found = maximise(
        np.array(K), data.y.tolist(), [1] * len(data.y), C, 0 if fit_intercept else None
    )
    if found is None:
        raise NotSeparableError("the data are not separable, so the hard-margin dual is unbounded")
    solution = ExactSolution(data, C, kernel, fit_intercept, K, *found)
    solution.certificate()
    return solution
