"""What a statement means: signs of values, joined by "and", "or" and "for every"."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import sympy

from svmlib.verify.core.scopes import Scope, Scoped, Value
from svmlib.verify.core.sums import added, multiplied
from svmlib.verify.language.functions import det
from svmlib.verify.language.logic import all_of
from svmlib.verify.language.notation import identity, inverse
from svmlib.verify.language.terms import Statement, Term, axes

OPPOSITE = {"=": "≠", "≠": "=", "≤": ">", ">": "≤", "≥": "<", "<": "≥"}


@dataclass(frozen=True, eq=False)
class Sign:
    """A value, computed when it is first needed, compared with zero."""

    compute: Callable[[], Value]
    sign: str
    memory: list[Value] = field(default_factory=list)

    @property
    def value(self) -> Value:
        if not self.memory:
            self.memory.append(self.compute())
        return self.memory[0]


@dataclass(frozen=True)
class All:
    parts: tuple[Formula, ...]


@dataclass(frozen=True)
class Either:
    parts: tuple[Formula, ...]


@dataclass(frozen=True, eq=False)
class Every:
    """`body` holds in each scope that gives `variables` values; or, if `is_denied`, it does not."""

    variables: tuple[Term, ...]
    scope: Scope
    body: Callable[[Scope], Formula]
    is_denied: bool = False
    spaces: frozenset[Any] = frozenset()  # sizes that may also be infinite


Formula = Sign | All | Either | Every
NOTHING = All(())


def has_sign(value: Value, sign: str) -> Sign:
    return Sign(lambda: value, sign)


def denied(formula: Formula) -> Formula:
    match formula:
        case Sign():
            return replace(formula, sign=OPPOSITE[formula.sign])
        case All():
            return Either(tuple(map(denied, formula.parts)))
        case Either():
            return All(tuple(map(denied, formula.parts)))
    return replace(formula, is_denied=not formula.is_denied)


def entails(premise: Formula, consequence: Formula) -> Formula:
    return Either((denied(premise), consequence))


def formula(route: Scoped, statement: Statement, scope: Scope) -> Formula:
    """Interpret a statement. Indices of a known size are written out."""

    def of(part: Statement) -> Formula:
        return formula(route, part, scope)

    args = statement.args
    match statement.op:
        case "relation":
            return _relation(route, statement, scope)
        case "invertible" if route.size(args[0].shape[0], scope).is_Integer:
            return of(det(args[0]) != 0)
        case "invertible":
            matrix, unit = args[0], identity(args[0].shape[0])
            return of(all_of(matrix @ inverse(matrix) == unit, inverse(matrix) @ matrix == unit))
        case "all":
            return All(tuple(map(of, args)))
        case "any":
            return Either(tuple(map(of, args)))
        case "not":
            return denied(of(args[0]))
        case "implies":
            return entails(*map(of, args))
        case "iff":
            parts = list(map(of, args))
            return All(tuple(entails(*pair) for pair in pairwise([*parts, parts[0]])))
        case "definition" | "labelled":
            return of(args[0])
        case "call":
            return formula(route, args[0], route.passing(statement, scope))
        case "every":
            every = _every(route, args[1:], scope, lambda inner: formula(route, args[0], inner))
            return replace(every, spaces=statement.data) if statement.data else every  # type: ignore[call-arg]
        case "some":
            return denied(
                _every(route, args[1:], scope, lambda s: denied(formula(route, args[0], s)))
            )
    raise AssertionError(f"unknown statement {statement.op}")


def _relation(route: Scoped, relation: Statement, scope: Scope) -> Formula:
    left, right = (route.lookup(side, scope) for side in relation.args)
    over, sign = axes(relation), "=" if relation.data == "≠" else relation.data

    def at_entry(inner: Scope) -> Formula:
        at = tuple(inner[index.data](()) for index in over)
        return Sign(lambda: added(left(at), multiplied(sympy.S.NegativeOne, right(at))), sign)

    # Two arrays differ if some entry does; every other sign holds entry by entry.
    each = _every(route, tuple(over), scope, at_entry)
    return denied(each) if relation.data == "≠" else each


def _every(
    route: Scoped, variables: tuple[Term, ...], scope: Scope, body: Callable[[Scope], Formula]
) -> Formula:
    """Bind scalars and arrays together, and then the indices one by one."""
    if not variables:
        return body(scope)
    first = tuple(v for v in variables if v.op != "index") or variables[:1]
    rest = tuple(v for v in variables if not any(v is bound for bound in first))

    def inner(bound: Scope) -> Formula:
        return _every(route, rest, bound, body)

    if first[0].op == "index" and route.is_listed(first[0], scope):
        return All(tuple(map(inner, route.scopes(first[0], scope))))
    return Every(first, scope, inner)
