"""What a notebook displays: Markdown for any reader, and the same in parts for the book's site."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from svmlib.verify.display.printing import (
    LINE_WIDTH,
    SIGNS,
    broken_lines,
    is_counted,
    is_formula,
    latex,
    relation_latex,
    side_by_side,
    width,
)
from svmlib.verify.display.wording import to_the_end, words
from svmlib.verify.language.rewriting import unhidden
from svmlib.verify.language.terms import Node, Statement, Term, displayed

Equation = tuple[str, str]
NAMES, CHECKED_PROOF = "The names used", "The proof that the machine checked"


class Displayed:
    """Shows `card()` in a notebook, and hands its parts to the site as output metadata."""

    def card(self) -> "Card":
        raise NotImplementedError

    def _repr_markdown_(self) -> str:
        return self.card().markdown

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, str], dict[str, Any]]:
        card = self.card()
        return {"text/markdown": card.markdown}, {"svmlib": card.parts}


@dataclass(frozen=True, repr=False)
class Card(Displayed):
    markdown: str
    parts: dict[str, Any]

    def card(self) -> "Card":
        return self

    def __repr__(self) -> str:
        return self.markdown


def make_card(
    kind: str,
    equations: Sequence[Equation],
    sentences: Sequence[str] = (),
    line: str = "",
    names: str = "",
    **parts: Any,
) -> Card:
    """Set equations side by side, then `sentences` (in Markdown), a `line` and the fold."""
    formulas = [side_by_side(list(equations))] if equations else []
    body = [line, *formulas, *sentences] if kind == "refutation" else [*formulas, *sentences, line]
    markdown = "\n\n".join(filter(None, [*body, folded(names)]))
    apart = [" ".join(equation) for equation in equations]
    pieces = {"together": "".join(formulas), "apart": apart, "sentences": list(sentences)}
    return Card(markdown, {"kind": kind, **pieces, "names": names, **parts})


def folded(body: str, title: str = NAMES) -> str:
    return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>" * bool(body)


def sentence(start: str) -> str:
    return f"{start[0].upper()}{start[1:].removesuffix('.')}."


def laid_out(
    statements: Sequence[Statement], tol: float | None = None, equals: str = ""
) -> tuple[list[Equation], list[str]]:
    """Print relations as equations, and other statements as sentences."""
    equals = equals or (r"\approx" if tol else "=")
    statements = list(map(unhidden, statements))
    equations = [
        relation_latex(s, decimals(tol), "=" if is_counted(s) and (tol or 0) < 1 else equals)
        for s in statements
        if is_formula(s)
    ]
    return equations, [sentence(words(s)) for s in statements if not is_formula(s)]


def decimals(tol: float | None) -> int:
    return max(0, math.floor(-math.log10(tol) + 1e-9)) if tol else 4


def show(*definitions: Node) -> Card:
    """Display definitions and conditions, so that the reader sees what each name stands for."""
    return make_card("definitions", *explained(definitions))


displayed.register(Node, lambda node: show(node).markdown)


def meaning(name: Node) -> Any:
    """Return what a name stands for, as it is printed."""
    return unhidden(name.args[0], *name.args[1:])


def explained(definitions: Sequence[Any]) -> tuple[list[Equation], list[str]]:
    equations = [_definition(node) for node in definitions if isinstance(node, Term)]
    sentences = [
        f"We say that {words(node)} when {to_the_end(meaning(node))}."
        if node.op == "definition"
        else sentence(words(unhidden(node)))
        for node in definitions
        if isinstance(node, Statement)
    ]
    return equations, sentences


def _definition(term: Term) -> Equation:
    if term.op != "definition":
        return latex(term, 4), ""
    return relation_latex(defining(term), 4)


def defining(term: Term) -> Statement:
    """Return the equation between a name and what it stands for."""
    body, slots = meaning(term), term.args[1:]
    name = term(*slots) if slots else term
    if body.op == "family":
        name, body = name[body.args[1:]], body.args[0]
    return name == body


def step_rows(
    links: Sequence[Statement],
    reasons: Sequence[str] = (),
    tol: float | None = None,
    line: int = LINE_WIDTH,
) -> list[str]:
    """Set a chain one link to a row, with each reason beside its link or else above it."""
    places = decimals(tol) if all(link.data == "=" for link in links) else None
    signs = SIGNS | {"=": r"\approx" if tol else "="}
    start = latex(links[0].args[0], places)
    is_short = width(start) <= line // 3
    room = line - 3 - (width(start) if is_short else 0)
    steps = [broken_lines(link.args[1], room, places) for link in links]
    notes = [rf"{{\small {_latex_text(reason)}}}" for reason in reasons] or [""] * len(links)
    widest = max(width(row) for step in steps for row in step)
    is_beside = not reasons or widest + max(map(len, reasons)) * 0.8 + 4 <= room
    first, *more = broken_lines(links[0].args[0], line, places)
    rows = [] if is_short and is_beside else [f"&{first}", *(rf"&\quad {{}} {row}" for row in more)]
    for link, (first, *more), note in zip(links, steps, notes, strict=True):
        if not is_beside:
            rows.append(rf"&\quad \downarrow \; {note}")
        beside = f" && {note}" if is_beside and note else ""
        rows.append(f"{'' if rows else start} &{signs[link.data]} {first}{beside}")
        rows += [rf"&\quad {{}} {row}" for row in more]
    return rows


def _latex_text(reason: str) -> str:
    """Set a reason as LaTeX text, keeping what is between dollar signs as mathematics."""
    specials = {"\\": r"\backslash ", "^": r"\wedge ", "~": r"\sim "}
    pieces = []
    for piece in filter(None, re.split(r"(\$[^$]+\$|[\\^~#$%&_{}])", " ".join(reason.split()))):
        if len(piece) > 1 and piece[0] == "$":
            pieces.append(f"{{{piece[1:-1]}}}")
        elif piece in "\\^~#$%&_{}":
            pieces.append(specials.get(piece, f"\\{piece}"))
        else:
            pieces.append(rf"\text{{{piece}}}")
    return "".join(pieces)
