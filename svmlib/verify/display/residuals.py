"""Turn the core's normal forms back into expressions that sympy can print."""

from typing import Any

import sympy

from svmlib.verify.core.binders import Exponent, Prod, Run
from svmlib.verify.core.scopes import Value
from svmlib.verify.core.sums import Binder, Delta, Entry, Total
from svmlib.verify.display.printing import name_latex


def readable(expression: Value) -> Value:
    """Rewrite a normal form with sympy's own sums and subscripts, for printing."""
    symbols = sorted(expression.free_symbols, key=str)
    used = {symbol.name.split(" ")[0] for symbol in symbols}
    letters = (letter for letter in "ijlrstuvabcefghmopq" if letter not in used)
    names = {s: next(letters, "k") for s in symbols if s.name[0] == "#"}
    names |= {s: s.name.split(" ")[0] for s in symbols if " " in s.name}
    plain = expression.xreplace({old: sympy.Symbol(name) for old, name in names.items()})
    return plain.replace(lambda e: isinstance(e, Binder | Entry | Delta | Exponent), _for_print)


def _for_print(part: Any) -> Value:
    body, *rest = part.args
    subscripts = ",".join(map(sympy.latex, part.args))
    match part:
        case Total():
            return sympy.Sum(body, *((i, 1, n) for i, n in part.ranges.items()))
        case Run():
            return sympy.Sum(body, (rest[0], 0, rest[1]))
        case Prod():
            return sympy.Product(body, (rest[0], 1, rest[1]))
        case Delta():
            return sympy.Symbol(f"I_{{{subscripts.rpartition(',')[0]}}}")
        case Exponent():
            return sympy.Symbol(f"{{{body}}}_{{{sympy.latex(rest[0])}}}")
        case Entry() if part.label.endswith("("):
            return sympy.Symbol(f"{part.label}{subscripts})")
        case Entry():
            return sympy.Symbol(f"{{{name_latex(part.label)}}}_{{{subscripts}}}")
    return part
