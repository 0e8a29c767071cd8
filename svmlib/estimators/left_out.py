"""The scores of a classifier's training rows, each from a fit that did not see it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from svmlib.dual.general import Problems
from svmlib.estimators.inputs import TrainingSet
from svmlib.estimators.one_vs_one import BATCH, SCORES, ClassPairs, row_batches
from svmlib.estimators.solving import Fitted, fit_machines
from svmlib.kernels import Kernel, kernel_product
from svmlib.kernels.caching import cached
from svmlib.kernels.points import Array, Points, even_slices, translated, typical_point
from svmlib.kernels.predictor import Predictor, finite
from svmlib.kernels.sources import Source

FOLDS = 5
FEW_POINTS = 64


class LeftOut:
    """Fits on stratified folds, all solved together.

    Copies of a row are left out together, or the fit would have seen it. So a weight acts as
    copies. Two kinds of row are never left out: a class's only one, for every fit must know the
    class; and one that `_recurs`, for new rows will be copies of it too.

    Attributes
    ----------
    evidence : array of shape (n,)
        How many independent observations each row is worth.
    """

    def __init__(self, model: Any, kernel: Kernel, data: TrainingSet) -> None:
        self.X, self.k, self.fixed_sum = data.X, len(data.classes), model.fit_intercept
        points = _point_numbers(kernel, data.X)
        _, first, distinct = np.unique(
            points * self.k + data.labels, return_index=True, return_inverse=True
        )
        labels, copies = data.labels[first], np.bincount(distinct, data.sample_weight)
        recurs = _recurs(points[first], copies)
        stays = (recurs | (np.bincount(labels)[labels] == 1))[distinct]
        self.evidence = data.sample_weight / np.where(recurs, copies.clip(max=1), copies)[distinct]

        folds = _deal(labels, model.random_state)[distinct]
        is_held = folds == np.arange(min(FOLDS, len(first)))[:, None]
        self.pairs = ClassPairs(data.labels, model.C * data.weights, self.fixed_sum)
        self.is_trained = ~is_held | stays
        self.held = [row.nonzero()[0] for row in is_held]
        self.predictors = list(self._predictors(kernel, fit_machines(model, kernel, data.X, self)))

    def __len__(self) -> int:
        return len(self.held) * len(self.pairs)

    def batches(self, source: Source) -> Iterator[Problems]:
        """The whole fit's problems less each fold's rows: in turn, or at once if they are small."""
        count = len(self.held)
        for folds in even_slices(count, count if count * self.pairs.ends[-1] <= BATCH else 1):
            for batch in self.pairs.batches(source):
                is_kept = self.is_trained[folds, batch.rows]
                yield batch.part(
                    is_kept.nonzero()[1], np.add.reduceat(is_kept, batch.edges[:-1], 1)
                )

    def _predictors(self, kernel: Kernel, fitted: Fitted) -> Iterator[Callable[[Points], Array]]:
        pairs, first = self.pairs, 0
        for fold, is_trained in enumerate(self.is_trained[:, pairs.order]):
            own = slice(fold * len(pairs), (fold + 1) * len(pairs))
            if fitted.linear:
                yield fitted.linear.part(own)
                continue
            kept = np.sort(pairs.variables.compress(is_trained, axis=0), axis=None)
            start, end = fitted.variables.searchsorted([first, first + len(kept)])
            used = slice(start, end)
            variables, first = kept[fitted.variables[used] - first], first + len(kept)
            coefficients, support, *groups = pairs.expansion(fitted.c[used], variables)
            weights = coefficients[:, support].T
            yield Predictor(kernel, self.X[support], weights, fitted.intercept[own], *groups)

    def scores(self) -> Iterable[tuple[Array, Array]]:
        """Each row once, in batches, with its score for every pair of classes."""
        return self._batches_of_scores() if self.X.shape[0] * self.k**2 > SCORES else self._kept

    @cached
    def _kept(self) -> list[tuple[Array, Array]]:
        rows, scores = zip(*self._batches_of_scores(), strict=True)
        return [(np.concatenate(rows), np.concatenate(scores))]

    def _batches_of_scores(self) -> Iterator[tuple[Array, Array]]:
        for held, predictor in zip(self.held, self.predictors, strict=True):
            for span in row_batches(len(held), self.k):
                yield held[span], finite(predictor(self.X[held[span]]))


def _point_numbers(kernel: Kernel, X: Points) -> Array:
    """For each row, the first row at the same point. A random projection tells points apart."""
    n, random = X.shape[0], np.random.default_rng(0)
    if kernel.is_opaque:
        marks = kernel_product(kernel, X, X, random.random(n))
    else:
        marks = translated(X, typical_point(X)) @ random.random(X.shape[1])
    order = np.argsort(marks)
    sizes = np.abs(marks[order])
    rounding = 1e-13 * (sizes + np.sort(sizes)[n // 2])
    is_new = np.diff(marks[order], prepend=-np.inf) > rounding
    numbers = np.empty(n, np.int64)
    numbers[order] = np.minimum.reduceat(order, np.flatnonzero(is_new))[is_new.cumsum() - 1]
    return numbers


def _recurs(points: Array, copies: Array) -> Array:
    """Which distinct rows come up again by chance, as in a table of a few categories.

    All do if they are few and much repeated. So does a point that has been seen with two labels.
    """
    labels_seen = np.bincount(points)
    is_table = np.count_nonzero(labels_seen) <= min(FEW_POINTS, np.sqrt(copies.sum()))
    return is_table | (labels_seen[points] > 1)


def _deal(labels: Array, seed: Any) -> Array:
    """A fold for each row, with each class shuffled and dealt out evenly."""
    random = seed if isinstance(seed, np.random.RandomState) else np.random.default_rng(seed or 0)
    return np.argsort(np.lexsort((random.permutation(len(labels)), labels))) % FOLDS
