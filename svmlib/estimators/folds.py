"""Scoring a grid of C and γ on every fold, with the work shared between its cells."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from svmlib.dual.batching import batch_job
from svmlib.dual.general import Solutions
from svmlib.dual.path import solve_path
from svmlib.engine.grams import GaussianGrams
from svmlib.engine.threads import checkpoint, parallel_map, thread_count
from svmlib.estimators.inputs import TrainingSet, training_set
from svmlib.estimators.one_vs_one import SCORES, ClassPairs, class_scores, pair_numbers
from svmlib.estimators.solving import Fitted
from svmlib.estimators.svc import SVC
from svmlib.kernels import Gaussian
from svmlib.kernels.points import Array, Points, as_given, even_slices
from svmlib.kernels.predictor import Predictor
from svmlib.kernels.sources import Source

KEPT = 10  # the folds that are prepared once, and not again for each γ
HELD = 8  # the paths for each thread that may wait for a user's scorer
LEAST_MEMORY = 4  # MB that the matrices leave to each thread


class Fold(NamedTuple):
    """What `SVC` would make of a split. ``data`` has row numbers in place of points."""

    data: TrainingSet
    pairs: ClassPairs
    rows: Array  # of the training points, among all
    test: Array


class Path(NamedTuple):
    """One fold solved at one γ and every C."""

    fold: Fold
    found: Solutions


class Folds:
    """Validated data and its splits. With no ``scorer`` the score is accuracy."""

    def __init__(
        self, model: SVC, X: Points, y: Array, copies: Array, splits: list[tuple[Array, Array]],
        scorer: Callable[[SVC, Any, Array, Array], float] | None,
    ) -> None:  # fmt: skip
        order = np.argsort(y, kind="stable")  # a pair of classes is then two stretches of K's rows
        self.X, self.y, self.copies = X[order], y[order], copies[order]
        self.model, self.scorer, self.splits, self.places = model, scorer, splits, np.argsort(order)
        self.threads, self.probe = thread_count(), Source(Gaussian(1), self.X, model.cache_size)
        spare = model.cache_size - LEAST_MEMORY * self.threads if self._in_engine() else 0
        self.grams = GaussianGrams(self.X, spare, self.threads, self.probe.is_small)
        self._prepared = {fold: self._prepare(fold) for fold in range(min(len(splits), KEPT))}

    def _in_engine(self) -> bool:
        dtype = np.float64 if self.probe.is_small else np.float32
        return self.probe.in_engine(batch_job(self.probe, dtype))

    def scores(
        self, Cs: Array, gammas: Array, on_solved: Callable[[int], object]
    ) -> Iterator[tuple[float, int, Array]]:
        """Each γ and fold, with a row for each C: the score, and the seconds to fit and score."""
        gammas = gammas[::-1]  # the largest take longest, and should not keep a thread waiting
        together = self.grams.count or (len(gammas) if self._in_engine() else 1)
        for group in even_slices(len(gammas), together):
            start, room = time.perf_counter(), self.model.cache_size
            kernels = zip(gammas[group], self._sources(gammas[group]), strict=True)
            tasks = list(product(kernels, range(len(self.splits))))
            shared = (time.perf_counter() - start) / (len(tasks) * len(Cs))
            is_shared = len(tasks) >= 2 * self.threads or self.grams.count
            threads = self.threads if is_shared and self._in_engine() else 1
            room -= self.grams.size
            threads = min(threads, self.probe.most_threads(len(self.y), room))
            cache_size = room / threads
            for part in even_slices(len(tasks), HELD * threads if self.scorer else len(tasks)):
                jobs = [(source, fold, cache_size) for (_, source), fold in tasks[part]]
                done = parallel_map(lambda job: self._run(Cs, on_solved, *job), jobs, threads)
                for ((gamma, source), fold), (table, path) in zip(tasks[part], done, strict=True):
                    if path:  # a user's code is called from the user's thread
                        self._apply_scorer(Cs, gamma, source, fold, path, table)
                    table[:, 1] += shared
                    yield gamma, fold, table

    def _sources(self, gammas: Array) -> Iterator[Source]:
        for gamma, gram in zip(gammas, self.grams.of(gammas), strict=True):
            source = Source(Gaussian.from_gamma(gamma), self.X, self.model.cache_size)
            yield source if gram is None else source.holding(gram)

    def _run(
        self, Cs: Array, on_solved: Callable[[int], object], source: Source, number: int,
        cache_size: float,
    ) -> tuple[Array, Path | None]:  # fmt: skip
        """Solve a fold at every C. Give its table, and what a user's scorer will need."""
        checkpoint()
        start, table = time.perf_counter(), np.zeros((len(Cs), 3))
        fold, tol = self._prepared.get(number) or self._prepare(number), self.model.tol
        parts = [
            solve_path(replace(batch, rows=fold.rows[batch.rows]), Cs, tol, cache_size)
            for batch in fold.pairs.batches(source)
        ]
        found = parts[0]
        if len(parts) > 1:
            found = Solutions(*map(np.hstack, zip(*(part.arrays for part in parts), strict=True)))
        solved = time.perf_counter()
        if not self.scorer:
            table[:, 0] = self._accuracies(fold, found, source)
        table[~(found.violation <= tol).all(axis=1), 0] = np.nan
        table[:, 1:] = (solved - start) / len(Cs), (time.perf_counter() - solved) / len(Cs)
        on_solved(len(Cs))
        return table, Path(fold, found) if self.scorer else None

    def _prepare(self, number: int) -> Fold:
        train, test = (np.sort(self.places[rows]) for rows in self.splits[number])
        numbers, class_weight = train[:, None].astype(np.float64), self.model.class_weight
        try:
            data = training_set(SVC(), numbers, self.y[train], self.copies[train], class_weight)
        except ValueError as error:
            raise ValueError(f"The training rows of split {number} are unusable. {error}") from None
        return Fold(data, ClassPairs(data.labels, data.weights, True), train[data.rows], test)

    def _accuracies(self, fold: Fold, found: Solutions, source: Source) -> Array:
        """The accuracy at every C, from one pass over the kernel values of the held-out rows."""
        (data, pairs, rows, test), k, count = fold, len(fold.data.classes), len(found.c)
        is_support = np.take(found.c.any(axis=0), pairs.variables).any(axis=1)
        support, variables = pairs.order[is_support], pairs.variables[is_support]
        weights = np.take(found.c, variables, axis=1).transpose(1, 0, 2).copy()
        weights = weights.reshape(len(support), count * (k - 1))  # the support may be empty
        ends = np.bincount(data.labels[support], minlength=k).cumsum()
        outputs = np.hstack([pair_numbers(k) + len(pairs) * row for row in range(count)])

        def sums(held: Array) -> Array:
            groups = weights, ends, outputs
            if source.kind != "stored":
                centres = self.X[rows[support]]
                return Predictor(source.kernel, centres, weights, 0.0, ends, outputs)(self.X[held])
            K = source.tiles
            return K.sums(lambda span: (K.table, held[span]), len(held), rows[support], *groups).T

        def hits(held: Array) -> Array:
            f = (sums(held) + found.b.reshape(-1)).reshape(-1, len(pairs))
            labels = (f[:, 0] > 0).astype(np.intp) if k == 2 else class_scores(f, k).argmax(axis=1)
            is_right = data.classes[labels.reshape(-1, count)] == self.y[held, None]
            return (self.copies[held, None] * is_right).sum(axis=0)

        spans = even_slices(len(test), max(SCORES // found.b.size, 1))
        return sum(hits(test[span]) for span in spans) / self.copies[test].sum()

    def _apply_scorer(
        self, Cs: Array, gamma: float, source: Source, number: int, path: Path, table: Array
    ) -> None:
        """Give the scorer a fitted `SVC` for each C, and the held-out rows in the split's order."""
        assert self.scorer
        train, test = (self.places[rows] for rows in self.splits[number])
        # The model sees its rows in the split's order, on which ``probability`` depends.
        data, pairs = path.fold.data, copy(path.fold.pairs)
        rows = np.argsort(train, kind="stable")[data.rows]
        back = np.argsort(rows)
        pairs.order = np.argsort(back)[pairs.order]
        data = replace(
            data, X=self.X[train[rows[back]]], rows=rows[back], shape=(len(train), self.X.shape[1]),
            **{name: getattr(data, name)[back] for name in ("sample_weight", "labels", "weights")},
        )  # fmt: skip
        held = as_given(self.X[test]), self.y[test], self.copies[test]
        for row in np.flatnonzero(~np.isnan(table[:, 0])):
            start = time.perf_counter()
            c, b, violation, gap, steps, *_ = path.found.at(row)
            fitted = Fitted(c[c != 0], np.flatnonzero(c), b, gap, steps, True, None, violation)
            model = clone(self.model)
            model.C, model.gamma, model.n_features_in_ = Cs[row], gamma, self.X.shape[1]
            model._keep_pairs(source.kernel, data, pairs, fitted)
            table[row, 0] = self.scorer(model, *held)
            table[row, 2] += time.perf_counter() - start
