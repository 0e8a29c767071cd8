"""Put a name's formula in its place: on request, and wherever the name would mislead."""

from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import sympy

from svmlib.verify.language.errors import Refused
from svmlib.verify.language.terms import BOUND, Node, Term, free_in, unpacked
from svmlib.verify.language.trees import lengths
from svmlib.verify.language.unknowns import declared

Kind = TypeVar("Kind", bound=Node)


def written_out(formula: Kind, *names: Node) -> Kind:
    """Return a formula or a statement with each of the `names` replaced by what it stands for.

    Examples
    --------
    >>> from svmlib.verify import Sum, array, define, indices, sizes
    >>> n = sizes("n")
    >>> a, i = array("a", n), indices("i", n)
    >>> total = define("s", Sum(a[i], i))
    >>> written_out(a[i] / total, total)
    \\frac{a_{i}}{\\sum_{j=1}^{n} a_{j}}
    """
    if not names or not all(name.op == "definition" for name in names):
        raise Refused("after the formula, list what define() or condition() made")
    return _Place(_letters(formula), tuple(name.form for name in names)).rewritten(formula)


def unhidden(node: Kind, *slots: Term) -> Kind:
    """Write out each name that hides an unknown which a quantifier, or a slot, lets vary."""
    return _Place(_letters(node, *slots)).varying(slots).rewritten(node)


def _letters(*nodes: Node) -> frozenset[str]:
    return frozenset(key.name for key, unknown in free_in(*nodes).items() if unknown.is_unknown)


@dataclass(frozen=True)
class _Place:
    """What holds at one place in a formula."""

    letters: frozenset[str]  # those in use around it
    unwanted: tuple[Any, ...] = ()
    bound: frozenset[Any] = frozenset()
    values: dict[Any, Term] = field(default_factory=dict)
    is_in_name: bool = False

    def varying(self, variables: tuple[Term, ...]) -> "_Place":
        return replace(self, bound=self.bound | {v.data for v in variables if v.op != "index"})

    def rewritten(self, node: Any) -> Any:
        changed = self.values.keys() & node.free.keys()
        if node.is_unknown and node.data in changed:
            return self.values[node.data]
        if node.op == "constant" and changed:
            return self.rewritten(unpacked(node.data))
        is_slope = node.op == "derivative" and self._disturbs(node.args[1], changed)
        if is_slope or (changed and not node.args):
            raise Refused(f"{node} cannot be written out for other values: give it an argument")
        if node.op in ("definition", "call"):
            return self._named(node)
        if node.op in BOUND:
            return self._binder(node)
        if node.op == "entry" and node.args[0].op in ("definition", "call"):
            return self._named(node.args[0], tuple(map(self.rewritten, node.args[1:])))
        return replace(node, args=tuple(map(self.rewritten, node.args)))

    def _disturbs(self, by: Term, changed: set[Any]) -> bool:
        """Say whether new values would change, or bring in, what a derivative is taken by."""
        variable = next(part for part in by.walk() if part.is_unknown)
        brought = free_in(*(self.values[key] for key in changed))
        return bool(changed & by.free.keys()) or variable.data in brought

    def within(self, slots: Any, given: Any) -> "_Place":
        values = self.values | {s.data: value for s, value in zip(slots, given, strict=False)}
        kept = {k: v for k, v in values.items() if not (v.is_unknown and v.data == k)}
        return replace(self, values=kept, is_in_name=True)

    def _named(self, node: Any, subscripts: tuple[Term, ...] = ()) -> Node:
        name = node.args[0] if node.op == "call" else node
        (body, *slots), given = name.args, tuple(map(self.rewritten, node.args[1:]))
        moving, keys = self.bound | self.values.keys(), {slot.data for slot in slots}
        is_misleading = moving & (name.free.keys() - keys)
        is_nameless = name.data is None and not keys & lengths(body)  # it only passes values
        if not (name.form in self.unwanted or is_misleading or is_nameless):
            result = name(*given) if node.op == "call" or moving & keys else node
        else:
            inside = self.within(slots, given)
            if body.op == "family" and len(subscripts) >= len(over := body.args[1:]):
                inside, subscripts = inside.within(over, subscripts), subscripts[len(over) :]
                body = body.args[0]
            result = inside.rewritten(body)
        return result[subscripts] if subscripts else result

    def _binder(self, node: Node) -> Node:
        where = BOUND[node.op]
        old, is_quantifier = node.args[where], node.op in ("every", "some")
        used = free_in(*(value for key, value in self.values.items() if key in node.free))
        letters, new = self.letters | _letters(node), list[Term]()
        for variable in old:
            # An author may reuse an index in a sum. A quantified unknown must not look free.
            is_watched = self.is_in_name if variable.op == "index" else is_quantifier
            is_taken = variable.data.name in self.letters and variable.data not in lengths(node)
            is_clash = variable.data in used or (is_taken and is_watched)
            new.append(_renamed(variable, letters | _letters(*old)) if is_clash else variable)
            letters |= {new[-1].data.name}
        inside = replace(self.within(old, new), letters=letters, is_in_name=self.is_in_name)
        inside = inside.varying(tuple(new)) if is_quantifier else inside
        if any((v.free.keys() - {v.data}) & inside.values.keys() for v in old):
            raise Refused(f"{node} cannot be written out at another size")
        body = map(inside.rewritten, node.args[: where.start])
        limits = map(self.rewritten, node.args[where.start + len(old) :])
        return replace(node, args=(*body, *new, *limits))


def _renamed(variable: Term, letters: frozenset[str]) -> Term:
    primed = (variable.data.name + "'" * count for count in range(1, len(letters) + 2))
    choices = [*("jlrst" if variable.op == "index" else ""), *primed]
    name = next(choice for choice in choices if choice not in letters)
    if isinstance(variable.data, sympy.Symbol):
        return replace(variable, data=type(variable.data)(name, **declared(variable.data)))
    return replace(variable, data=replace(variable.data, name=name))
