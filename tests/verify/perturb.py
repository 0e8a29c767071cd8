"""Altered versions of a claim or a theorem, to show that its check is able to fail."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import sympy

from svmlib.verify.agreement import defined
from svmlib.verify.claims import Claim
from svmlib.verify.core.deciding import Attempt, pieces
from svmlib.verify.core.formulas import OPPOSITE
from svmlib.verify.core.proofs import StepFailed
from svmlib.verify.core.setting import Setting
from svmlib.verify.core.verdicts import prove
from svmlib.verify.display.wording import words
from svmlib.verify.language.errors import Refused
from svmlib.verify.language.logic import all_of, closed
from svmlib.verify.language.terms import Statement, Term, as_term, compare
from svmlib.verify.refute.examples import counterexample, sampled
from svmlib.verify.search.stages import stages
from svmlib.verify.theorems import Theorem

STRICT = {"≤": "<", "≥": ">"}
NUDGE = sympy.Rational(1, 1000)


@dataclass(frozen=True)
class Sharper:
    """A stronger statement. If it passes too, the original could be sharpened."""

    change: str
    hypotheses: tuple[Statement, ...]
    goals: tuple[Statement, ...]


def falsehoods(claim: Claim) -> Iterator[Statement]:
    """Yield false variants of each relation of a claim.

    An inequality is reversed. An equation has its value moved, and each term of its right side in
    turn negated, doubled and dropped (unless the term is zero, when none of that changes it).
    """
    for relation in (link for each in claim.relations for link in each.parts("all")):
        if relation.op != "relation":
            continue
        left, right = relation.args
        if relation.data == "=":
            yield from (
                replace(relation, args=(left, side))
                for side in _wrong(right, claim.verdict.setting)
            )
        else:
            yield (
                replace(relation, data=OPPOSITE[relation.data])
                if relation.data != "≠"
                else left == right
            )


def is_rejected(relation: Statement, setting: Setting, most_stages: int | None = None) -> bool:
    """Say whether each route, by itself, refuses a relation."""
    goal, attempt = closed(relation), Attempt(stages, most_stages=most_stages)
    if not counterexample(setting, goal):
        return False
    if setting.tol is not None:
        return True
    return not (attempt.by_algebra(goal, setting) or attempt.by_rules(goal, setting))


def _wrong(side: Term, setting: Setting) -> Iterator[Term]:
    yield _sum_of(side, side, as_term(3 * setting.tol if setting.tol else NUDGE))
    lenient = replace(setting, tol=setting.tol and 2 * setting.tol)
    addends = side.parts("add")
    for position, addend in enumerate(addends):
        if any(sampled(lenient, [closed(addend == 0)], case)[1] for case in setting.cases):
            others = addends[:position] + addends[position + 1 :]
            yield from (_sum_of(side, *others, factor * addend) for factor in (-1, 2, 0))


def _sum_of(like: Term, *addends: Term) -> Term:
    # "add" spreads a scalar over every entry; only the + operator insists on equal shapes.
    return Term("add", addends, shape=like.shape, ties=like.ties)


def sharpenings(checked: Claim | Theorem) -> Iterator[Sharper]:
    """Drop each hypothesis of a general statement, make each ≤ strict, tighten each constant."""
    if isinstance(checked, Theorem):
        given, goals = checked.given, checked.conclusions
    elif checked.unknowns:
        given, goals = tuple(map(closed, checked.given)), tuple(checked.goals)
    else:
        return
    for dropped, rest in _without_each(given):
        yield Sharper(f"without {words(dropped)}", rest, goals)
    for position, goal in enumerate(goals):
        # The equations of a claim have their `falsehoods`.
        if isinstance(checked, Theorem) or _core(goal).data != "=":
            for change, stronger in _stronger(goal):
                yield Sharper(change, given, (*goals[:position], stronger, *goals[position + 1 :]))


def _core(statement: Statement) -> Statement:
    return _core(statement.args[0]) if statement.op == "every" else statement


def _without_each(
    statements: Sequence[Statement],
) -> Iterator[tuple[Statement, tuple[Statement, ...]]]:
    for position, whole in enumerate(statements):
        parts = [whole] if _core(whole).op in ("iff", "implies") else list(pieces(whole))
        for k, dropped in enumerate(parts):
            yield (
                dropped,
                (*statements[:position], *parts[:k], *parts[k + 1 :], *statements[position + 1 :]),
            )


def _stronger(statement: Statement) -> Iterator[tuple[str, Statement]]:
    args = statement.args
    if statement.op == "relation":
        yield from ((f"{words(statement)} {how}", changed) for how, changed in _tighter(statement))
        return
    if statement.op == "implies":
        for dropped, rest in _without_each(args[:1]):
            yield (
                f"without the premise {words(dropped)}",
                replace(statement, args=(all_of(*rest), args[1])),
            )
    places = {"all": args, "any": args, "iff": args, "implies": args[1:]}.get(statement.op, ())
    is_wrapped = statement.op in ("every", "some", "labelled", "definition", "call")
    for part in args[:1] if is_wrapped else places:
        for change, stronger in _stronger(part):
            yield change, replace(statement, args=tuple(stronger if a is part else a for a in args))


def _tighter(relation: Statement) -> Iterator[tuple[str, Statement]]:
    (left, right), sign = relation.args, relation.data
    if sign in STRICT:
        yield "made strict", compare(left, STRICT[sign], right)
    if sign == "≠":
        return
    towards = -1 if sign in "≤<" else 1  # the way in which the right side must move
    yield "moved", compare(left, sign, _sum_of(right, right, as_term(towards * NUDGE)))
    for place, (side, direction) in enumerate([(left, -towards), (right, towards)]):
        addends = side.parts("add")
        for k, addend in enumerate(addends):
            inside = addend.args[0] if addend.op == "neg" else addend
            if inside.op in ("mul", "div") and any(
                f.op == "constant" and f.data.is_number for f in inside.args
            ):
                factor = 1 + direction * NUDGE * (-1 if addend.op == "neg" else 1)
                sides = [left, right]
                sides[place] = _sum_of(side, *addends[:k], factor * addend, *addends[k + 1 :])
                yield (
                    f"with the constant of ${inside}$ tightened",
                    compare(sides[0], sign, sides[1]),
                )


def survives(sharper: Sharper, checked: Claim | Theorem) -> bool:
    """Say whether a stronger statement passes as the original did: by the same steps and search."""
    goal = all_of(*sharper.goals)
    if isinstance(checked, Claim):
        hypotheses = (*checked.data, *sharper.hypotheses, *checked.verdict.provisos)
        setting = Setting(hypotheses, checked.stated.cases)
        attempt = Attempt(stages, checked.at, stages_used(checked))
        return attempt.proves(goal, setting, is_defined=True)
    if sampled(defined(sharper.hypotheses, goal), [goal], {})[1]:  # far quicker than a failed proof
        return False
    try:
        prove(
            sharper.hypotheses, sharper.goals, checked.proof, replace(checked.effort, is_limit=True)
        )
    except (StepFailed, Refused):
        return False
    return True


def stages_used(claim: Claim) -> int:
    return max(attempt.stages_used for attempt in claim.verdict.attempts)
