"""The core's two answers: which goals of a claim are proved, and a theorem as a result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from svmlib.verify.core.conditions import conditions, spans_a_range
from svmlib.verify.core.deciding import Attempt, Search, Values
from svmlib.verify.core.proofs import Effort, Knowledge, Line, follow, show_that
from svmlib.verify.core.setting import Setting, require_unshadowed
from svmlib.verify.core.spaces import finite_in_proof, require_no_coordinates, with_coordinates
from svmlib.verify.language.errors import NoClosedForm, Refused
from svmlib.verify.language.logic import all_of, for_all, implies, values_in
from svmlib.verify.language.results import Result
from svmlib.verify.language.steps import Step, nested
from svmlib.verify.language.terms import Statement
from svmlib.verify.language.trees import CALCULUS, has_op, lengths


@dataclass(frozen=True)
class Verdict:
    """Which goals hold in the `setting`, which is the stated one with the `provisos`."""

    provisos: tuple[Statement, ...]  # what else must hold for every formula to have a value
    setting: Setting
    attempts: tuple[Attempt, ...]
    is_proved: tuple[bool, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Proved(Result):
    """A result, with the hypotheses, conclusions and lines from which it was made."""

    given: tuple[Statement, ...]
    conclusions: tuple[Statement, ...]
    lines: tuple[Line, ...]
    effort: Effort


def judge(
    goals: Sequence[Statement],
    stated: Setting,
    search: Search,
    named: Sequence[Values],
    is_hopeless: Callable[[Sequence[Statement], Setting], bool],
) -> Verdict:
    """Try to prove each goal. No search is spent on what `is_hopeless`."""
    require_no_coordinates(with_coordinates(*goals, *stated.hypotheses, *values_in(named)))
    require_unshadowed(stated.hypotheses, [*goals, *stated.hypotheses])
    provisos: list[Statement] = []
    for needed in conditions(*stated.hypotheses, *goals):
        so_far, attempt = Setting((*stated.hypotheses, *provisos), stated.cases), Attempt(search)
        if attempt.by_algebra(needed, so_far):
            continue
        if not is_hopeless([needed], so_far) and attempt.by_rules(needed, so_far):
            continue
        if spans_a_range(needed):
            raise Refused(
                "a series or an integral needs a value throughout its range, and it was not "
                f"shown that, {needed}; split it, or add hypotheses"
            )
        provisos.append(needed)
    setting = stated.also(*provisos)
    most_stages = 0 if is_hopeless(goals, setting) else None
    attempts = [Attempt(search, named, most_stages) for _ in goals]
    is_proved = tuple(_holds(goal, a, setting) for goal, a in zip(goals, attempts, strict=True))
    return Verdict(tuple(provisos), setting, tuple(attempts), is_proved)


def _holds(goal: Statement, attempt: Attempt, setting: Setting) -> bool:
    if setting.tol is None:
        is_proved = attempt.proves(goal, setting, is_defined=True)
    else:
        # It is left to arithmetic. But quadrature and extrapolation can be confidently wrong.
        has_calculus = has_op(CALCULUS, goal, *setting.hypotheses)
        is_proved = not has_calculus or attempt.by_algebra(goal, setting)
    for obstacle in attempt.obstacles.values():
        if isinstance(obstacle, NoClosedForm):
            raise Refused(str(obstacle))
    return is_proved


def prove(
    hypotheses: Sequence[Statement],
    goals: Sequence[Statement],
    proof: Sequence[Step],
    effort: Effort,
    label: str = "",
    title: str = "",
) -> Proved:
    """Follow a proof, and show that every formula of the statement has a value."""
    steps = nested(proof)
    cited = [result for step in steps for result in step.using]
    cites = dict.fromkeys(name for r in cited for name in (r.label, *r.cites) if name)
    if label in cites:
        raise Refused(f"the proof of {label} rests on {label} itself")
    spaces = _require_general(hypotheses, goals, steps)
    knowledge, lines = follow(proof, Knowledge(effort).supposing(hypotheses), goals)
    for needed in conditions(*hypotheses, *goals):
        show_that(needed, knowledge, Step("defined", ""), "that its formulas have values")

    whole = implies(all_of(*hypotheses), all_of(*goals)) if hypotheses else all_of(*goals)
    general = for_all([unknown for unknown in whole.free.values() if unknown.is_unknown], whole)
    general = Statement("every", general.args, spaces) if general is not whole else whole
    assumed = [step.reason for step in steps if step.kind == "assume"]
    assumptions = dict.fromkeys([*assumed, *(a for result in cited for a in result.assumptions)])
    result = label, title, general, tuple(assumptions), tuple(cites)
    return Proved(*result, tuple(hypotheses), tuple(goals), lines, effort)


def _require_general(
    hypotheses: Sequence[Statement], goals: Sequence[Statement], steps: Sequence[Step]
) -> frozenset[Any]:
    """Refuse what holds at some sizes only. Return the sizes that may as well be infinite."""
    statements = [*hypotheses, *goals]
    everything = [*statements, *(part for step in steps for part in step.formulas)]
    for node in (part for each in everything for part in each.walk()):
        for first, second in node.ties:
            if first != second:
                raise Refused(f"the sizes {first} and {second} would have to be equal, in {node}")
        if node.op == "apply" and node.data.is_python:
            raise Refused(f"a theorem cannot rest on the Python function in {node}: use define()")
    supposed = [s for step in steps if step.kind in ("suppose", "obtain") for s in step.statements]
    require_unshadowed([*hypotheses, *supposed], everything)
    finite = finite_in_proof(statements, steps)
    require_no_coordinates(finite)
    return frozenset(size for size in lengths(*statements) if size.is_Symbol and size not in finite)
