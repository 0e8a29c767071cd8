"""Kernel objects: small immutable values whose fields are their parameters."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import product
from numbers import Integral, Real
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from svmlib.engine import switch
from svmlib.engine.program import Program
from svmlib.kernels.pairs import (
    AllPairs,
    DiagonalPairs,
    Pairs,
    SymbolicPairs,
    compiled_matrix,
    in_engine,
    is_small,
    kind_of,
)
from svmlib.kernels.points import Array, Points, as_points, even_slices

Scalar = Any  # an int, float, Fraction or sympy expression
OPAQUE_TILE = 1024  # the most points on either side of one call of a user's kernel


class Kernel(ABC):
    """A positive semidefinite kernel k(x, z). Combine kernels with ``+`` and ``*``.

    Examples
    --------
    >>> k = 2 * Linear() + Polynomial(2)
    >>> k([1, 2])
    array([[ 3.,  8.],
           [ 8., 24.]])
    """

    __array_ufunc__ = None  # so that NumPy scalars defer to __rmul__

    @abstractmethod
    def formula(self, pairs: Pairs) -> Any:
        """The kernel's one definition, which serves sympy, NumPy and compiled code alike."""

    @property
    def is_opaque(self) -> bool:
        """Whether a user's function, matrix or formula is involved, so that PSD is not certain."""
        is_own = self.formula.__module__ == __name__
        return not is_own or any(getattr(part, "is_opaque", False) for part in vars(self).values())

    @property
    def program(self) -> Program:
        """The formula as compiled code takes it, for a kernel that is not opaque."""
        return self.formula(cast(Pairs, Program()))

    def __call__(self, X: ArrayLike, Z: ArrayLike | None = None) -> Array:
        """The Gram matrix of the rows of X against those of Z (by default, X).

        X and Z may be dense or sparse. A 1-D array is n points on a line.
        """
        left = as_points(X)
        right = left if Z is None else as_points(Z)
        if is_small(left, right):
            return self.formula(AllPairs(left, right))
        if self.is_opaque:
            return self._in_tiles(left, right, OPAQUE_TILE)
        if in_engine(left, right):
            return compiled_matrix(self.program, left, right)
        with switch.in_numpy(f"values-{kind_of(right)}"):
            return self._in_tiles(left, right, 2 * OPAQUE_TILE)

    def _in_tiles(self, X: Points, Z: Points, side: int) -> Array:
        """K(X, Z) by NumPy, whose temporary arrays stay small."""
        if 0 < X.shape[0] <= side and 0 < Z.shape[0] <= side:
            return self.formula(AllPairs(X, Z))
        K = np.empty((X.shape[0], Z.shape[0]))
        for rows, columns in product(*(even_slices(n, side) for n in K.shape)):
            K[rows, columns] = self.formula(AllPairs(X[rows], Z[columns]))
        return K

    def diagonal(self, X: ArrayLike) -> Array:
        """k(x, x) for each row x of X."""
        return self.formula(DiagonalPairs(as_points(X)))

    def symbolic(self, x: Sequence[Scalar], z: Sequence[Scalar]) -> Any:
        """k(x, z) as a sympy expression, for two sequences of coordinates."""
        return self.formula(SymbolicPairs(x, z))

    def __add__(self, other: Kernel) -> Kernel:
        return Sum(self, other) if isinstance(other, Kernel) else NotImplemented

    def __mul__(self, other: Kernel | Scalar) -> Kernel:
        return Product(self, other) if isinstance(other, Kernel) else Scaled(other, self)

    __rmul__ = __mul__


def _check_sign(name: str, value: Scalar, *, zero_allowed: bool) -> None:
    """Refuse a parameter known to be out of range; a symbol of unknown sign passes."""
    if getattr(value, "free_symbols", None):
        valid = (value.is_nonnegative if zero_allowed else value.is_positive) is not False
    elif isinstance(value, Real) or getattr(value, "is_real", False):
        valid = 0 < float(value) < math.inf or (zero_allowed and value == 0)
    else:
        valid = False
    if not valid:
        raise ValueError(
            f"{name} must be a finite number {'≥' if zero_allowed else '>'} 0 for the kernel "
            f"to be positive semidefinite; got {value!r}."
        )


@dataclass(frozen=True)
class Linear(Kernel):
    """The linear kernel x·z.

    Examples
    --------
    >>> Linear()([[1, 2]], [[3, 4]])
    array([[11.]])
    """

    def formula(self, pairs: Pairs) -> Any:
        return pairs.inner(1, 0)


@dataclass(frozen=True)
class Polynomial(Kernel):
    """The polynomial kernel (gamma x·z + coef0)^degree.

    Parameters
    ----------
    degree : int
        At least 0.
    coef0 : number, default 0
        At least 0; the kernel is homogeneous when it is 0.
    gamma : number, default 1
        Greater than 0.

    Examples
    --------
    >>> Polynomial(2, coef0=1).symbolic([1, 2], [3, 4])
    144
    """

    degree: int
    coef0: Scalar = 0
    gamma: Scalar = 1

    def __post_init__(self) -> None:
        if not (isinstance(self.degree, Integral) or getattr(self.degree, "is_Symbol", False)):
            raise ValueError(f"degree must be a whole number; got {self.degree!r}.")
        _check_sign("degree", self.degree, zero_allowed=True)
        _check_sign("coef0", self.coef0, zero_allowed=True)
        _check_sign("gamma", self.gamma, zero_allowed=False)

    def formula(self, pairs: Pairs) -> Any:
        return pairs.power(pairs.inner(self.gamma, self.coef0), self.degree)


@dataclass(frozen=True)
class Gaussian(Kernel):
    """The Gaussian kernel exp(−‖x−z‖²/(2σ²)) = exp(−γ‖x−z‖²).

    Parameters
    ----------
    sigma : number
        The width σ > 0.

    Examples
    --------
    >>> Gaussian(2).symbolic([0], [1])
    exp(-1/8)
    >>> Gaussian.from_gamma(0.5)
    Gaussian(sigma=1.0)
    """

    sigma: Scalar
    # Kept beside σ so that whichever of the two was given is used without rounding.
    _gamma: Scalar = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        _check_sign("sigma", self.sigma, zero_allowed=False)
        sigma = float(self.sigma) if isinstance(self.sigma, np.generic) else self.sigma
        object.__setattr__(self, "_gamma", Fraction(1, 2) / sigma / sigma)
        _check_sign("gamma = 1/(2 sigma²)", self._gamma, zero_allowed=False)

    @classmethod
    def from_gamma(cls, gamma: Scalar) -> Gaussian:
        """The kernel exp(−γ‖x−z‖²)."""
        _check_sign("gamma", gamma, zero_allowed=False)
        kernel = cls((2 * gamma) ** Fraction(-1, 2))
        object.__setattr__(kernel, "_gamma", gamma)
        return kernel

    @property
    def gamma(self) -> Scalar:
        """γ = 1/(2σ²), the parameter that scikit-learn uses."""
        return float(self._gamma) if isinstance(self.sigma, int | float) else self._gamma

    def formula(self, pairs: Pairs) -> Any:
        return pairs.exp(pairs.squared_distance(-self._gamma))


@dataclass(frozen=True)
class Sum(Kernel):
    """The kernel ``left + right``."""

    left: Kernel
    right: Kernel

    def formula(self, pairs: Pairs) -> Any:
        return self.left.formula(pairs) + self.right.formula(pairs)


@dataclass(frozen=True)
class Product(Kernel):
    """The kernel ``left * right``."""

    left: Kernel
    right: Kernel

    def formula(self, pairs: Pairs) -> Any:
        return self.left.formula(pairs) * self.right.formula(pairs)


@dataclass(frozen=True)
class Scaled(Kernel):
    """The kernel ``factor * kernel``, for a factor of at least 0."""

    factor: Scalar
    kernel: Kernel

    def __post_init__(self) -> None:
        _check_sign("A kernel's factor", self.factor, zero_allowed=True)

    def formula(self, pairs: Pairs) -> Any:
        return pairs.number(self.factor) * self.kernel.formula(pairs)


@dataclass(frozen=True)
class FunctionKernel(Kernel):
    """Any function from two float64 matrices of points to their Gram matrix.

    Nothing guarantees that it is positive semidefinite, so the solvers test that.

    Examples
    --------
    >>> FunctionKernel(lambda X, Z: np.minimum(X, Z.T))([1, 2])
    array([[1., 1.],
           [1., 2.]])
    """

    function: Callable[[Any, Any], ArrayLike]
    is_opaque = True

    def formula(self, pairs: Pairs) -> Any:
        return pairs.apply(self.function)


@dataclass(frozen=True, eq=False)
class Precomputed(Kernel):
    """A given Gram matrix, as a kernel on the points 0, 1, 2, ... that number its rows.

    Examples
    --------
    >>> Precomputed(np.array([[2, 1], [1, 3]]))([1], [0, 1])
    array([[1., 3.]])
    """

    matrix: Array
    is_opaque = True

    def formula(self, pairs: Pairs) -> Any:
        return pairs.apply(self._look_up)

    def _look_up(self, X: Array, Z: Array) -> Array:
        return self.matrix.take(X.astype(np.intp) * self.matrix.shape[1] + Z.astype(np.intp).T)


def as_kernel(kernel: Any) -> Kernel:
    """A kernel object for a kernel object or a Gram function."""
    if not callable(kernel):
        raise TypeError(f"A kernel must be a kernel object or a Gram function; got {kernel!r}.")
    return kernel if isinstance(kernel, Kernel) else FunctionKernel(kernel)
