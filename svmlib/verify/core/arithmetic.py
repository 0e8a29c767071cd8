"""Signs of polynomials, decided by z3 with no quantifiers.

Each monomial is a variable of its own, so most questions are linear and quick. What the monomials
are products of is added only when asked. Effort is counted in z3's own steps, not in seconds, so a
verdict does not depend on the machine.
"""

import gc
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import Any

import sympy
import z3

from svmlib.verify.core.scopes import Value
from svmlib.verify.core.sums import multiplied, multiply_out
from svmlib.verify.language.errors import Refused
from svmlib.verify.language.unknowns import SIGNS, declared_sign

RELATIONS = {"=": z3.Z3_mk_eq, "≠": z3.Z3_mk_distinct, "≤": z3.Z3_mk_le, "≥": z3.Z3_mk_ge}
RELATIONS |= {"<": z3.Z3_mk_lt, ">": z3.Z3_mk_gt}
AND, OR, NOT, IMPLIES = z3.Z3_mk_and, z3.Z3_mk_or, z3.Z3_mk_not, z3.Z3_mk_implies
PLUS, TIMES, EQUAL = z3.Z3_mk_add, z3.Z3_mk_mul, z3.Z3_mk_eq
LINEAR_EFFORT = 2_000_000
PATIENCE = 120  # seconds; z3 does not count its steps everywhere


@lru_cache(maxsize=2**14)
def powers(monomial: Value) -> dict[Value, int]:
    """Split a monomial into the factors that are not products, each with its exponent."""
    pairs = ((factor, *factor.as_base_exp()) for factor in sympy.Mul.make_args(monomial))
    return dict((b, int(e)) if e.is_Integer and e > 0 else (f, 1) for f, b, e in pairs if f != 1)


@lru_cache(maxsize=2**14)
def _halves(monomial: Value) -> tuple[Value, Value]:
    """Split a product in two. A factor that has only two values comes first, by itself."""
    factors = powers(monomial)
    base, exponent = next(iter(factors.items()))
    labels = (factor for factor in factors if getattr(factor, "values", None))
    first = next(labels, base if len(factors) == 1 else base**exponent)
    return first, monomial / first


def make(context: z3.Context, operation: Any, *parts: Any) -> Any:
    """Build a term by z3's C interface. Its Python operators are far slower."""
    arguments = [part.ast for part in parts]
    if operation in (AND, OR, PLUS, TIMES, RELATIONS["≠"]):  # these take an array
        arguments = [len(parts), (z3.Ast * len(parts))(*arguments)]
    kind = z3.ArithRef if operation in (PLUS, TIMES, z3.Z3_mk_ite) else z3.BoolRef
    return kind(operation(context.ref(), *arguments), context)


@contextmanager
def repeatable() -> Iterator[None]:
    """z3 reuses the numbers of freed terms, and its choices follow them, so free none by chance.

    Put it on a function that makes a context of its own, or earlier questions would steer this one,
    and that keeps nothing of z3's. A context takes 15 MB, and longer to make than most answers.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def verdict(solver: z3.Solver, effort: int, *assumed: Any) -> Any:
    solver.set("rlimit", effort)
    solver.set("timeout", PATIENCE * 1000)
    start, answer = time.monotonic(), solver.check(*assumed)
    if answer == z3.unknown and time.monotonic() - start >= PATIENCE:
        # To go on would let the speed of the machine choose between a tick and a cross.
        raise Refused(f"z3 gave no answer in {PATIENCE} s; take smaller steps, or give only=")
    return answer


class Arithmetic:
    def __init__(self, context: z3.Context) -> None:
        self.context = context
        self.solver = z3.SimpleSolver(ctx=self.context)
        self.make = partial(make, self.context)
        self.monomials: dict[Value, Any] = {}
        self.factors: list[Value] = []
        self._polynomials: dict[Value, Any] = {}
        self._comparisons: dict[tuple[Value, str, Any], Any] = {}
        self._products: dict[tuple[Value, Value], None] = {}

    def polynomial(self, value: Value) -> Any:
        return self._expanded(multiply_out(value))

    def _expanded(self, value: Value) -> Any:
        if value in self._polynomials:
            return self._polynomials[value]
        if value.is_Rational:
            term = z3.RealVal(f"{value.p}/{value.q}", self.context)
        elif value.is_Add:
            term = self.make(PLUS, *map(self._expanded, value.args))
        else:
            coefficient, monomial = value.as_coeff_Mul(rational=True)
            term = self.make(TIMES, self._expanded(coefficient), self.monomial(monomial))
        return self._polynomials.setdefault(value, term)

    def monomial(self, value: Value) -> Any:
        if value in self.monomials:
            return self.monomials[value]
        variable = self.monomials[value] = z3.Real(f"m{len(self.monomials)}", self.context)
        if powers(value) == {value: 1}:
            self.factors.append(value)
            self._declare(value)
            return variable
        first, rest = _halves(value)
        if values := getattr(first, "values", None):  # so the product is linear in each case
            cases = [self.polynomial(label * rest) for label in values]
            is_first = self._compared(first, "=", values[0])
            self.add(self.make(EQUAL, variable, self.make(z3.Z3_mk_ite, is_first, *cases)))
        else:
            self.product(first, rest)
        return variable

    def _declare(self, factor: Value) -> None:
        if factor.is_number:
            near = sympy.Rational(factor.evalf(30, strict=True))
            self.add(self._compared(factor, "≥", near - abs(near) / 10**20))
            self.add(self._compared(factor, "≤", near + abs(near) / 10**20))
        elif values := getattr(factor, "values", None):
            self.add(self.make(OR, *(self._compared(factor, "=", value) for value in values)))
        elif sign := declared_sign(factor):
            self.add(self.has_sign(factor, SIGNS[sign]))

    def _compared(self, value: Value, sign: str, number: Any = 0) -> Any:
        if (question := (value, sign, number)) not in self._comparisons:
            sides = self.polynomial(value), self.polynomial(sympy.Rational(number))
            self._comparisons[question] = self.make(RELATIONS[sign], *sides)
        return self._comparisons[question]

    def has_sign(self, value: Value, sign: str) -> Any:
        if sign not in "<>≠" or not multiply_out(value).is_integer:
            return self._compared(value, sign)
        above, below = self._compared(value, "≥", 1), self._compared(value, "≤", -1)
        return {">": above, "<": below, "≠": self.make(OR, above, below)}[sign]

    def product(self, first: Value, second: Value) -> None:
        """Add that the sign of a product is the product of the signs."""
        if (first, second) in self._products:
            return
        self._products[first, second] = None
        zero, above, below = ([self._compared(v, s) for v in (first, second)] for s in "=><")
        alike = self.make(AND, *above), self.make(AND, *below)
        for sign, cases in (("=", zero), (">", alike)):
            whole = self._compared(multiplied(first, second), sign)
            self.add(self.make(EQUAL, whole, self.make(OR, *cases)))

    def add(self, fact: Any) -> None:
        z3.Z3_solver_assert(self.context.ref(), self.solver.solver, fact.ast)

    def is_impossible(self, extra: Any, effort: int = 0) -> bool:
        """Say whether `extra` contradicts what is known. With `effort`, products are multiplied."""
        found = verdict(self.solver, LINEAR_EFFORT, extra)
        if found == z3.unsat or not effort:
            return bool(found == z3.unsat)
        products = [
            self._is_product(variable, [self.monomials[f] for f in parts for _ in range(parts[f])])
            for value, variable in self.monomials.items()
            if sum((parts := powers(value)).values()) > 1
        ]
        pairs = [
            self._is_product(self.polynomial(multiplied(*pair)), map(self.polynomial, pair))
            for pair in self._products
        ]
        incomplete = z3.SimpleSolver(ctx=self.context), pairs
        complete = z3.Tactic("qfnra-nlsat", self.context).solver(), list[Any]()
        for solver, hints in (incomplete, complete):
            solver.add(*self.solver.assertions(), *products, *hints, extra)
            if (found := verdict(solver, effort)) != z3.unknown:
                break
        return bool(found == z3.unsat)

    def _is_product(self, whole: Any, factors: Iterable[Any]) -> Any:
        return self.make(EQUAL, whole, self.make(TIMES, *factors))
