"""What svmlib's estimators share: checked parameters, whole fits, tags and versioned pickles."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable
from functools import wraps
from numbers import Integral, Real
from typing import Any, ClassVar, NamedTuple, TypeVar, cast

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags

VERSION = "0.3.1"


class Rule(NamedTuple):
    """One kind of value that a parameter may have."""

    words: str
    allows: Callable[[Any], Any]


def one_of(*names: str) -> Rule:
    return Rule(" or ".join(map(repr, names)), lambda x: isinstance(x, str) and x in names)


def whole_from(least: int) -> Rule:
    return Rule(
        f"an int of at least {least}", lambda x: isinstance(x, Integral) and int(x) >= least
    )


def number(words: str, allows: Callable[[Any], bool]) -> Rule:
    return Rule(words, lambda x: isinstance(x, Real) and allows(x))


POSITIVE = number("a finite number > 0", lambda x: 0 < x < math.inf)
BOOLEAN = Rule("a bool", lambda x: isinstance(x, bool | np.bool_))


class ParameterError(ValueError, TypeError):
    """Both kinds of error, as scikit-learn's is."""


Fit = TypeVar("Fit", bound=Callable[..., Any])


def all_or_nothing(fit: Fit) -> Fit:
    """Make ``fit`` work on a copy, so that an error or an interrupt leaves the model as it was."""

    @wraps(fit)
    def whole_fit(self: Any, *arguments: Any, **named: Any) -> Any:
        draft = object.__new__(type(self))
        vars(draft).update(vars(self))
        fit(draft, *arguments, **named)
        self.__dict__ = vars(draft)  # one step, which nothing can interrupt
        return self

    return cast(Fit, whole_fit)


class Estimator(BaseEstimator):
    _rules: ClassVar[dict[str, list[Rule]]]

    def _check_parameters(self) -> None:
        for name, rules in self._rules.items():
            value = getattr(self, name)
            for rule in rules:
                if rule.allows(value):
                    break
            else:
                raise ParameterError(
                    f"The {name!r} parameter of {type(self).__name__} must be "
                    f"{' or '.join(rule.words for rule in rules)}. Got {value!r} instead."
                )

    @property
    def _is_precomputed(self) -> bool:
        return getattr(self, "kernel", None) == "precomputed"

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse, tags.input_tags.pairwise = True, self._is_precomputed
        return tags

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_svmlib_version": VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if (version := state.pop("_svmlib_version", "0.1.0")) != VERSION:
            warnings.warn(
                f"This {type(self).__name__} was pickled by svmlib {version}, and this is svmlib "
                f"{VERSION}. It may fail or give wrong answers: fit it again.",
                stacklevel=2,
            )
        super().__setstate__(state)
