"""The functions of `dual`, compiled as they stand, with the engine's loops in place of NumPy's."""

from typing import Any

from svmlib.dual import batch, choice, final_test, newton, optimality, rows, smo
from svmlib.engine import basis, sweeps  # noqa: F401 (they register their loops)
from svmlib.engine.jit import allocating, compiled, inner, replacing
from svmlib.engine.rows import subtract_rows
from svmlib.kernels.points import Array

function: Any
for function in (
    optimality.offset_bounds, optimality.offset_and_violation, optimality.duality_gap,
    final_test.standing, final_test.verdict, rows.row, smo.loop, smo.partner, smo.step, smo.snap,
    final_test.reopen, choice.take_evenly, batch.follow, batch.solve_one, batch.error_of,
    batch.grow,
):  # fmt: skip
    inner(function)
allocating(smo.smo)


@replacing(choice.count_from)
def count_from(values: Array, least: Any) -> int:
    count = 0
    for t in range(len(values)):
        count += values[t] >= least
    return count


_CALLED_FROM_PYTHON: list[Any] = [
    smo.smo, smo.snap, choice.survey, choice.choose_block, final_test.reopen, final_test.verdict,
    newton.advance, final_test.standing, batch.solve_batch, batch.grow,
]  # fmt: skip
COMPILED: dict[Any, Any] = {function: compiled(function) for function in _CALLED_FROM_PYTHON}
COMPILED[rows.subtract_rows] = compiled(subtract_rows)
