"""The fold under a box. With it, the box holds all that is needed to rebuild what was checked."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import sympy

from svmlib.verify.core.algebra import Algebra
from svmlib.verify.core.scopes import fixed
from svmlib.verify.core.setting import Case
from svmlib.verify.display.cards import explained, meaning, sentence
from svmlib.verify.display.printing import is_finding, latex, name_latex, width
from svmlib.verify.display.residuals import readable
from svmlib.verify.display.wording import home, is_point, listing, words
from svmlib.verify.language.notation import array, scalars
from svmlib.verify.language.terms import Node, Statement, Term, free_in
from svmlib.verify.language.unknowns import Index, Point

MOST_ENTRIES, WIDEST_FORMULA = 40, 90


def names_used(
    shown: Sequence[Node],
    notes: Sequence[str] = (),
    data: Sequence[Statement] = (),
    case: Case | None = None,
    known: Sequence[Node] = (),
) -> str:
    """Say what each name in the `shown` statements, and each name behind those, stands for."""
    parts = list({part.form: part for part in reached(shown)}.values())
    names = [p for p in parts if p.op == "definition" and p.data is not None and not is_finding(p)]
    names = [name for name in names if name.form not in {each.form for each in known}]
    # A number that a claim reports on, or one with too many digits to print, came from its code.
    given = free_in(*data).keys() | (case or {}).keys()
    general = [s for s in shown if not all(isinstance(k, Index) for k in s.free.keys() - given)]
    sides = {side.form for s in shown if s.op == "relation" for side in s.args}
    sides -= {part.form for part in reached(general)}
    is_computed = {
        name.form: _is_unprintable(name.args[0]) or (name.form in sides and _is_value(name.args[0]))
        for name in names
        if isinstance(name, Term)
    }
    computed = [latex(name) for name in names if is_computed.get(name.form)]
    computed += [latex(each.args[0]) for each in data if _is_unprintable(each.args[1])]
    equations, sentences = explained([name for name in names if not is_computed.get(name.form)])
    items = [f"${' '.join(equation)}$" for equation in equations]
    for generic in _python_functions(parts):
        if formula := _formula_of(generic, case or {}):
            items.append(formula)
        else:
            computed.append(latex(generic))
    values = [words(each) for each in data if not _is_unprintable(each.args[1])]
    listed = {each.args[0].form for each in data}
    places = _homes([part for part in parts if part.form not in listed])
    opening = [sentence(f"here {listing(each)}") for each in [places] if each]
    opening += [*[f"The data are {listing(values)}."] * bool(values), *notes]
    if computed and (opening or items or sentences or general):
        opening.append(f"The cell's code computes {listing([f'${c}$' for c in computed])}.")
    bullets = "\n".join(f"- {item}" for item in [*items, *sentences])
    return "\n\n".join(filter(None, [" ".join(opening), bullets]))


def reached(shown: Sequence[Node]) -> Iterator[Any]:
    """Yield each node that a reader meets, in the box or by following its names."""
    seen, waiting = set[Any](), list(reversed(shown))
    while waiting:
        if (node := waiting.pop()).form not in seen:
            seen.add(node.form)
            yield node
            is_name = node.op == "definition" and node.data is not None
            waiting += reversed((meaning(node), *node.args[1:]) if is_name else node.args)


def _is_value(node: Node) -> bool:
    return all(part.op in ("constant", "stack") for part in node.walk()) and not node.free


def _is_unprintable(node: Node) -> bool:
    """The last digits of a float differ between processors, and a long list helps nobody."""
    numbers = [part.data for part in node.walk() if part.op == "constant"]
    is_long = _is_value(node) and len(numbers) > MOST_ENTRIES
    return is_long or (_is_value(node) and any(number.has(sympy.Float) for number in numbers))


def _homes(parts: Sequence[Term]) -> list[str]:
    homes: dict[str, list[str]] = {}
    for part in parts:
        is_index = part.op == "index" and not part.shape
        if is_index or part.op == "variable" or isinstance(part.data, Point):
            name, sign, place = re.split(r" (\\in|=) ", home(part)[1:-1], maxsplit=1)
            homes.setdefault(f"{sign} {place}", []).append(name)
    places = [f"${', '.join(dict.fromkeys(names))} {place}$" for place, names in homes.items()]
    return places + ["$X$ is any set"] * any(map(is_point, parts))


def _python_functions(parts: Sequence[Term]) -> Iterator[Term]:
    """Yield a call of each at plain unknowns, which keep their names if the box has such a call."""
    calls = [part for part in parts if part.op == "apply" and part.data.is_python]
    for template, call in {call.data.template: call for call in calls}.items():
        count = len(call.args) - call.data.parameters
        alike = (other.args[:count] for other in calls if other.data.template == template)
        own = ([a.data.name for a in args if a.is_unknown and a.op != "index"] for args in alike)
        taken = {latex(parameter) for parameter in call.args[count:]}
        for choice in (*own, "xzuvst"):
            names = [name for name in dict.fromkeys(choice) if name_latex(name) not in taken]
            if len(names) >= count:
                break
        pairs = zip(names, call.args[:count], strict=False)
        slots = [array(name, *a.shape) if a.shape else scalars(name) for name, a in pairs]
        yield replace(call, args=(*slots, *call.args[len(slots) :]))


def _formula_of(call: Term, case: Case) -> str:
    """Return what a Python function does to unknowns, if that is one short formula."""
    route, sizes = Algebra(case), sympy.Tuple(*(n for a in call.args for n in a.shape)).free_symbols
    shapes = [[route.size(n, {}) for n in argument.shape] for argument in call.args]
    if any(shape not in ([], [1], [2], [3]) for shape in shapes):
        return ""  # on many unknowns it could take minutes
    # sympy prints in alphabetical order, so scalars are named after their places until printed.
    slots = [a for a in call.args[: len(call.args) - call.data.parameters] if not a.shape]
    places = {sympy.Symbol(f"x{k}?", real=True): slot for k, slot in enumerate(slots)}
    scope = {slot.data: fixed(place) for place, slot in places.items()}
    letters = {place: latex(slot) for place, slot in places.items()}
    with suppress(Exception):  # a function that is written for numbers may raise anything here
        entries = [(k,) for k in route.count(route.size(call.shape[0], {}))] if call.shape else [()]
        values = [readable(route.value(call, scope, at)) for at in entries]
        source = ", ".join(sympy.latex(v, ln_notation=True, symbol_names=letters) for v in values)
        where = ", ".join(f"${size} = {case[size]}$" for size in sympy.ordered(sizes))
        if width(source) <= WIDEST_FORMULA:
            source = rf"\left({source}\right)" if call.shape else source
            return f"${call} = {source}$" + f", at {where}" * bool(where)
    return ""
