"""A checked theorem and its proof, set as a textbook would set them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from textwrap import indent
from typing import Any

from svmlib.verify.core.proofs import Line
from svmlib.verify.core.verdicts import Proved
from svmlib.verify.display.cards import CHECKED_PROOF, Card, defining, explained, folded, step_rows
from svmlib.verify.display.fold import names_used
from svmlib.verify.display.printing import aligned, is_formula, width
from svmlib.verify.display.wording import (
    bare,
    declarations,
    every,
    is_simple,
    listing,
    source,
    text,
    together,
    words,
)
from svmlib.verify.language.results import Result
from svmlib.verify.language.rewriting import unhidden
from svmlib.verify.language.steps import nested
from svmlib.verify.language.terms import Node, Statement, Term, as_term, free_in
from svmlib.verify.language.unknowns import Space

INLINE_WIDTH, DISPLAY_WIDTH = 30, 56
MARK = "proved by machine"
Row = tuple[Statement, tuple[Term, ...]]  # a formula, and the indices for which it holds


@dataclass(frozen=True)
class Layout:
    """The author's choices. They move words between a box and its folds, and drop none."""

    name: str
    let: str
    standing: tuple[Term, ...]
    where: tuple[Node, ...]
    fold_proof: bool


def theorem_card(theorem: Proved, layout: Layout) -> Card:
    title, name, fold_proof = text(theorem.title), layout.name, layout.fold_proof
    assuming = f"assuming {listing(list(map(text, theorem.assumptions)))}" * bool(
        theorem.assumptions
    )
    plain, site = (_Setter(theorem, layout, for_site) for for_site in (False, True))
    markdown = [
        f"**{name} ({title}).** {plain.statement()}",
        " · ".join(filter(None, [f"✓ {MARK}", assuming])),
        folded(plain.names()),
        folded(plain.proof(), CHECKED_PROOF)
        if fold_proof
        else re.sub(r"^(\S+) (?=- |\$\$)", r"\1\n\n", f"*Proof.* {plain.proof()}"),
    ]
    parts: dict[str, Any] = {"kind": "theorem", "name": name}
    parts |= {"label": theorem.label, "title": title}
    parts |= {"statement": site.statement(), "names": site.names(), "proof": site.proof()}
    parts |= {"mark": MARK, "assuming": assuming, "stored": theorem.stored()}
    parts |= {"fold_proof": True} if fold_proof else {}
    return Card("\n\n".join(filter(None, markdown)), parts)


def _printed(lines: Sequence[Line]) -> Iterator[Line]:
    for line in (line for line in lines if line.step.reason):
        yield line
        yield from (each for block in line.blocks for each in _printed(block))


def rows_of(statement: Statement, over: tuple[Term, ...] = ()) -> list[Row]:
    """Split a statement into formulas, or return none if some of it needs words."""
    args = bare(statement).args
    if is_formula(bare(statement)):
        return [(bare(statement), over)]
    if bare(statement).op == "every":
        return rows_of(args[0], (*over, *args[1:]))
    parts = [rows_of(part, over) for part in args] if bare(statement).op == "all" else []
    is_plain = all(parts) and not any(part.op == "labelled" for part in args)
    return [row for part in parts for row in part] if is_plain else []


def _caption(statement: Statement) -> str:
    return text(statement.data[1]) if statement.op == "labelled" else ""


@dataclass(frozen=True)
class _Setter:
    """The site's text has MyST's references and equation numbers; a notebook's has neither."""

    theorem: Proved
    layout: Layout
    for_site: bool

    def statement(self) -> str:
        terms = [defining(name) for name in self.layout.where if isinstance(name, Term)]
        _, sentences = explained([name for name in self.layout.where if not isinstance(name, Term)])
        line = "".join(map(source, terms))
        is_wide = width(line) > DISPLAY_WIDTH or re.search(r"\\(frac|begin)|\\sum.*\\sum", line)
        here = displayed_rows([(t, ()) for t in terms], ".") if is_wide else f"{together(terms)}."
        return tidy(" ".join([f"{self._claim()}\n\n", *[f"Here {here}"] * bool(terms), *sentences]))

    def _claim(self) -> str:
        given = unhidden(Statement("all", self.theorem.given)).args
        conclusions = list(map(unhidden, self.theorem.conclusions))
        introduced = [text(self.layout.let), listing(self._declared(False))]
        opening = [f"Let {facts}." for facts in introduced if facts]
        is_brief = all(map(is_simple, given)) and len(together(given)) < 320
        first = bare(conclusions[0])
        said = self.said(conclusions[0], is_main=True)
        if given and is_brief and len(conclusions) == 1 and is_simple(first):
            return tidy(" ".join([*opening, f"If {together(given)}, then", said]))
        if given:
            is_inline = is_brief or len(given) == 1
            supposed = f" {together(given)}." if is_inline else self._list(given, "-")
            opening.append(f"Suppose that{supposed}")
        if len(conclusions) == 1:
            lead = ["Then"] if opening else ["In general,"] * said.startswith("\n")
            return tidy(" ".join([*opening, *lead, said if lead else said[0].upper() + said[1:]]))
        lead, over = ["Then" if opening else "The following hold"], first.args[1:]
        shared = [(c.op, [v.form for v in c.args[1:]]) for c in conclusions]
        if first.op == "every" and not is_simple(first) and len(set(map(str, shared))) == 1:
            lead, conclusions = [f"{lead[0]}, for {every(over)}"], [c.args[0] for c in conclusions]
        return tidy(" ".join([*opening, f"{lead[0]}:{self._list(conclusions, '1.')}"]))

    def _declared(self, is_standing: bool) -> list[str]:
        about = (*self.theorem.given, *self.theorem.conclusions)
        apart = {unknown.data for unknown in self.layout.standing}
        unknowns = {k: u for k, u in free_in(*about).items() if (k in apart) == is_standing}
        spaces = (as_term(key) for key in unknowns if isinstance(key, Space))
        facts = declarations(list(unknowns.values()), *about, is_wish=True)
        facts = [fact for fact in facts if not is_standing or fact not in self._declared(False)]
        return [f"${space}$ be any real inner-product space" for space in spaces] + facts

    def names(self) -> str:
        """Fill the fold, also with what the check relies on and the proof does not mention."""
        lines = nested(self.theorem.lines)
        printed = list(_printed(self.theorem.lines))
        notes = [
            f"As throughout, let {listing(facts)}." for facts in [self._declared(True)] if facts
        ]
        for line in (line for line in lines if line.step.kind == "assume"):
            notes.append(f"It is assumed that {together(list(map(unhidden, line.statements)))}.")
        cited = {self._link(r): None for line in lines for r in line.step.using}
        mentioned = {self._link(r) for line in printed for r in line.step.using if r.label}
        unmentioned = [link for link in cited if link not in mentioned]
        notes += [f"The check also uses {listing(unmentioned)}."] * bool(unmentioned)
        said = [s for line in printed for s in line.statements]
        stated = free_in(*self.theorem.given, *self.theorem.conclusions)
        own = [unknown for key, unknown in free_in(*said).items() if key not in stated]
        facts = declarations(own, *said, is_wish=True)
        facts = [fact for fact in facts if fact not in declarations([], *said)]
        notes += [f"In the proof, let {listing(facts)}."] * bool(facts)
        return names_used(
            list(map(unhidden, (*self.theorem.given, *self.theorem.conclusions, *said))),
            notes,
            known=self.layout.where,
        )

    def _list(self, statements: Sequence[Statement], bullet: str, end: str = ".") -> str:
        ends = [";"] * (len(statements) - 1) + [end]
        items = (
            _item(bullet, f"**{_caption(s)}:** " * bool(_caption(s)) + self.said(s, mark))
            for s, mark in zip(statements, ends, strict=True)
        )
        return "\n\n" + "\n\n".join(items) + "\n\n"

    def said(self, statement: Statement, end: str = ".", is_main: bool = False) -> str:
        """Set a statement to end a sentence, displaying what is wide, numbered or `is_main`."""
        label, caption = statement.data if statement.op == "labelled" else ("", "")
        rows, (statement, args) = rows_of(statement), (bare(statement), bare(statement).args)
        is_wide = any(width(source(formula)) > INLINE_WIDTH for formula, _ in rows)
        if rows and (label or caption or is_main or is_wide):
            return displayed_rows(rows, end, label * self.for_site)
        if statement.op == "all" and any(part.op == "labelled" for part in args):
            return self._ending(statement, end) or words(statement) + end
        if statement.op == "iff" and len(args) > 2:
            return f"the following are equivalent:{self._list(args, '1.', end)}"
        if statement.op == "every" and not is_simple(statement):
            return f"for {every(args[1:])}, {self.said(args[0], end)}"
        if statement.op in ("iff", "implies", "some"):
            place = 0 if statement.op == "some" else 1
            if last := self._ending(args[place], end, is_main and statement.op == "some"):
                rest = Statement("definition", (args[place],), "…")
                head = words(replace(statement, args=(*args[:place], rest, *args[place + 1 :])))
                return head.removesuffix("…") + last
        return words(statement) + end

    def _ending(self, last: Statement, end: str, is_main: bool = False) -> str:
        """Set the last part of a sentence on its own lines, if it needs them."""
        parts = bare(last).args if bare(last).op == "all" and not is_formula(bare(last)) else [last]
        if len(parts) > 1 and (any(map(_caption, parts)) or not all(map(is_simple, parts))):
            return f"all of these hold:{self._list(parts, '-', end)}"
        if not (is_main or any("$$" in self.said(part) for part in parts)):
            return ""
        if rows_of(last):
            return self.said(last, end, is_main=True)
        if not all(map(is_simple, parts)):
            return ""
        ends = [","] * (len(parts) - 1) + [end]
        said = [self.said(part, mark, is_main=True) for part, mark in zip(parts, ends, strict=True)]
        return " ".join(
            [*said[:-1], *["and"] * (len(parts) > 1 and not rows_of(parts[-1])), said[-1]]
        )

    def proof(self) -> str:
        lines = self.theorem.lines
        shown = [line.step.kind for line in lines if line.step.reason]
        is_one_case = shown.count("suppose") == 1 and shown[-1] == "suppose"
        return tidy(" ".join(self._lines(lines, is_one_case))) or "The checker finds this evident."

    def _lines(self, lines: Sequence[Line], is_one_case: bool = False) -> Iterator[str]:
        for line in lines:
            step = line.step
            if not step.reason:
                continue
            reason = self._reason(step.reason, step.using)
            if step.kind == "assume":
                reason = f"We **assume** {reason}:"
            stated = self._stated(list(map(unhidden, line.statements)))
            if step.kind == "suppose":
                case = " ".join([reason, stated, *self._lines(line.blocks[0])])
                yield f"\n\n{case if is_one_case else _item('-', case)}\n\n"
                continue
            yield f"{reason} {stated}"
            for block in line.blocks:
                if said := tidy(" ".join(self._lines(block))):
                    yield f"\n\n{_item('-', said)}\n\n"

    def _stated(self, statements: Sequence[Statement]) -> str:
        if len(statements) < 2:
            return "".join(map(self.said, statements))
        return (
            self._ending(Statement("all", tuple(statements)), ".").removeprefix(
                "all of these hold:"
            )
            or together(statements) + "."
        )

    def _reason(self, reason: str, cited: Sequence[Result]) -> str:
        said = text(reason)
        for result in (result for result in cited if result.label):
            link = self._link(result)
            said, count = re.subn(rf"@{re.escape(result.label)}(?![\w-])", lambda _: link, said)  # noqa: B023
            said = said if count else f"(Using {link}.) {said}"
        return said

    def _link(self, result: Result) -> str:
        if not result.label:
            return f"the fact “{text(result.title)}”"
        return f"{{prf:ref}}`{result.label}`" if self.for_site else f"*{text(result.title)}*"


def displayed_rows(formulas: Sequence[Row], end: str, label: str = "") -> str:
    """Set formulas on one line if they fit, and else one below another."""
    number = f" ({label})" * bool(label)
    groups = [list(g) for _, g in groupby(formulas, lambda row: [i.form for i in row[1]])]
    line = r", \qquad ".join(
        r", \quad ".join(source(formula) for formula, _ in group) + _range(group[0][1])
        for group in groups
    )
    if width(line) + 2 * len(formulas) - 2 <= DISPLAY_WIDTH:
        return f"\n\n$$\n{line}{end}\n$${number}\n\n"
    rows: list[str] = []
    for position, (formula, over) in enumerate(formulas, 1):
        rows += step_rows(formula.parts("all"), line=DISPLAY_WIDTH)
        tail = _range(over) + (end if position == len(formulas) else ",")
        is_full = over and width(rows[-1] + tail) > DISPLAY_WIDTH + 4
        rows[-1:] = [rows[-1], f"&{tail}"] if is_full else [rows[-1] + tail]
    return f"\n\n{aligned(rows)}{number}\n\n"


def _range(over: Sequence[Term]) -> str:
    said = re.sub(r"\$([^$]*)\$", r"} \1 \\text{", f"for {every(over)}")
    return rf" \quad \text{{{said}}}".replace(r" \text{}", "") * bool(over)


def _item(bullet: str, body: str) -> str:
    return f"{bullet} {indent(tidy(body), ' ' * (len(bullet) + 1)).lstrip()}"


def tidy(markdown: str) -> str:
    return re.sub(
        r"\n{3,}", "\n\n", re.sub(r" +\n", "\n", re.sub(r"\n\n (?=\S)", "\n\n", markdown))
    ).strip()
