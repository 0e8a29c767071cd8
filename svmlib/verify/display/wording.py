"""Statements in words, as Markdown, bracketed wherever the words could be read in two ways."""

import re
from collections.abc import Sequence
from itertools import groupby

import sympy

from svmlib.verify.display.printing import SIGNS as LATEX_SIGNS
from svmlib.verify.display.printing import is_formula, latex, relation_latex
from svmlib.verify.language.terms import Node, Statement, Term, as_term, axes, printed
from svmlib.verify.language.trees import is_whole, lengths
from svmlib.verify.language.unknowns import SIGNS, Point, Routine, Space, declared_sign


def text(sentence: str) -> str:
    """Escape everything outside dollar signs, so that an author's words stay text."""
    parts = re.split(r"(\$(?:(?!<[A-Za-z/!])[^$])+\$)", " ".join(sentence.split()))
    parts[::2] = [re.sub(r"([\\`*_{}\[\]<>&$])", r"\\\1", part) for part in parts[::2]]
    return "".join(parts)


def listing(items: Sequence[str], conjunction: str = "and") -> str:
    if len(items) < 2:
        return "".join(items)
    is_long = len(items) > 2 and any(len(re.sub(r"\$[^$]*\$", "", item)) > 0 for item in items)
    return f"{', '.join(items[:-1])}{',' * is_long} {conjunction} {items[-1]}"


def bare(statement: Statement) -> Statement:
    return bare(statement.args[0]) if statement.op == "labelled" else statement


def is_simple(statement: Statement) -> bool:
    """Say whether a statement reads as one clause, so that it needs no brackets."""
    statement = bare(statement)
    if statement.op == "every":
        return is_simple(statement.args[0])
    if statement.op in ("definition", "call"):
        return (statement if statement.op == "definition" else statement.args[0]).data is not None
    return is_formula(statement) or statement.op in ("relation", "invertible") or not statement.args


def _clause(statement: Statement, *allowed: str) -> str:
    is_clear = is_simple(statement) or bare(statement).op in allowed
    return words(statement) if is_clear else f"({words(statement)})"


def together(statements: Sequence[Statement]) -> str:
    """Join statements by "and". Neighbours share their "for every i"."""
    if len(statements) == 1:
        return _clause(statements[0], "all")
    clauses = []
    flat = (
        part
        for s in map(bare, statements)
        for part in (s.args if s.op == "all" and not s.data else [s])
    )
    for suffix, group in groupby(map(bare, flat), _suffix):
        if suffix:
            clauses.append(listing([words(part.args[0]) for part in group]) + suffix)
        else:
            clauses += map(_clause, group)
    is_crowded = len(clauses) == 2 and (" for all " in clauses[0] or " for every " in clauses[0])
    return ", and ".join(clauses) if is_crowded else listing(clauses)


def to_the_end(statement: Statement) -> str:
    """As `words`, where a full stop follows: then a last "for every" needs no brackets."""
    whole = bare(statement)
    if whole.op != "all" or whole.data or len(whole.args) < 2:
        return words(statement)
    *others, last = map(bare, whole.args)
    if last.op not in ("every", "some") or is_simple(last) or not all(map(is_simple, others)):
        return words(statement)
    return f"{together(others)}, and {words(last)}"


def _suffix(statement: Statement) -> str:
    is_indexed = statement.op == "every" and is_simple(statement)
    return f" for {every(statement.args[1:])}" if is_indexed else ""


def every(variables: Sequence[Term]) -> str:
    return f"{'every' if len(variables) == 1 else 'all'} {variables_words(variables)}"


def variables_words(variables: Sequence[Term]) -> str:
    sizes, said = lengths(*variables), list[str]()
    for are_points, group in groupby(variables, is_point):
        if are_points:
            said.append(
                "$" + ", ".join(home(v)[1:].partition(r" \in")[0] for v in group) + r" \in X$"
            )
        else:
            said += ((v.data not in sizes and declaration(v)) or f"${v}$" for v in group)
    return listing(said)


def is_point(node: Node) -> bool:
    """Say whether a node is a member of any set, or a list of them."""
    if node.op == "entry":
        return is_point(node.args[0])
    return isinstance(node.data, Point) or (node.op == "variable" and node.data.are_points)


@printed.register(Statement)
def source(statement: Statement) -> str:
    """Print a statement as LaTeX if it is a formula, and else in words."""
    return " ".join(relation_latex(statement)) if is_formula(statement) else words(statement)


def words(statement: Statement) -> str:
    """Say a statement in one sentence, with no capital and no full stop."""
    args = statement.args
    if is_formula(statement):
        return f"${source(statement)}$"
    match statement.op:
        case "relation":
            return _filled(args[0].data, [latex(args[1])])
        case "invertible":
            return f"${args[0]}$ is invertible"
        case "labelled":
            return words(args[0])
        case "all":
            return together(args) if args else "nothing is required"
        case "any":
            return listing(list(map(_clause, args)), "or") or "we have a contradiction"
        case "not":
            is_clear = is_simple(args[0]) and bare(args[0]).op != "every"
            return f"it is false that {words(args[0]) if is_clear else f'({words(args[0])})'}"
        case "implies":
            premise = _clause(args[0], "all", "any", "not")
            return f"if {premise}, then {_clause(args[1], 'all', 'any', 'some', 'not')}"
        case "iff" if len(args) == 2:
            left, right = _clause(args[0], "all", "any"), _clause(args[1], "all", "any", "some")
            return f"{left} if and only if {right}"
        case "iff":
            return "the following are equivalent: " + "; ".join(_clause(p, "all") for p in args)
        case "every" if is_simple(statement):
            return words(args[0]) + _suffix(statement)
        case "every":
            return f"for {every(args[1:])}, {words(args[0])}"
        case "some":
            there = "there is some" if len(args) == 2 else "there are"
            return f"{there} {variables_words(args[1:])} such that {words(args[0])}"
    named = statement if statement.op == "definition" else args[0]
    values = list(map(latex, args[1:]))
    if named.data is None:
        slots = zip(named.args[1:], values, strict=True)
        pairs = [f"${value}$ in place of ${slot}$" for slot, value in slots if value != latex(slot)]
        return _clause(named.args[0]) + f", with {listing(pairs)}" * bool(pairs)
    return _filled(named.data, values)


def _filled(template: str, values: Sequence[str]) -> str:
    parts = text(template).split("$")
    for position, part in enumerate(parts):
        fence = "" if position % 2 else "$"
        parts[position] = re.sub(r"#(\d)", lambda m: fence + values[int(m[1]) - 1] + fence, part)  # noqa: B023
    return "$".join(parts)


def declaration(unknown: Term, about: Sequence[Node] = ()) -> str:
    """Say what an unknown was declared to be, if that is anything but real."""
    of = unknown.data
    if isinstance(of, Routine):
        return f"${of.name}$ symmetric" * of.symmetric
    if unknown.op == "variable":
        facts = [f"${unknown}$ symmetric"] * of.symmetric
        if of.values:
            listed = rf"\in \{{{str(of.values)[1:-1]}\}}"
            values = r"= \pm 1" if set(of.values) == {-1, 1} else listed
            facts.insert(0, f"${_typical_entry(unknown, about)} {values}$")
        return ", ".join(facts)
    if unknown.op == "index":
        return ""
    sign, whole = declared_sign(of), "whole " * is_whole(unknown)
    if whole and of.is_nonnegative:
        first = int(sign == "positive")
        return rf"${unknown} \in \{{{first}, {first + 1}, \ldots\}}$"
    if sign:
        return f"{whole}${unknown} {LATEX_SIGNS[SIGNS[sign]]} 0$"
    return whole and f"whole ${unknown}$"


def _typical_entry(array: Term, about: Sequence[Node]) -> Node:
    """An entry with the subscripts that the statements themselves give it, if it has several."""
    entries = (n for each in about for n in each.walk() if n.op == "entry" and not n.shape)
    own = (
        entry
        for entry in entries
        if entry.args[0].form == array.form
        and len({k.form for k in entry.args[1:] if k.op == "index"}) == len(array.shape) > 1
    )
    return next(own, array[tuple(axes(array))])


def declarations(unknowns: Sequence[Term], *about: Node, is_wish: bool = False) -> list[str]:
    """List what the unknowns of a claim were declared to be, and what else its line leaves out."""
    sizes = {size for size in lengths(*about) if size.is_Symbol and size.is_positive}
    found = sorted(declaration(u, about) for u in unknowns if u.data not in sizes)
    symmetric = [fact.removesuffix(" symmetric") for fact in found if fact.endswith(" symmetric")]
    verb = "be" if is_wish else "is" if len(symmetric) == 1 else "are"
    found = [fact for fact in found if not fact.endswith(" symmetric")]
    found += [f"{listing(symmetric)} {verb} symmetric"] * bool(symmetric)
    nodes = [node for each in about for node in each.walk()]
    found += [home(index) for node in nodes for index in _counted(node)]
    users: dict[str, dict[str, None]] = {}
    for node in (node for node in nodes if node.op == "apply" and node.data.parameters):
        name = node.data.name
        hidden = [f"${p}$" for p in node.args[-node.data.parameters :] if not shows(name, p)]
        users.setdefault(listing(hidden), {})[f"${name}$"] = None
    for shared, names in users.items():
        verb = "depends" if len(names) == 1 else "depend"
        found += [f"{listing(list(names))} {verb} on {shared}"] * bool(shared)
    return [fact for fact in dict.fromkeys(found) if fact]


def shows(name: str, unknown: Node) -> bool:
    """Say whether a name in LaTeX has the letter of an unknown in it."""
    letter = latex(unknown)
    return letter in (
        name if "\\" in letter else re.sub(r"\\(mathrm|text)\{.*?\}|\\[a-zA-Z]+", "", name)
    )


def _counted(node: Node) -> list[Term]:
    """Return the indices that a node uses as numbers, whose range a reader cannot guess."""
    found = [part for part in node.args if part.op == "index" and not part.shape]
    is_arithmetic = node.op in ("add", "mul", "neg", "div", "pow") or (
        node.op == "apply" and node.data.compute
    )
    if node.op == "relation" and len({index.data.size for index in found}) == 1 < len(found):
        return []
    return found if is_arithmetic or node.op == "relation" else []


def home(unknown: Term) -> str:
    """Say where an array or an index lies."""
    if isinstance(unknown.data, Point):
        return rf"${unknown} \in X$"
    if unknown.op == "index":
        return rf"${unknown} = 1, \dots, {as_term(unknown.data.size)}$"
    space = unknown.shape[-1]
    place = latex(as_term(space))
    place = place if isinstance(space, Space) else rf"\mathbb{{R}}^{{{place}}}"
    place = "X" if is_point(unknown) else place
    if is_point(unknown) or (len(unknown.shape) == 2 and unknown.shape[0] != space):  # a list
        return rf"${unknown[1]}, \dots, {unknown[as_term(unknown.shape[0])]} \in {place}$"
    if isinstance(space, Space):
        return rf"${unknown} \in {place}$"
    if space is sympy.oo:
        return rf"${unknown[1]}, {unknown[2]}, \ldots \in \mathbb{{R}}$"
    shape = r" \times ".join(latex(as_term(size)) for size in unknown.shape)
    return rf"${unknown} \in \mathbb{{R}}^{{{shape}}}$"
