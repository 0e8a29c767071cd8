"""Probabilities from the scores of pairs of classes.

Each pair's score becomes rᵢⱼ, the chance of class i against j, by a sigmoid that does not fall
(Platt). The pairs are coupled by Wu, Lin and Weng's first method: p is where a walk settles that
moves from class j to i at the rate rᵢⱼ. That is exact if the pairs agree with one another. Raising
rᵢⱼ raises pᵢ against every other class, which their second method does not promise. Each rival adds
a little doubt, even a hopeless one, so one power then sharpens the result. That alone would make
rare classes rarer, so each class also gets a factor that restores its rate.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from scipy.linalg.lapack import dposv
from scipy.special import expit, log_expit

from svmlib.estimators.inputs import TrainingSet
from svmlib.estimators.left_out import LeftOut
from svmlib.estimators.one_vs_one import class_pairs, pair_numbers
from svmlib.kernels.points import Array

FARTHEST = 10.0  # margins. Left-out scores are clipped to this, so that no wild row decides.
STEEPEST = 100.0  # the prior's spread for a slope: scores that differ by about tol say nothing
SUREST = 20.0  # log odds. Beyond this a class's share would be lost in the coupling's rounding.
USUAL_SLOPE = 2.0  # where the search starts
MAX_STEPS = 100


class Calibration:
    """The sigmoids and the power that best predict left-out rows.

    Rows count by their sample weight alone, so class weights do not move the classes' rates.
    """

    def __init__(self, left_out: LeftOut, data: TrainingSet) -> None:
        k, labels, evidence = len(data.classes), data.labels, left_out.evidence
        # Weights say how much each row counts, but not how much is known.
        weights = data.sample_weight * (evidence.sum() / data.sample_weight.sum())
        self.k, own, scores = k, pair_numbers(k)[labels], np.empty((len(labels), k - 1))
        for rows, f in left_out.scores():
            scores[rows] = f[np.arange(len(rows))[:, None], own[rows]].clip(-FARTHEST, FARTHEST)
        doubt = _doubt(np.bincount(labels, evidence))[labels, None]
        targets = np.where(class_pairs(k)[own, 0] == labels[:, None], 1 - doubt, doubt)
        self.slopes, self.offsets = _fit_sigmoids(
            own.ravel(), scores.ravel(), targets.ravel(), weights.repeat(k - 1)
        )

        if k > 2:
            coupled = np.empty((len(labels), k))
            for rows, f in left_out.scores():
                coupled[rows] = self._coupled(f.clip(-FARTHEST, FARTHEST))
            self.power, self.log_factors = _fit_power(coupled.T.copy(), labels, weights)

    def _coupled(self, scores: Array) -> Array:
        """The logarithms of the p for which Σⱼ rᵢⱼ pⱼ = pᵢ Σⱼ rⱼᵢ and Σp = 1."""
        log_odds = (scores * self.slopes + self.offsets).clip(-SUREST, SUREST)
        (i, j), classes = class_pairs(self.k).T, np.arange(self.k)
        flow = np.zeros((len(scores), self.k, self.k))
        flow[:, i, j], flow[:, j, i] = expit(log_odds), expit(-log_odds)
        flow[:, classes, classes] = -flow.sum(axis=1)
        # Adding Σp = 1 to every equation of flow @ p = 0 makes the system regular.
        return np.log(np.linalg.solve(1 - flow, np.ones(self.k)))

    def log_probabilities(self, scores: Array) -> Array:
        """A column for each class, from a column for each pair."""
        if self.k == 2:
            return log_expit((scores * self.slopes + self.offsets) * [-1, 1])
        return _log_shares((self.power * self._coupled(scores) + self.log_factors).T).T


def _doubt(count: Array) -> Array:
    """Laplace's chance of an exception after this many cases. It keeps separable odds finite."""
    return 1 / (count + 2)


def _log_shares(logs: Array) -> Array:
    """SciPy's `log_softmax` of each column, which takes longer than the scores of a small model."""
    logs = logs - logs.max(axis=0)
    return logs - np.log(np.exp(logs).sum(axis=0))


def _descend(
    start: Array, loss: Callable[[Array], tuple[Array, Array]],
    newton: Callable[[Array, Array], tuple[Array, Array]],
) -> Array:  # fmt: skip
    """Newton's method, on a problem for each column of ``start``, or on just one.

    ``loss`` gives the losses and the probabilities; from those, ``newton`` gives a step to take
    away, and the rate at which that lowers each loss. A step is halved until it does no harm.
    """
    point, (least, p) = start, loss(start)
    for _ in range(MAX_STEPS):
        step, gain = newton(point, p)
        if (gain <= 1e-5 * least).all():  # this step squares that share
            return point - step
        found, p = loss(point - step)
        while (is_worse := found > least * (1 + 1e-9)).any():
            step = step / (1 + is_worse)
            found, p = loss(point - step)
        point, least = point - step, found
    return point


def _fit_sigmoids(pairs: Array, f: Array, targets: Array, weights: Array) -> Array:
    """For each pair, the slope ≥ 0 and the offset of least log loss."""

    def total(terms: Array) -> Array:
        return np.bincount(pairs, terms)

    def loss(line: Array) -> tuple[Array, Array]:
        z = line[0][pairs] * f + line[1][pairs]
        penalty = (line[0] / STEEPEST) ** 2 / 2
        return total(weights * (np.logaddexp(0, z) - targets * z)) + penalty, expit(z)

    def newton(line: Array, p: Array) -> tuple[Array, Array]:
        errors, curvatures = weights * (p - targets), weights * (p * (1 - p) + 1e-12)
        # About the mean of f, the slope and the level can be moved separately.
        mass = total(curvatures)
        mean = total(curvatures * f) / mass
        apart = f - mean[pairs]
        pull, excess = total(errors * apart) + line[0] / STEEPEST**2, total(errors)
        tilt = np.minimum(pull / (total(curvatures * apart**2) + STEEPEST**-2), line[0])
        return np.array([tilt, excess / mass - tilt * mean]), tilt * pull + excess**2 / mass

    flat = np.log(total(weights * targets) / total(weights * (1 - targets)))
    return _descend(np.array([np.full(len(flat), USUAL_SLOPE), flat]), loss, newton)


def _fit_power(logs: Array, labels: Array, weights: Array) -> tuple[float, Array]:
    """The power ≥ 0 and the log factors of least log loss, as if one more row had been wrong.

    Their prior is a unit normal about 1 and 0, which would leave the coupling as it is.
    ``logs`` has a row for each class.
    """
    k, doubt = len(logs), _doubt(weights.sum())
    is_true, start = labels == np.arange(k)[:, None], np.append(1.0, np.zeros(k))
    rivals = np.exp(_log_shares(np.where(is_true, -np.inf, logs)))
    counts = weights * ((1 - doubt) * is_true + doubt * rivals)
    observed, identity = counts.sum(axis=1), np.eye(k)

    def loss(point: Array) -> tuple[Array, Array]:
        log_p = _log_shares(point[0] * logs + point[1:, None])
        return (point - start) @ (point - start) / 2 - np.vdot(counts, log_p), np.exp(log_p)

    def newton(point: Array, p: Array) -> tuple[Array, Array]:
        expected, apart = weights * p, logs - (p * logs).sum(axis=0)
        pull, spread = point[0] - 1 - np.vdot(counts, apart), expected * apart
        totals, mixed = p @ weights, spread.sum(axis=1)
        excess = point[1:] + totals - observed
        among = identity * (1 + totals) - expected @ p.T
        # The factors' best step for a fixed power, and how that changes with the power's step.
        alone, following = dposv(among, np.array([excess, mixed]).T)[1].T
        curvature = 1 + np.vdot(spread, apart) - mixed @ following
        tilt = min((pull - mixed @ alone) / curvature, point[0])
        step = np.concatenate([[tilt], alone - tilt * following])
        return step, tilt * pull + step[1:] @ excess

    point = _descend(start, loss, newton)
    return float(point[0]), point[1:]
