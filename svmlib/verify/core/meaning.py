"""What a term means, entry by entry. Each route fills in the rest."""

from abc import abstractmethod
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import sympy

from svmlib.verify.core.binders import IsPositive, IsZero
from svmlib.verify.core.formulas import All, Formula, Sign, formula
from svmlib.verify.core.python_functions import run_python
from svmlib.verify.core.scopes import Lookup, Position, Scope, Scoped, Value, fixed, offset
from svmlib.verify.core.sums import Delta, added, expand, multiplied
from svmlib.verify.language.errors import OutOfReach, Refused, UndefinedError
from svmlib.verify.language.terms import Term
from svmlib.verify.language.trees import is_squared_norm
from svmlib.verify.language.unknowns import Index, Routine, Variable

Curve = Callable[[Value], Value]
COSTLY = ("definition", "sum", "matmul", "dot", "inner")
# Of unknown size, an inverse is an arbitrary function. "Invertible" says all that is known.
INVERSE = Routine("inverse()", None, is_builtin=True)


class Route(Scoped):
    """Evaluates terms."""

    def __init__(self, sizes: dict[sympy.Symbol, Value], has_floats: bool = False) -> None:
        self.sizes, self.has_floats = sizes, has_floats
        self._known: dict[Any, tuple[Term, Value]] = {}

    @abstractmethod
    def index(self, index: Index, size: Value) -> Value: ...

    @abstractmethod
    def unknown(self, of: Variable | Routine, at: Position) -> Value: ...

    @abstractmethod
    def slope_at_zero(self, curve: Curve) -> Value: ...

    @abstractmethod
    def accumulate(self, op: str, body: Curve, low: Value, high: Value) -> Value: ...

    def unlisted(self, op: str, body: Callable[..., Any], *limits: Value) -> Value:
        """Evaluate a sum, product, maximum or vector whose length is not a number."""
        raise OutOfReach(f"this cannot be checked for every {limits[0]}; list some with sizes=")

    def settled(self, value: Value) -> Value:
        """Prepare a value whose exact sign matters to what is done with it next."""
        return value

    def times(self, *factors: Value) -> Value:
        return multiplied(*factors)

    def power(self, base: Value, exponent: Value) -> Value:
        if exponent.is_Rational and exponent.q > 10**6:  # it was a float, and no root is meant
            exponent = sympy.Float(exponent, 50)
        return self.settled(base) ** exponent

    def call(self, routine: Routine, arguments: tuple[Any, ...]) -> Any:
        assert routine.compute
        if routine.is_builtin:
            return _computed(routine.compute, arguments)
        return run_python(routine, arguments, self.has_floats)

    def delta(self, i: Value, j: Value, size: Value) -> Value:
        return Delta(i, j, size)

    def invert(self, rows: Any) -> Any:
        return _computed(_inverse, (rows,))

    def sum(self, body: Curve, size: Value) -> Value:
        if size.is_Integer:
            return added(*map(body, self.count(size)))
        return self.unlisted("sum", body, size)

    def value(self, term: Term, scope: Scope, at: Position = ()) -> Value:
        """Return the entry of `term` at a position."""
        if term.op not in COSTLY or not self.may_remember():
            return self._evaluate(term, scope, at)
        question = id(term), at, *map(scope.get, term.free)
        if question not in self._known:
            self._known[question] = term, self._evaluate(term, scope, at)  # it keeps its id
        return self._known[question][1]

    def may_remember(self) -> bool:
        return True

    def _evaluate(self, term: Term, scope: Scope, at: Position) -> Value:
        def of(part: Term, *where: Value) -> Value:
            return self.value(part, scope, where if part.shape else ())

        args = term.args
        match term.op:
            case "constant" if term.data.is_Atom and not term.data.is_Float:
                return self.size(term.data, scope)
            case "constant":
                exact = {f: sympy.Rational(f) for f in term.data.atoms(sympy.Float)}
                return self.size(term.data.xreplace(exact), scope)
            case "index" | "variable" if term.data in scope:
                return scope[term.data](at)
            case "index":
                return self.index(term.data, self.size(term.data.size, scope))
            case "variable":
                return self.unknown(term.data, at)
            case "identity":
                return self.delta(at[0], at[1], self.size(term.shape[0], scope))
            case "stack":
                return of(args[offset(at[0])], *at[1:])
            case "entry":
                return of(args[0], *self.subscripts(term, scope), *at)
            case "transpose":
                return of(args[0], *at[::-1])
            case "neg":
                return multiplied(sympy.S.NegativeOne, of(args[0], *at))
            case "add":
                return added(*(of(addend, *at) for addend in args))
            case "mul":
                return self.times(*(of(factor, *at) for factor in args))
            case "div":
                return self.times(of(args[0], *at), self.power(of(args[1]), -sympy.S.One))
            case "pow" if is_squared_norm(term):
                return self.power(self._contract(args[0], scope, ()), args[1].data / 2)
            case "pow":
                return self.power(of(args[0]), of(args[1]))
            case "outer":
                return self.times(of(args[0], at[0]), of(args[1], at[1]))
            case "matmul" | "dot" | "inner":
                return self._contract(term, scope, at)
            case "norm":
                return self.power(self._contract(term, scope, at), sympy.S.Half)
            case "definition":
                return of(args[0], *at)
            case "family":
                bound = scope | {i.data: fixed(k) for i, k in zip(args[1:], at, strict=False)}
                return self.value(args[0], bound, at[len(args) - 1 :])
            case "call":
                return self.value(args[0], self.passing(term, scope), at)
            case "sum":
                return self._nested_sum(args[0], args[1:], scope, at)
            case "product" | "largest":
                return self._over_index(term, scope)
            case "series" | "integral":
                body, over, low, high = args

                def curve(t: Value) -> Value:
                    return self.value(body, scope | {over.data: fixed(t)})

                return self.accumulate(term.op, curve, of(low), of(high))
            case "derivative":
                return self._derivative(args[0], args[1], scope, at)
            case "inverse":
                if not self.size(term.shape[0], scope).is_Integer:
                    return self.unknown(INVERSE, (self._argument(args[0], scope), *at))
                matrix = self.invert(self._entries(args[0], scope))
                return matrix[offset(at[0]), offset(at[1])]
            case "apply":
                return self._apply(term, scope, at)
            case "indicator":
                return self.truth(formula(self, args[0], scope))
            case "piecewise":
                test = self.truth(formula(self, args[1], scope))
                branches = [(test, args[0]), (1 - test, args[2])]
                return sympy.Add(*(share * of(value) for share, value in branches if share != 0))
        raise AssertionError(f"unknown operation {term.op}")

    def truth(self, test: Formula) -> Value:
        """Return 1 where a formula with no quantifier holds, and 0 elsewhere."""
        if isinstance(test, Sign):
            value = expand(self.settled(test.value))
            facing = -value if test.sign in "<≥" else value
            strict = IsZero(value) if test.sign in "=≠" else IsPositive(facing)
            return strict if test.sign in "=<>" else 1 - strict
        parts = [self.truth(part) for part in test.parts]  # type: ignore[union-attr]
        return (
            sympy.Mul(*parts) if isinstance(test, All) else 1 - sympy.Mul(*(1 - p for p in parts))
        )

    def subscripts(self, entry: Term, scope: Scope) -> Position:
        subscripts = tuple(self.value(s, scope) for s in entry.args[1:])
        for written, k, size in zip(entry.args[1:], subscripts, entry.args[0].shape, strict=False):
            if written.op != "index" and size is not sympy.oo:
                self.require_inside(k, self.size(size, scope))
        return subscripts

    def require_inside(self, subscript: Value, size: Value) -> None:
        if subscript.is_nonpositive or (subscript - size).is_positive:
            raise UndefinedError("a subscript is out of range")

    def _contract(self, term: Term, scope: Scope, at: Position) -> Value:
        left, right = term.args
        row, column = at[: len(left.shape) - 1], at[len(left.shape) - 1 :]

        def entry(k: Value) -> Value:
            first = self.value(left, scope, (*row, k))
            is_square = left is right and row == column == ()
            return self.times(first, first if is_square else self.value(right, scope, (k, *column)))

        return self.sum(entry, self.size(right.shape[0], scope))

    def _nested_sum(self, body: Term, over: tuple[Term, ...], scope: Scope, at: Position) -> Value:
        if not over:
            return self.value(body, scope, at)
        index, size = over[0], self.size(over[0].data.size, scope)

        def rest(bound: Lookup) -> Value:
            return self._nested_sum(body, over[1:], scope | {index.data: bound}, at)

        if not index.shape:
            return self.sum(lambda k: rest(fixed(k)), size)
        if self.is_listed(index, scope):
            return sympy.Add(*(rest(inner[index.data]) for inner in self.scopes(index, scope)))
        return self.unlisted("exponents", rest, size, self.size(index.data.degree, scope))

    def _over_index(self, term: Term, scope: Scope) -> Value:
        index = term.args[-1]
        size = self.size(index.data.size, scope)

        def body(k: Value) -> Value:
            return self.value(term.args[0], scope | {index.data: fixed(k)})

        if term.op == "product":
            if size.is_Integer:
                return self.times(*map(body, self.count(size)))
            return self.unlisted("product", body, size)

        def candidate(k: Value) -> tuple[Value, Value]:
            test = self.truth(formula(self, term.args[1], scope | {index.data: fixed(k)}))
            return term.data * body(k) if test != 0 else test, test

        if not size.is_Integer:
            return term.data * self.unlisted("largest", candidate, size)
        best = is_found = sympy.S.Zero
        for value, test in map(candidate, self.count(size)):
            is_better = IsPositive(expand(self.settled(value - best)))
            takes_over = test * (1 - is_found * (1 - is_better))
            best, is_found = best + takes_over * (value - best), is_found + test * (1 - is_found)
        return term.data * best

    def _derivative(self, body: Term, by: Term, scope: Scope, at: Position) -> Value:
        # Nudge one entry by t and differentiate in the plain scalar t. This avoids sympy's matrix
        # and indexed derivatives, several of which are silently wrong.
        while by.op == "entry":
            by, at = by.args[0], self.subscripts(by, scope) + at
        before, shape = self.lookup(by, scope), [self.size(n, scope) for n in by.shape]

        def nudged(t: Value) -> Value:
            def entry(where: Position) -> Value:
                return before(where) + t * sympy.Mul(*map(self.delta, where, at, shape))

            return self.value(body, scope | {by.data: entry})

        return self.slope_at_zero(nudged)

    def _entries(self, term: Term, scope: Scope, at: Position = ()) -> Any:
        if len(at) == len(term.shape):
            return self.settled(self.value(term, scope, at))
        positions = self.count(self.size(term.shape[len(at)], scope))
        return tuple(self._entries(term, scope, (*at, k)) for k in positions)

    def _argument(self, term: Term, scope: Scope, at: Position = ()) -> Any:
        if len(at) == len(term.shape) or (size := self.size(term.shape[len(at)], scope)).is_Integer:
            return self._entries(term, scope, at)
        return self.unlisted("vector", lambda k: self._argument(term, scope, (*at, k)), size)

    def _apply(self, term: Term, scope: Scope, at: Position) -> Value:
        if term.data.compute is None:
            return self.unknown(term.data, (*(self._argument(a, scope) for a in term.args), *at))
        result = self.call(term.data, tuple(self._entries(arg, scope) for arg in term.args))
        length = len(result) if isinstance(result, sympy.Tuple) else None
        if length != (self.size(term.shape[0], scope) if term.shape else None):
            raise Refused(f"{term} has {length or 'no'} entries; give function() that as its size=")
        return result[offset(at[0])] if term.shape else result


@lru_cache(maxsize=2**12)
def _computed(compute: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    return compute(*arguments)


def _inverse(rows: Any) -> sympy.Matrix:
    matrix = sympy.Matrix(rows)
    determinant = matrix.det()
    if determinant == 0:
        raise UndefinedError("the matrix is singular")
    return matrix.adjugate() / determinant
