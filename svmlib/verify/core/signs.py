"""Compare one value with zero: exactly, as far as sympy can tell, or within a tolerance."""

from typing import Any

import sympy

from svmlib.verify.language.unknowns import SIGNS


def is_known_to_be(value: sympy.Expr, sign: str) -> bool:
    """Say whether sympy can tell that a value has one of the `SIGNS`."""
    fact = next(name for name in SIGNS if SIGNS[name] == sign)
    return bool(getattr(value, f"is_{fact}"))  # None if it does not know, and undecided is failed


def is_nearly(difference: sympy.Expr, sign: str, slack: Any) -> bool:
    """Compare with zero. A strict inequality must hold by the slack, and the others within it."""
    if difference.is_Rational and slack == 0:  # sympy is slow to compare
        is_above, is_below = difference.p > 0, difference.p < 0
    else:
        is_above, is_below = bool(difference > slack), bool(difference < -slack)
    return {
        "=": not (is_above or is_below),
        "≠": is_above or is_below,
        "≤": not is_above,
        "≥": not is_below,
        "<": is_below,
        ">": is_above,
    }[sign]
