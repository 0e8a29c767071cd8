"""Regression and the one-class SVM in exact fractions, each with its certificate."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy

from svmlib.dual import NotSeparableError
from svmlib.kernels import Kernel
from svmlib.verify.claims import Claim
from svmlib.verify.exact.classification import LINEAR, Expansion, Sample, maximise, price, rational
from svmlib.verify.language.notation import Sum, array, define, half, indices, scalars, sizes


def _positive_part(vector: sympy.Matrix) -> sympy.Matrix:
    return vector.applyfunc(lambda entry: sympy.Max(0, entry))


@dataclass(frozen=True, repr=False, eq=False)
class ExactRegression(Expansion):
    """An optimum of support vector regression. `b` is the midpoint of ``offset_interval``."""

    data: Sample
    C: sympy.Expr
    epsilon: sympy.Expr
    kernel: Kernel
    K: sympy.Matrix
    alpha: sympy.Matrix
    alpha_star: sympy.Matrix
    offset_interval: tuple[sympy.Expr, sympy.Expr]

    @property
    def name(self) -> str:
        return self._name(
            rf"$C = {sympy.latex(self.C)}$, $\varepsilon = {sympy.latex(self.epsilon)}$"
        )

    @property
    def coefficients(self) -> sympy.Matrix:
        """α − α*, which is positive for a target above the tube."""
        return self.alpha - self.alpha_star

    @property
    def residuals(self) -> sympy.Matrix:
        """tᵢ − f(xᵢ) for each point."""
        return self.data.targets - self.scores

    @property
    def optimum(self) -> sympy.Expr:
        """The common value of the primal and dual objectives."""
        c, total = self.coefficients, sum(self.alpha + self.alpha_star)
        return c.dot(self.data.targets) - self.epsilon * total - c.dot(self.K * c) / 2

    @property
    def values(self) -> dict[str, Any]:
        """The values that ``check(..., on=self)`` gives to unknowns, by name."""
        tube = sympy.ones(len(self.alpha), 1) * self.epsilon
        above, below = _positive_part(self.residuals - tube), _positive_part(-self.residuals - tube)
        starred = {"alpha^*": self.alpha_star, "xi^*": below}
        return self._values(C=self.C, varepsilon=self.epsilon, b=self.b, xi=above, **starred)

    def certificate(self) -> Claim:
        """Check, without reference to the solver, that both problems are feasible and P = D."""
        n, (C, b, epsilon) = sizes("n"), scalars("C b varepsilon")
        (i, j), t, K = indices("i j", n), array("t", n), array("K", n, n)
        up, down, xi, xi_star = (array(x, n) for x in ("alpha", "alpha^*", "xi", "xi^*"))
        squared_norm = Sum((up[i] - down[i]) * (up[j] - down[j]) * K[i, j], i, j)
        score = define("f(x_i)", Sum((up[j] - down[j]) * K[i, j], j) + b)
        is_soft = self.C.is_finite
        primal = half * squared_norm + (C * Sum(xi[i] + xi_star[i], i) if is_soft else 0)
        gain = Sum(t[i] * (up[i] - down[i]) - epsilon * (up[i] + down[i]), i)
        feasible = [
            up[i] >= 0,
            down[i] >= 0,
            *([up[i] <= C, down[i] <= C, xi[i] >= 0, xi_star[i] >= 0] if is_soft else []),
            Sum(up[i] - down[i], i) == 0,
            t[i] - score <= (epsilon + xi[i] if is_soft else epsilon),
            score - t[i] <= (epsilon + xi_star[i] if is_soft else epsilon),
        ]
        return self._certified(feasible, primal, gain - half * squared_norm)

    def __repr__(self) -> str:
        found = f"coefficients={list(self.coefficients)}, b={self.b}, optimum={self.optimum}"
        return f"ExactRegression({found})"

    def _repr_markdown_(self) -> str:
        return self._shown(("alpha", "alpha^*", "w"), "b", self.offset_interval)


@dataclass(frozen=True, repr=False, eq=False)
class ExactOneClass(Expansion):
    """An optimum of the one-class SVM, with Σα = 1. `OneClassSVM` gives νn times α, ρ and f."""

    data: Sample
    nu: sympy.Expr
    kernel: Kernel
    K: sympy.Matrix
    alpha: sympy.Matrix
    offset_interval: tuple[sympy.Expr, sympy.Expr]

    @property
    def name(self) -> str:
        return self._name(rf"$\nu = {sympy.latex(self.nu)}$")

    @property
    def coefficients(self) -> sympy.Matrix:
        return self.alpha

    @property
    def rho(self) -> sympy.Expr:
        """−b, which is the midpoint of the optimal ρ, or with ν = 1 the least of them."""
        return -self.b

    @property
    def optimum(self) -> sympy.Expr:
        """The common value of ½‖w‖² − ρ + Σξ/(νn) and of the dual objective, −½ αᵀKα."""
        return -self.alpha.dot(self.K * self.alpha) / 2

    @property
    def values(self) -> dict[str, Any]:
        """The values that ``check(..., on=self)`` gives to unknowns, by name."""
        return self._values(nu=self.nu, rho=self.rho, xi=_positive_part(-self.scores))

    def certificate(self) -> Claim:
        """Check, without reference to the solver, that both problems are feasible and P = D."""
        n, (nu, rho) = sizes("n"), scalars("nu rho")
        i, j = indices("i j", n)
        alpha, xi, K = array("alpha", n), array("xi", n), array("K", n, n)
        squared_norm = Sum(alpha[i] * alpha[j] * K[i, j], i, j)
        feasible = [
            alpha[i] >= 0,
            alpha[i] <= 1 / (nu * n),
            Sum(alpha[i], i) == 1,
            xi[i] >= 0,
            Sum(alpha[j] * K[i, j], j) >= rho - xi[i],
        ]
        primal = half * squared_norm - rho + Sum(xi[i], i) / (nu * n)
        return self._certified(feasible, primal, -half * squared_norm)

    def __repr__(self) -> str:
        return f"ExactOneClass(alpha={list(self.alpha)}, rho={self.rho}, optimum={self.optimum})"

    def _repr_markdown_(self) -> str:
        low, high = self.offset_interval
        return self._shown(("alpha", "w"), r"\rho", (-high, -low))


def solve_regression_exactly(
    data: Sample, C: Any = 1, epsilon: Any = "1/10", kernel: Kernel = LINEAR
) -> ExactRegression:
    """`solve_exactly` for support vector regression, on a `Sample` with targets.

    Examples
    --------
    >>> solve_regression_exactly(Sample("a jump", [0, 1, 2, 3], [0, 1, 2, 6]), epsilon="1/2")
    ExactRegression(coefficients=[0, 0, -1, 1], b=1/2, optimum=5/2)
    """
    C, epsilon, n = price(C), rational(epsilon), len(data.X)
    if data.targets is None:
        raise ValueError("regression needs targets: use Sample(name, X, targets)")
    if not 0 <= epsilon < sympy.oo:
        raise ValueError(f"epsilon must be finite and not negative; got {epsilon}")
    K, signs = data.rational_gram(kernel), [1] * n + [-1] * n
    gains = [sign * t - epsilon for sign, t in zip(signs, 2 * list(data.targets), strict=True)]
    found = maximise(np.tile(np.array(K), (2, 2)), signs, gains, C, total=0)
    if found is None:
        raise NotSeparableError("no function is within epsilon of every target; use a finite C")
    both, interval = found
    c = both[:n, :] - both[n:, :]  # with ε = 0, only the difference is determined
    multipliers = _positive_part(c), _positive_part(-c)
    solution = ExactRegression(data, C, epsilon, kernel, K, *multipliers, interval)
    solution.certificate()
    return solution


def solve_one_class_exactly(
    data: Sample, nu: Any = "1/2", kernel: Kernel = LINEAR
) -> ExactOneClass:
    """`solve_exactly` for the one-class SVM, scaled so that Σα = 1.

    Examples
    --------
    >>> solve_one_class_exactly(Sample("three points", [1, 2, 4]))
    ExactOneClass(alpha=[2/3, 1/3, 0], rho=8/3, optimum=-8/9)
    """
    nu, n = rational(nu), len(data.X)
    if not 0 < nu <= 1:
        raise ValueError(f"nu must be in (0, 1]; got {nu}")
    K = data.rational_gram(kernel)
    found = maximise(np.array(K), [1] * n, [0] * n, 1 / (nu * n), total=1)
    assert found is not None  # the box is finite and not empty
    solution = ExactOneClass(data, nu, kernel, K, *found)
    solution.certificate()
    return solution
