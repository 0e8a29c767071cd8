"""The route by arithmetic: every unknown gets a value, and nothing is simplified."""

import random
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import Any

import mpmath
import sympy
from sympy.core.evalf import PrecisionExhausted

from svmlib.verify.core.calculus import COUNTS
from svmlib.verify.core.formulas import All, Every, Formula, Sign
from svmlib.verify.core.meaning import Curve, Route
from svmlib.verify.core.scopes import Position, Value
from svmlib.verify.core.signs import is_nearly
from svmlib.verify.language.errors import OutOfReach, UndefinedError
from svmlib.verify.language.unknowns import Index, Routine, Variable

DIGITS = 50
QUADRATURE_DIGITS = 30
STEP = sympy.Rational(1, 10**15)
# Far above the error of those three, and far below the effect of any wrong term.
ROUNDING = sympy.Rational(1, 10**18)


class Draw:
    """Rational values; or, if `is_small`, whole ones from −2 to 2, which tie and vanish."""

    def __init__(self, seed: int, is_small: bool) -> None:
        self.seed, self.is_small = seed, is_small
        self.symbol, self.unknown = cache(self._symbol), lru_cache(2**11)(self._unknown)

    def random(self, *key: object) -> random.Random:
        return random.Random(repr((self.seed, *key)))

    def _number(self, *key: object) -> Value:
        rng = self.random(*key)
        if self.is_small:
            return sympy.Integer(rng.choice((-2, -1, -1, 0, 0, 1, 1, 1, 2)))
        return sympy.Rational(rng.choice((-1, 1)) * rng.randint(5, 60), rng.randint(17, 31))

    def _symbol(self, symbol: sympy.Symbol) -> Value:
        value = self._number(symbol)
        if symbol.is_integer and not self.is_small:
            # Size 1 hides most slips, so it gets one round of its own and no more.
            size = 1 if self.seed == 1 else self.random(symbol).randint(2, 4)
            value = sympy.sign(value) * size
        if symbol.is_zero is False and value == 0:
            value = sympy.Integer(3)
        if symbol.is_nonnegative or symbol.is_nonpositive:
            return abs(value) if symbol.is_nonnegative else -abs(value)
        return value

    def _unknown(self, of: Variable | Routine, at: Position) -> Value:
        where = [_digits(part) if isinstance(of, Routine) else part for part in at]
        where = sorted(where) if of.symmetric else where
        if isinstance(of, Variable) and of.values:
            return sympy.Integer(self.random(of, where).choice(of.values))
        return self._number(of, where)


_draw = cache(Draw)  # every claim meets the same few seeds, and seeding is slow


class Sample(Route):
    """Evaluates at the point that a seed draws."""

    def __init__(
        self, sizes: dict[sympy.Symbol, Value], seed: int, is_small: bool = False, tol: Any = None
    ) -> None:
        super().__init__(sizes, has_floats=bool(tol))
        self.draw, self.tol = _draw(seed, is_small), tol
        self.rounding = sympy.S.Zero  # until a difference or a quadrature is taken

    def symbol(self, symbol: sympy.Symbol) -> Value:
        return self.draw.symbol(symbol)

    def index(self, index: Index, size: Value) -> Value:
        return self.draw.random(index).choice(self.count(size))

    def unknown(self, of: Variable | Routine, at: Position) -> Value:
        return self.draw.unknown(of, at)

    def settled(self, value: Value) -> Value:
        if _is_plain(value):
            return value
        if value.has(sympy.Float):  # a node of a quadrature, at which nothing is exact any more
            value = value.evalf(DIGITS)
        try:
            number = value.evalf(20, strict=True, maxn=200)
        except PrecisionExhausted:  # its terms cancel to 200 digits
            return sympy.S.Zero if abs(value.evalf(20, maxn=200)) < 1e-100 else value
        if not number.is_real:
            raise UndefinedError
        return value

    def power(self, base: Value, exponent: Value) -> Value:
        return self.settled(super().power(base, self.settled(exponent)))

    def call(self, routine: Routine, arguments: tuple[Any, ...]) -> Any:
        if routine.compute in (sympy.sqrt, *COUNTS) and any(a.is_negative for a in arguments):
            raise UndefinedError  # sympy has an answer, and the checker's language has none
        if routine.compute in (sympy.Max, sympy.Min) and all(map(_is_plain, arguments)):
            return (max if routine.compute is sympy.Max else min)(arguments)  # sympy's are slow
        return super().call(routine, arguments)

    def slope_at_zero(self, curve: Curve) -> Value:
        self.rounding = ROUNDING
        return (curve(STEP) - curve(-STEP)) / (2 * STEP)

    def accumulate(self, op: str, body: Curve, low: Value, high: Value) -> Value:
        if op == "series" and high.is_finite:
            return sympy.Add(*(body(sympy.Integer(k)) for k in range(low, high + 1)))
        self.rounding = ROUNDING
        with mpmath.workdps(QUADRATURE_DIGITS):
            ends = [mpmath.mpf(e.evalf(DIGITS) if e.is_finite else float(e)) for e in (low, high)]
            if op == "series":
                # While it extrapolates, mpmath raises its precision and needs terms to match.
                result = mpmath.nsum(
                    lambda k: body(sympy.Integer(int(k))).evalf(mpmath.mp.dps), ends
                )
            else:
                result = _quadrature(lambda t: body(sympy.Float(t, DIGITS)).evalf(DIGITS), ends)
            return sympy.Float(result, DIGITS)

    def holds(self, claim: Formula, is_exact: bool = False) -> bool | None:
        """Evaluate a formula, within `tol` unless `is_exact`. None says that this point cannot."""
        if isinstance(claim, Every):
            return None
        if isinstance(claim, Sign):
            try:
                return self._has_sign(self.settled(claim.value), claim.sign, is_exact)
            except (UndefinedError, OutOfReach):
                return None
        return self.holds_each(claim.parts, is_exact, isinstance(claim, All))

    def holds_each(
        self, parts: Iterable[Formula], is_exact: bool, is_all: bool = True
    ) -> bool | None:
        """Evaluate "and", or else "or", no further than the part that settles it."""
        verdicts = set()
        for part in parts:
            verdicts.add(self.holds(part, is_exact))
            if (not is_all) in verdicts:
                return not is_all
        return None if None in verdicts else is_all

    def _has_sign(self, value: Value, sign: str, is_exact: bool) -> bool | None:
        number = value if value.is_Rational else value.evalf(DIGITS)
        if not number.is_real:
            return None
        if self.tol and not is_exact:
            return is_nearly(number, sign, self.tol)
        if self.rounding and 0 < abs(number) <= self.rounding and sign in "<>≠":
            return None
        return is_nearly(number, sign, self.rounding)


def _is_plain(value: Value) -> bool:
    """Say whether a value is a plain number, with nothing left to work out."""
    return bool(value.is_Rational or value.is_Float)


def _quadrature(curve: Callable[[Any], Value], ends: list[Any]) -> Any:
    """Gauss's rule needs few points for a smooth curve; the other copes with awkward ends."""
    rules = [("gauss-legendre", 4)] * all(map(mpmath.isfinite, ends)) + [("tanh-sinh", 8)]
    for method, degree in rules:
        result, error = mpmath.quad(curve, ends, method=method, maxdegree=degree, error=True)
        if error < float(ROUNDING) / 1000:
            return result
    raise OutOfReach("the quadrature does not settle")


def _digits(argument: Any) -> str:
    """Equal arguments give equal values, in whatever form they come."""
    return str(list(map(_digits, argument)) if isinstance(argument, tuple) else argument.evalf(20))
