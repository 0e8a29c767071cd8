"""Theorems: a statement for all sizes, checked through the steps of its proof."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

from svmlib.verify.agreement import (
    defined,
    ranges_over_reals,
    require_a_second_verdict,
    require_possible_premises,
)
from svmlib.verify.core.conditions import conditions
from svmlib.verify.core.proofs import Effort, Line, StepFailed
from svmlib.verify.core.setting import Instance, Setting, equations_of, size_cases
from svmlib.verify.core.verdicts import Proved, prove
from svmlib.verify.display.cards import Card, Displayed, sentence
from svmlib.verify.display.failures import CheckFailed
from svmlib.verify.display.names import require_exact, require_legible, require_title
from svmlib.verify.display.typesetting import Layout, theorem_card
from svmlib.verify.display.wording import text, together, words
from svmlib.verify.language.errors import Refused
from svmlib.verify.language.logic import all_of, closed
from svmlib.verify.language.notation import require_bindable, several
from svmlib.verify.language.rewriting import unhidden
from svmlib.verify.language.steps import Step, nested
from svmlib.verify.language.terms import Node, Statement, Term
from svmlib.verify.refute.examples import (
    Example,
    counterexample,
    example,
    far_counterexample,
    glanced,
)
from svmlib.verify.search.stages import stages

NAMES = ("Theorem", "Lemma", "Proposition", "Corollary")


@dataclass(frozen=True, eq=False, repr=False)
class Theorem(Proved, Displayed):
    """A statement whose proof has been checked. Cite it in a later step with ``using=``."""

    proof: tuple[Step, ...]
    layout: Layout

    def card(self) -> Card:
        return theorem_card(self, self.layout)


def theorem(
    title: str,
    *conclusions: Any,
    given: Sequence[Any] = (),
    proof: Sequence[Step] = (),
    label: str = "",
    name: str = "Theorem",
    example: Instance | Sequence[Statement] = (),
    let: str = "",
    standing: Term | Sequence[Term] = (),
    where: Node | Sequence[Node] = (),
    fold_proof: bool = False,
) -> Theorem:
    """Check a theorem for all sizes, and return it ready to display with its proof.

    Parameters
    ----------
    title : str
        What the page and the ledger call it.
    *conclusions : Statement
        What holds, for all values of the unknowns that satisfy `given`.
    given : sequence of Statement
        The hypotheses. An example must be found that satisfies them.
    proof : sequence of steps
        Made by `step`, `suppose`, `obtain`, `induction` and `assume`.
    label : str
        Its anchor in the book, and its name for `recall`.
    name : {"Theorem", "Lemma", "Proposition", "Corollary"}
    example : data set, exact solution or sequence of equations
        Values for some unknowns, if the search for an example needs help.
    let : str
        Words that follow an opening "Let", and introduce the unknowns. The check does not use them.
    standing : sequence of unknowns
        Those whose declarations, such as C > 0, the text has made once and for all. They are
        printed in the fold, and not in the statement.
    where : sequence of names
        Those of `define` and `condition` to explain in the statement, and not in the fold.
    fold_proof : bool
        Fold the checked proof, because a proof in prose follows that explains more.

    Raises
    ------
    CheckFailed
        If the theorem or a step is false, or a step is too long for the checker to follow.

    Examples
    --------
    >>> from svmlib.verify import array, dot, norm, sizes, step
    >>> d = sizes("d")
    >>> u, v = array("u", d), array("v", d)
    >>> square = step("A square is not negative:", norm(u - v) ** 2 >= 0)
    >>> theorem("Means", 2 * dot(u, v) <= norm(u) ** 2 + norm(v) ** 2, proof=[square])
    ✓ Means
    """
    require_title(title)
    require_bindable(several(standing))
    explained = (where,) if isinstance(where, Node) else tuple(where)
    if not all(isinstance(each, Node) and each.op == "definition" for each in explained):
        raise Refused("where= lists what define() or condition() made")
    hypotheses, goals = tuple(map(closed, given)), tuple(map(closed, conclusions))
    if name not in NAMES or not goals or not all(isinstance(step, Step) for step in proof):
        raise Refused(f"a theorem needs a conclusion, a proof made of steps, and a name in {NAMES}")
    steps = nested(proof)
    require_exact(*hypotheses, *goals, *(part for step in steps for part in step.formulas))
    printed = (s for step in steps if step.reason for s in step.statements)
    require_legible(*hypotheses, *goals, *printed, *explained)
    try:
        proved = prove(hypotheses, goals, proof, Effort(stages), label, title)
    except StepFailed as failure:
        _fail(title, hypotheses, goals, failure)
    _cross_check(proved, example)
    layout = Layout(name, let, several(standing), explained, fold_proof)
    return Theorem(**vars(proved), proof=tuple(proof), layout=layout)


def _cross_check(proved: Proved, offered: Any) -> None:
    """By the second route: the theorem has an example, and none of its lines is refuted."""
    hypotheses, goal = proved.given, all_of(*proved.conclusions)
    is_listed = isinstance(offered, Sequence)
    values = map(closed, offered) if is_listed else equations_of(offered, *hypotheses)
    helped = (*values, *hypotheses, *conditions(*hypotheses))
    instance = Setting(helped, size_cases(helped, (), {}))
    if found := counterexample(defined(hypotheses, goal), goal, is_thorough=False):
        _refute(proved.title, hypotheses, goal, "the claim", found)
    if not example(instance):
        raise Refused("no values were found that satisfy the hypotheses; offer some with example=")
    require_a_second_verdict(proved.conclusions, instance)
    for conclusion in proved.conclusions:
        require_possible_premises(conclusion, Setting(hypotheses))
    for line in nested(proved.lines):
        _test(proved.title, line)


def _test(title: str, line: Line) -> None:
    """Try a step at a few points, and an assumption, which nothing else checks, at many."""
    for said in line.statements if line.step.kind in ("step", "assume") else ():
        while said.op == "every" and said.args[1].op != "index":  # a point can then decide it
            said = closed(said.args[0])
        setting = defined(line.premises, said)
        if line.step.kind == "assume":
            which = "an assumption"
            found = counterexample(setting, said, False) or far_counterexample(setting, said)
        else:
            which = f"the step “{line.step.reason or said}”"
            found = None if ranges_over_reals(*line.premises, said) else glanced(setting, said)
        if found:
            _refute(title, line.premises, said, which, found)


def _refute(
    title: str, premises: Sequence[Statement], goal: Statement, which: str, found: Example
) -> NoReturn:
    context = [f"with {together(list(map(unhidden, premises)))}"] if premises else []
    setting = defined(premises, goal)
    raise CheckFailed(
        title, goal, which, "is false", setting, counterexample=found, context=context
    ) from None


def _fail(
    title: str, hypotheses: Sequence[Statement], goals: Sequence[Statement], failure: StepFailed
) -> NoReturn:
    """Blame the statement if it has a counterexample, and else the step."""
    suspects = [(hypotheses, goal, "the claim") for goal in goals]
    for premises, goal, which in [*suspects, (failure.premises, failure.goal, failure.which)]:
        if found := counterexample(defined(premises, goal), goal, goal is failure.goal):
            _refute(title, premises, goal, which, found)
    stuck, obstacles = failure.attempt.stuck_on, failure.attempt.obstacles
    advice = [f"Not shown: {words(unhidden(stuck))}."] * (stuck.form != failure.goal.form)
    advice += [sentence(text(obstacle)) for obstacle in obstacles]
    setting = Setting(failure.premises)
    raise CheckFailed(
        title, failure.goal, failure.which, "could not be decided", setting, advice=advice
    ) from None
