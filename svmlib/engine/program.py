"""A kernel's formula, recorded as a program for compiled code."""

from __future__ import annotations

from typing import Any

import numpy as np

from svmlib.kernels.points import Array

# The instructions of a stack machine. The first five push a value.
# EXPANDED is DISTANCE as ‖x‖² − 2x·z + ‖z‖², which takes half the operations of differences.
NUMBER, INNER, DISTANCE, EXPANDED, LOOK_UP, EXP, POWER, ADD, MULTIPLY = range(9)


class Program:
    """Records a formula. Given in place of pairs of points, it returns programs for values."""

    def __init__(self, *steps: tuple[int, Any, Any]) -> None:
        self.steps = steps

    def number(self, value: Any) -> Program:
        return Program((NUMBER, value, 0))

    def inner(self, scale: Any, shift: Any) -> Program:
        return Program((INNER, scale, shift))

    def squared_distance(self, scale: Any) -> Program:
        return Program((DISTANCE, scale, 0))

    def exp(self, values: Program) -> Program:
        """Only of values ≤ 0, as in every kernel of svmlib's own."""
        return Program(*values.steps, (EXP, 0, 0))

    def power(self, values: Program, degree: int) -> Program:
        return Program(*values.steps, (POWER, degree, 0))

    def __add__(self, other: Program) -> Program:
        return Program(*self.steps, *other.steps, (ADD, 0, 0))

    def __mul__(self, other: Program) -> Program:
        return Program(*self.steps, *other.steps, (MULTIPLY, 0, 0))

    @property
    def code(self) -> Array:
        """A row for each instruction: its name and two numbers."""
        return np.array(self.steps, dtype=np.float64)

    @property
    def gamma(self) -> float | None:
        """γ, if this is exp(−γ‖x−z‖²)."""
        is_gaussian = [step[0] for step in self.steps] == [DISTANCE, EXP]
        return -float(self.steps[0][1]) if is_gaussian else None
