"""Classification as general problems: one SVM for each pair of classes, and their votes."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import scipy.sparse as sp

from svmlib.dual.general import Problems
from svmlib.dual.optimality import walls
from svmlib.kernels.caching import cached
from svmlib.kernels.points import Array, even_slices
from svmlib.kernels.sources import Source

BATCH = 2**18  # about the most variables that are laid out at once
SCORES = 2**21  # the most scores of pairs that are held at once


@lru_cache(maxsize=4)
def class_pairs(k: int) -> Array:
    """A row for each pair of classes: the one that f > 0 means, and the other.

    As in scikit-learn, that is the first class of a pair, unless there are only two classes.
    """
    return np.array([[1, 0]]) if k == 2 else np.transpose(np.triu_indices(k, 1))


@lru_cache(maxsize=4)
def pair_numbers(k: int) -> Array:
    """For each class, the number of its pair with each of the others in turn."""
    (i, j), numbers = class_pairs(k).T, np.zeros((k, k), np.int64)
    numbers[i, j] = numbers[j, i] = np.arange(len(i))
    return numbers[~np.eye(k, dtype=bool)].reshape(k, k - 1)


def row_batches(n: int, k: int) -> list[slice]:
    """range(n) in batches, which bound the memory that the scores of k classes need."""
    rows = SCORES // k**2
    return even_slices(n, rows if rows >= 8 else 1)  # one row's scores still fit the cache


class ClassPairs:
    """The duals of all pairs of classes, with p = y and c = αy.

    A pair's variables are the rows of its positive class and then of its negative one: two *runs*.
    """

    def __init__(self, labels: Array, C: Array, fixed_sum: bool) -> None:
        self.C, self.fixed_sum, self.sizes = C, fixed_sum, np.bincount(labels)
        self.order = np.argsort(labels.astype(np.min_scalar_type(len(self.sizes))), kind="stable")
        self.classes = class_pairs(len(self.sizes)).reshape(-1)  # of each run
        self.ends = self.sizes[self.classes].cumsum()
        # Variable v of a run is the row order[v + shift].
        self.shifts = self.sizes.cumsum()[self.classes] - self.ends

    def __len__(self) -> int:
        return len(self.classes) // 2

    def batches(self, source: Source) -> Iterator[Problems]:
        edges = np.append(0, self.ends[1::2])
        count = min(1 + int(edges[-1]) // BATCH, -(-len(self) // 32))  # enough for every thread
        for pairs in even_slices(len(self), -(-len(self) // count)):
            runs, first = slice(2 * pairs.start, 2 * pairs.stop), edges[pairs.start]
            lengths = self.sizes[self.classes[runs]]
            rows = self.order[
                np.arange(first, edges[pairs.stop]) + self.shifts[runs].repeat(lengths)
            ]
            y = (1.0 - 2 * (np.arange(len(lengths)) & 1)).repeat(lengths)
            yield Problems(
                source, rows, y, *walls(y, self.C[rows]), np.zeros(len(y)), self.fixed_sum,
                edges[pairs.start : pairs.stop + 1] - first, are_few=len(self) <= 3,
            )  # fmt: skip

    @cached
    def variables(self) -> Array:
        """For each point in `order`, its variable in the pair with each other class in turn."""
        own = np.arange(len(self.sizes)).repeat(self.sizes)
        runs = 2 * pair_numbers(len(self.sizes))
        runs += self.classes[runs] != np.arange(len(self.sizes))[:, None]
        return np.arange(len(own))[:, None] - self.shifts[runs][own]

    def expansion(self, c: Array, variables: Array) -> tuple[Array, Array, Array, Array]:
        """The c of some variables, laid out as scikit-learn's ``dual_coef_`` but for all rows.

        Also the support vectors, class by class, and their groups as a `Predictor` takes them.
        """
        runs = self.ends.searchsorted(variables, side="right")
        own, other = self.classes[runs], self.classes[runs ^ 1]
        coefficients = np.zeros((len(self.sizes) - 1, len(self.order)))
        coefficients[other - (other > own), self.order[variables + self.shifts[runs]]] = c
        (places,) = np.take(coefficients.any(axis=0), self.order).nonzero()
        ends = places.searchsorted(self.sizes.cumsum())
        return coefficients, self.order[places], ends, pair_numbers(len(self.sizes))


@lru_cache(maxsize=4)
def _sides(k: int) -> sp.csr_array:
    """+1 where a class is a pair's positive one, and −1 where it is the negative."""
    classes = class_pairs(k).reshape(-1)
    runs = np.arange(len(classes))
    return sp.csr_array((1.0 - 2 * (runs & 1), (classes, runs // 2)))


def class_scores(scores: Array, k: int) -> Array:
    """Each class's votes, plus less than a third of a vote for confidence, to break ties."""
    confidence = _sides(k) @ scores.T
    votes = _sides(k) @ (scores.T >= 0) + np.arange(k)[:, None]  # class i is negative in i pairs
    return (votes + confidence / (3 * (np.abs(confidence) + 1))).T
