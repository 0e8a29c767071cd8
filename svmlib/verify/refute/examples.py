"""The second route: write the sums out at small sizes, and look for values that meet statements.

It uses no rule of the prover and no normal form for sums. It finds the example that shows that
hypotheses can be met, and the counterexample that shows that a claim is false.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import wraps
from itertools import product
from typing import Any, TypeVar

import sympy
import z3

from svmlib.verify.core.arithmetic import repeatable
from svmlib.verify.core.formulas import formula
from svmlib.verify.core.meaning import Route
from svmlib.verify.core.scopes import Scope, Value
from svmlib.verify.core.setting import Case, Setting
from svmlib.verify.language.errors import OutOfReach, UndefinedError
from svmlib.verify.language.logic import negation
from svmlib.verify.language.terms import Statement, Term, as_term
from svmlib.verify.language.trees import CALCULUS, has_op, has_python, is_whole, size_symbols
from svmlib.verify.refute.sampling import Sample
from svmlib.verify.refute.solving import Question

ROUNDS, SMALL_ROUNDS, ATTEMPTS = 4, 6, 24
FAR = sympy.Integer(200)
Found = TypeVar("Found")


@dataclass(frozen=True)
class Example:
    """Values of the unknowns that were left open."""

    values: tuple[tuple[Term, Term], ...]
    case: Case  # the listed sizes


def listed(route: Route, scope: Scope, unknown: Term, read: Any = lambda value: value) -> Term:
    """Return the value of a term, as a number or a list."""

    def entries(*at: Value) -> Any:
        if len(at) == len(unknown.shape):
            return read(route.value(unknown, scope, at))
        length = unknown.shape[len(at)]
        length = sympy.Integer(4) if length is sympy.oo else route.size(length, scope)
        return [entries(*at, k) for k in route.count(length)]

    return as_term(entries())


def _values(
    route: Route, scope: Scope, unknowns: dict[Any, Term], *read: Any
) -> tuple[tuple[Term, Term], ...]:
    return tuple((u, listed(route, scope, u, *read)) for u in unknowns.values() if u.op != "apply")


def _remembered(search: Callable[..., Found]) -> Callable[..., Found]:
    """The searches are seeded, so a cell that is run again need not repeat them."""
    known: dict[Any, tuple[Setting, Found]] = {}

    @wraps(search)
    def recalled(setting: Setting, statements: Sequence[Statement], how: Case | bool) -> Found:
        # The names that a Python function uses may change, but not within one claim's setting.
        owner = id(setting) if has_python(*statements, *setting.hypotheses) else None
        forms = (tuple(each.form for each in group) for group in (statements, setting.hypotheses))
        cases = tuple(tuple(case.items()) for case in setting.cases)
        question = *forms, cases, setting.tol, tuple(how.items()) if isinstance(how, dict) else how
        if (owner, question) not in known:
            known[owner, question] = setting, search(setting, statements, how)  # it keeps its id
        return known[owner, question][1]

    return recalled


@_remembered
def sampled(
    setting: Setting, claims: Sequence[Statement], case: Case
) -> tuple[bool, dict[int, Example]]:
    """Try claims at random points. Say if one met the hypotheses, and where each claim fails."""
    unknowns = setting.unknowns(*claims)
    small_rounds = 1 if has_op(CALCULUS, *claims, *setting.hypotheses) else SMALL_ROUNDS
    # Small values come first, since they make the plainest counterexample.
    plans = [(case, True, small_rounds), (case, False, ROUNDS)] if unknowns else [(case, False, 1)]
    plans += [(least | case, True, 1) for least in _least_values(unknowns) if claims]
    is_met = False
    for sizes, is_small, wanted in plans:
        for seed in range(1 if not unknowns else ATTEMPTS if sizes is case else SMALL_ROUNDS):
            route = Sample(sizes, seed, is_small, setting.tol)
            is_decided, failures = _at_point(route, setting, claims, unknowns)
            if failures:
                return True, failures
            is_met, wanted = is_met or is_decided, wanted - is_decided
            if not wanted:
                break
    return is_met, {}


def _least_values(unknowns: dict[Any, Term]) -> list[Case]:
    """Formulas go wrong where a count starts: try each whole number there, and then all of them."""
    whole = [key for key, u in unknowns.items() if u.op == "constant" and is_whole(u)]
    least = {
        k: sympy.Integer(0 if k.is_zero is None else -1 if k.is_negative else 1) for k in whole
    }
    sizes = size_symbols(*unknowns.values())
    alone = [{k: least[k]} for k in whole if k not in sizes and len(whole) > 1]
    return [*alone, least] if least else []


def glanced(setting: Setting, claim: Statement) -> Example | None:
    """Look for a counterexample at a few points only, among them the least whole numbers."""
    unknowns = setting.unknowns(claim)
    for seed, case in enumerate([{}, *_least_values(unknowns)], 2):
        if failures := _at_point(Sample(case, seed, True), setting, [claim], unknowns)[1]:
            return failures[0]
    return None


def far_counterexample(setting: Setting, claim: Statement) -> Example | None:
    """Try each real scalar far from 0. That is all that can test a bound taken on trust."""
    scalars = (key for key, u in setting.unknowns(claim).items() if u.op == "constant")
    for symbol in (symbol for symbol in scalars if not symbol.is_integer):
        for far in [FAR] * (not symbol.is_nonpositive) + [-FAR] * (not symbol.is_nonnegative):
            if failures := sampled(setting, [claim], {symbol: far})[1]:
                return failures[0]
    return None


def _at_point(
    route: Sample, setting: Setting, claims: Sequence[Statement], unknowns: dict[Any, Term]
) -> tuple[bool, dict[int, Example]]:
    """Say if one point meets the hypotheses and decides every claim, and which claims fail."""
    scope, failures = setting.scope(route), dict[int, Example]()
    try:
        needed = (formula(route, constraint, scope) for constraint in setting.constraints)
        if not route.holds_each(needed, is_exact=True):
            return False, failures
        verdicts = [route.holds(formula(route, claim, scope)) for claim in claims]
        for position in (k for k, verdict in enumerate(verdicts) if verdict is False):
            failures[position] = Example(_values(route, scope, unknowns), route.sizes)
    except UndefinedError:
        return False, failures
    return None not in verdicts, failures


@_remembered
@repeatable()
def solved(setting: Setting, wanted: Sequence[Statement], is_thorough: bool) -> Example | None:
    """Ask z3 for values that meet the hypotheses and the `wanted` statements."""
    statements, context = [*setting.constraints, *wanted], z3.Context()
    unknowns = setting.unknowns(*wanted)
    # With the data drawn at random, what is left for z3 is far simpler.
    seeds = [*range(6 if is_thorough else 2), None]
    trials = product(setting.cases, _small_sizes(unknowns, statements, is_thorough), seeds)
    for case, sizes, seed in trials:
        with suppress(OutOfReach, UndefinedError):
            question = Question(context, setting, case | sizes, wanted, seed)
            if read := question.answer(statements, is_thorough):
                return Example(_values(question, question.scope, unknowns, read), case | sizes)
    return None


def _small_sizes(
    unknowns: dict[Any, Term], statements: Sequence[Statement], is_thorough: bool
) -> Iterator[Case]:
    symbols = [key for key, u in unknowns.items() if u.op == "constant" and is_whole(u)]
    sizes = size_symbols(*statements)
    choices = []
    for symbol in symbols:
        values = map(sympy.Integer, (1, 2, 3) if symbol in sizes else (1, 2, 0, 3, -1, 12))
        facts = {fact: is_so for fact, is_so in symbol.assumptions0.items() if is_so}
        choices.append([value for value in values if sympy.check_assumptions(value, **facts)])
    places = sorted(product(*(range(len(values)) for values in choices)), key=sum)
    for place in places[: 12 if is_thorough else 6]:
        yield {s: values[k] for s, values, k in zip(symbols, choices, place, strict=True)}


def example(setting: Setting, needed: Sequence[Statement] = ()) -> bool:
    """Say whether the hypotheses, and what else is `needed`, can be met in every listed case."""
    for case in setting.cases:
        one = Setting((*setting.hypotheses, *needed), (case,), setting.tol)
        if not (sampled(one, [], case)[0] or solved(one, [], True)):
            return False
    return True


def is_confirmed(setting: Setting, claim: Statement) -> bool:
    """Say whether a claim was worked out, and found true, at some example of the hypotheses."""
    samples = [sampled(setting, [claim], case) for case in setting.cases]
    if all(is_met for is_met, _ in samples):
        return not any(failures for _, failures in samples)
    # At an example that is already known, only the claim's own variables are left to z3.
    if found := len(setting.cases) == 1 and solved(setting, [], True):
        exact = [u == value for u, value in found.values if _is_listed_exactly(u, value)]
        if example(Setting((*exact, *setting.hypotheses), (found.case,)), [claim]):
            return True
    return example(setting, [claim])


def _is_listed_exactly(unknown: Term, value: Term) -> bool:
    numbers = (part.data for part in value.walk() if part.op == "constant")
    is_open = unknown.op == "variable" or not is_whole(unknown)
    return is_open and sympy.oo not in unknown.shape and all(n.is_Rational for n in numbers)


def counterexample(setting: Setting, claim: Statement, is_thorough: bool = True) -> Example | None:
    """Look for values at which the hypotheses hold and the claim does not."""
    for case in setting.cases:
        if failures := sampled(setting, [claim], case)[1]:
            return failures[0]
    return None if setting.tol else solved(setting, [negation(claim)], is_thorough)
