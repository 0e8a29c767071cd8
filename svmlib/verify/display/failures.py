"""How a failed claim reaches its reader."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import sympy

from svmlib.verify.core.setting import Setting
from svmlib.verify.core.sums import Binder
from svmlib.verify.display.cards import Card, Displayed, decimals, laid_out, make_card, sentence
from svmlib.verify.display.fold import names_used
from svmlib.verify.display.printing import latex, width
from svmlib.verify.display.residuals import readable
from svmlib.verify.display.terminal import plain
from svmlib.verify.display.wording import listing, text, words
from svmlib.verify.language.logic import closed
from svmlib.verify.language.rewriting import unhidden
from svmlib.verify.language.terms import Statement, Term, as_term
from svmlib.verify.refute.examples import Example
from svmlib.verify.refute.sides import how_it_fails

HEADINGS = {"is false": "False", "is undefined": "Undefined", "could not be decided": "Undecided"}
NEXT_STEP = (
    "It may be true: no counterexample was found. Take a smaller step, or fix the sizes with"
    " sizes=; in a proof, name the facts that the step needs with only=, and its values with at=."
)
WIDEST_SIDE, WIDEST_VALUE = 30, 60


class CheckFailed(Displayed, Exception):
    """A claim is false, or could not be shown true.

    Attributes
    ----------
    residual : sympy expression or None
        The left side minus the right, if the claim is a relation.
    counterexample : Example or None
        Values at which the hypotheses hold and the claim does not. Without one, it may be true.
    """

    def __init__(
        self,
        title: str,
        relation: Statement,
        which: str,
        verdict: str,
        setting: Setting,
        *,
        residual: sympy.Expr | None = None,
        counterexample: Example | None = None,
        context: Sequence[str] = (),
        advice: Sequence[str] = (),
        names: str | None = None,
    ) -> None:
        self.title, self.relation, self.verdict = title, relation, f"{which} {verdict}"
        self.residual = None if residual is None else readable(residual)
        self.counterexample, self.context, self.setting = counterexample, context, setting
        self._heading = HEADINGS[verdict], *[which.rstrip(",")] * (which != "the claim")
        self._names = (
            names_used([unhidden(relation), *setting.hypotheses]) if names is None else names
        )
        self._is_displayed = False
        self._sentences = [*self._failure(setting), *advice]
        self._sentences += [text(NEXT_STEP)] * (verdict == "could not be decided")
        lines = [f"left − right = {self.residual}"] * self._is_instructive
        lines = [f"{title}: {self.verdict}.", words(relation), *lines, *self._sentences]
        super().__init__("\n    ".join(map(plain, lines)))

    @property
    def _is_instructive(self) -> bool:
        """Whether what is left over says more than the values of the two sides."""
        if self.residual is None or self.residual.is_number or self.residual.has(Binder):
            return False
        return width(sympy.latex(self.residual)) <= WIDEST_VALUE

    def _failure(self, setting: Setting) -> list[str]:
        """Say where it fails, and what its sides are there."""
        if not self.counterexample:
            return []
        claim, places = unhidden(closed(self.relation)), decimals(setting.tol)
        indices, sides = how_it_fails(claim, setting, self.counterexample)
        where = [_equal(*pair, places) for pair in (*self.counterexample.values, *indices)]
        said = [
            _equal(side, value, places)
            if width(latex(side)) <= WIDEST_SIDE
            else f"the {name} side is ${_rounded(value, places)[1]}$"
            for name, (side, value) in zip(("left", "right"), sides, strict=False)
            if latex(side) != latex(value) and width(_rounded(value, places)[1]) <= WIDEST_VALUE
        ]
        said = [each for each in said if each not in where]
        if not said:
            return [f"It fails at {listing(where)}."] * bool(where)
        opening = f"at {listing(where)}, we have" if where else "in fact"
        return [sentence(f"{opening} {listing(said)}").replace("we have the", "the")]

    def card(self) -> Card:
        equations, sentences = laid_out([self.relation], equals=r"\overset{?}{=}")
        if self._is_instructive:
            equations.append((r"\text{left} - \text{right}", f"= {sympy.latex(self.residual)}"))
        word, *which = self._heading
        title = f"{word}: {text(self.title)}"
        remark = " · ".join([*(f"at {text(part)}" for part in which), *self.context])
        line = " · ".join(filter(None, [f"✗ **{title}**", remark]))
        sentences += self._sentences
        return make_card(
            "refutation", equations, sentences, line, self._names, title=title, remark=remark
        )

    def _render_traceback_(self) -> list[str]:
        # IPython shows these lines in place of a traceback, and asks again to fill its history.
        from IPython.display import display

        if not self._is_displayed:
            self._is_displayed = True
            display(self.card())
        return [plain(f"CheckFailed: {self.title}: {self.verdict}.")]


def _rounded(value: Term, places: int) -> tuple[str, str]:
    """Return a sign, and a value: as a decimal, if it is inexact or hard to take in."""
    numbers = [part.data for part in value.walk() if part.op == "constant"]
    if all(not n.has(sympy.Float) and width(sympy.latex(n)) <= 6 for n in numbers):
        return "=", latex(value)

    def decimal(term: Term) -> object:
        return list(map(decimal, term.args)) if term.op == "stack" else term.data.evalf()

    return r"\approx", latex(as_term(decimal(value)), places)


def _equal(name: Term, value: Term, places: int) -> str:
    return f"${name} {' '.join(_rounded(value, places))}$"


@contextmanager
def expect_failure() -> Iterator[None]:
    """Display the refutation of the claim made inside, and raise unless it has a counterexample."""
    from IPython.display import display

    try:
        yield
    except CheckFailed as failure:
        if not failure.counterexample:
            raise
        display(failure.card())
    else:
        raise AssertionError("the claim was expected to fail, but it holds")
