"""Hypotheses, sorted into those that set an unknown and those that only constrain it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Any, Protocol

import sympy

from svmlib.verify.core.conditions import domain
from svmlib.verify.core.meaning import Route
from svmlib.verify.core.scopes import Lookup, Position, Scope, Value, fixed
from svmlib.verify.language.errors import Refused
from svmlib.verify.language.terms import Node, Statement, Term, as_term, free_in
from svmlib.verify.language.trees import CALCULUS, is_whole

Case = dict[sympy.Symbol, Value]


class Instance(Protocol):
    """A data set or a solution: a name, and values for the unknowns of the same names."""

    @property
    def name(self) -> str: ...

    @property
    def values(self) -> Mapping[str, Any]: ...


def equations_of(instance: Instance, *about: Node) -> list[Statement]:
    """Return an equation for each unknown that an instance sets."""
    found, values = list[Statement](), instance.values
    for unknown in free_in(*about).values():
        if (
            unknown.op in ("variable", "constant")
            and (name := unknown.data.name.lstrip("\\")) in values
        ):
            value = as_term(values[name])
            if len(value.shape) == len(unknown.shape):
                found.append(unknown == value)
    return found


def conjuncts(*statements: Statement) -> Iterator[Statement]:
    for part in statements:
        if part.op in ("all", "labelled", "definition"):
            yield from conjuncts(*(part.args if part.op == "all" else part.args[:1]))
        else:
            yield part


@dataclass(frozen=True)
class Assignment:
    """``unknown[subscripts] = formula``, for every value of the subscripts."""

    unknown: Term
    subscripts: tuple[Term, ...]
    formula: Term
    hypothesis: Statement

    def lookup(self, route: Route, scope: Scope) -> Lookup:
        def entry(at: Position) -> Value:
            bound = {index.data: fixed(k) for index, k in zip(self.subscripts, at, strict=False)}
            return route.lookup(self.formula, scope | bound)(at[len(self.subscripts) :])

        return entry


def _assignment(hypothesis: Statement) -> Assignment | None:
    equation, *over = hypothesis.args if hypothesis.op == "every" else (hypothesis,)
    if equation.op != "relation" or equation.data != "=":
        return None
    left, right = equation.args
    unknown, *subscripts = left.args if left.op == "entry" else (left,)
    if not unknown.is_unknown or unknown.op == "index" or len(right.shape) > len(left.shape):
        return None
    is_general = len(subscripts) == len(over) and all(s.op == "index" for s in subscripts)
    if not is_general or {s.data for s in subscripts} != {index.data for index in over}:
        return None
    if unknown.shape == (sympy.oo,) or (is_whole(unknown) and not is_whole(right)):
        return None
    return Assignment(unknown, tuple(subscripts), right, hypothesis)


@dataclass(frozen=True)
class Setting:
    """Closed hypotheses, the sizes to check at, and the tolerance of a numerical check."""

    hypotheses: tuple[Statement, ...] = ()
    cases: tuple[Case, ...] = field(default_factory=lambda: ({},))
    tol: float | None = None

    @cached_property
    def _sorted(self) -> tuple[dict[Any, Assignment], list[Statement]]:
        assignments: dict[Any, Assignment] = {}
        constraints = []

        def depends(term: Term, key: Any) -> bool:
            inside = [assignments[other].formula for other in term.free if other in assignments]
            return key in term.free or any(depends(formula, key) for formula in inside)

        for hypothesis in conjuncts(*self.hypotheses):
            new = _assignment(hypothesis)
            key = new and new.unknown.data
            is_fixed = key in assignments or key in self.cases[0]
            if new and not is_fixed and not depends(new.formula, key):
                assignments[key] = new
                constraints += domain(new.unknown)
            else:
                constraints.append(hypothesis)
        return assignments, constraints

    @property
    def assignments(self) -> dict[Any, Assignment]:
        return self._sorted[0]

    @property
    def constraints(self) -> list[Statement]:
        """What the hypotheses still say, once the assignments have been carried out."""
        return self._sorted[1]

    def also(self, *hypotheses: Statement) -> "Setting":
        return Setting((*self.hypotheses, *hypotheses), self.cases, self.tol)

    def behind(self, node: Node) -> Iterator[Statement]:
        """Yield the assignments that the value of a node rests on, the deepest first."""
        for assignment in (self.assignments[key] for key in node.free if key in self.assignments):
            yield from (*self.behind(assignment.formula), assignment.hypothesis)

    def scope(self, route: Route) -> Scope:
        scope: Scope = {}
        scope.update({key: a.lookup(route, scope) for key, a in self.assignments.items()})
        return scope

    def unknowns(self, *about: Node) -> dict[Any, Term]:
        """Return the unknowns that neither a hypothesis nor a listed size has fixed."""
        found = free_in(*about, *self.hypotheses)
        known = self.assignments.keys() | self.cases[0].keys()
        return {key: unknown for key, unknown in found.items() if key not in known}


def size_cases(
    hypotheses: Sequence[Statement], about: Sequence[Node], sizes: Mapping[Term, Sequence[int]]
) -> tuple[Case, ...]:
    """List the sizes to check at: those asked for, and those that hypotheses and data fix."""
    nodes = [part for node in (*about, *hypotheses) for part in node.walk()]
    ties = list(dict.fromkeys((a, b) for node in nodes for a, b in node.ties if a != b))
    stated = [a for a in map(_assignment, conjuncts(*hypotheses)) if a and is_whole(a.unknown)]
    known = {
        a.unknown.data: a.formula.data for a in stated if isinstance(a.formula.data, sympy.Integer)
    }
    if not all(size.op == "constant" and size.is_unknown and is_whole(size) for size in sizes):
        raise Refused("the keys of sizes= are whole-number unknowns, such as sizes() makes")
    cases = []
    for listed in product(*sizes.values()):
        case = known | {size.data: sympy.sympify(n) for size, n in zip(sizes, listed, strict=True)}
        for a, b in [*ties, *(pair[::-1] for pair in ties)]:
            if a.is_Symbol and b.is_Integer:
                case.setdefault(a, b)
        for a, b in ties:
            if a.xreplace(case) != b.xreplace(case):
                raise Refused(f"the sizes {a} and {b} would have to be equal")
        for size, n in case.items():
            broken = sympy.failing_assumptions(n, **size.assumptions0).keys()
            if not n.is_Integer or broken & {"positive", "negative", "zero"}:
                raise Refused(f"{size} cannot be {n}, given how it was declared")
        cases.append(case)
    if not cases:
        raise Refused("sizes= lists no size to check at")
    return tuple(cases)


def require_unshadowed(hypotheses: Sequence[Statement], about: Sequence[Node]) -> None:
    """Refuse b = t² beside ∫ b dt. The binder has a t of its own, though it does not look so."""
    solved = [pair for hypothesis in hypotheses for pair in _solved(hypothesis)]
    for node in (part for each in about for part in each.walk()):
        if node.op == "implies":
            require_unshadowed([*hypotheses, node.args[0]], node.args[1:])
        if node.op not in CALCULUS:
            continue
        variable = _base(node.args[1])
        reached = [variable.data]
        for key in reached:  # it grows
            for unknown, keys in solved:
                is_new = key in keys and unknown.data not in reached
                if is_new and unknown.data in node.args[0].free:
                    raise Refused(
                        f"a hypothesis makes {unknown} depend on {variable}, but in {node} it "
                        f"is a constant: write its formula there, or define() it with of="
                    )
                reached += [unknown.data] * is_new


def _solved(statement: Statement) -> Iterator[tuple[Term, set[Any]]]:
    """Yield each unknown that is one side of an equation, with the unknowns of the other side."""
    args = statement.args
    if statement.op == "relation" and statement.data == "=":
        sides = ((_base(side), set(other.free)) for side, other in (args, args[::-1]))
        yield from (pair for pair in sides if pair[0].is_unknown)
    elif statement.op == "call":
        passed = {slot.data: value for slot, value in zip(args[0].args[1:], args[1:], strict=True)}
        for unknown, keys in _solved(args[0]):
            brought = free_in(*(value for key, value in passed.items() if key in keys))
            if (found := _base(passed.get(unknown.data, unknown))).is_unknown:
                yield found, keys - passed.keys() | brought.keys()
    elif statement.op in ("all", "any", "labelled", "definition", "every"):
        for unknown, keys in (p for a in args if isinstance(a, Statement) for p in _solved(a)):
            if unknown.data in statement.free:
                yield unknown, keys & statement.free.keys()


def _base(term: Term) -> Term:
    return _base(term.args[0]) if term.op in ("entry", "definition") else term
