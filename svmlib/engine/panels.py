"""Inner products and squared distances of four points with a *panel* of many.

A panel holds its points coordinate by coordinate, so that each lane of a vector register works on
one point, and no point's values depend on its neighbours. There is a panel for each kind of table.
Its ``width`` is the number of points, rounded up to whole vectors by repeating the last.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from svmlib.engine.jit import allocating, by_type, inner
from svmlib.engine.lanes import BYTES, load, repeated, store
from svmlib.engine.program import DISTANCE, EXPANDED, INNER
from svmlib.engine.tiles import STRETCH, WIDE, Sparse, Stored
from svmlib.kernels.distances import CANCELLED
from svmlib.kernels.points import Array

COMMON = 32  # a sparse column is held dense if more than one point in this many has it


class Panel(NamedTuple):
    values: Array  # the coordinates, and then the squared norms if the points are `WIDE`
    width: int
    rows: Array  # the points, in their table
    table: Array


class SparsePanel(NamedTuple):
    values: Array  # the squared norms, and then each common column
    width: int
    rows: Array
    table: Sparse
    slots: Array  # column c occurs if columns[slots[c]] == c; other entries are arbitrary
    columns: Array
    places: Array  # for each slot, where its column begins in ``values``; 0 if it is rare
    ends: Array  # a rare column is entries[ends[slot] : ends[slot + 1]], at those ``positions``
    positions: Array
    entries: Array


@allocating
def aligned(size: int, like: Array) -> Array:
    """`tiles.aligned_array`, for compiled code."""
    memory = np.empty(size + 16, like.dtype)
    start = (64 - np.int64(memory.ctypes.data) % 64) // like.itemsize
    return memory[start : start + size]


@inner
def four_from(rows: Array, first: int, end: int) -> Any:
    """Four rows from the first, of which those beyond the end repeat the last."""
    last = end - 1
    return (
        rows[min(first, last)], rows[min(first + 1, last)],
        rows[min(first + 2, last)], rows[min(first + 3, last)],
    )  # fmt: skip


def _pack_dense(Z: Array, rows: Array) -> Panel:
    lanes, d = BYTES // Z.itemsize, Z.shape[1]
    width = len(rows) + -len(rows) % lanes
    values = aligned(width * (d + 1), Z)
    for t in range(0, width, 4):
        first, (r0, r1, r2, r3) = (t - t % lanes) * d + t % lanes, four_from(rows, t, len(rows))
        for column in range(d):
            at = np.uint64(first + column * lanes)
            values[at], values[at + np.uint64(1)] = Z[r0, column], Z[r1, column]
            values[at + np.uint64(2)], values[at + np.uint64(3)] = Z[r2, column], Z[r3, column]
    for t in range(width if d >= WIDE else 0):
        values[width * d + t] = _squared_norm(Z[rows[min(t, len(rows) - 1)]])
    return Panel(values, width, rows, Z)


@inner
def _squared_norm(x: Array) -> float:
    total = 0.0
    for k in range(len(x)):
        total += np.float64(x[k]) * x[k]
    return total


def _four_dense(
    X: Array, four: Any, panel: Panel, name: float, scale: Any, shift: Any, out: Array
) -> None:
    lanes, d, width = BYTES // X.itemsize, X.shape[1], panel.width
    factor = repeated(X.dtype.type(-2) if name == EXPANDED else scale)
    x0, x1, x2, x3 = X[four[0]], X[four[1]], X[four[2]], X[four[3]]
    for t in range(0, width, lanes):
        s0 = s1 = s2 = s3 = repeated(X.dtype.type(0))
        if name == DISTANCE:
            for k in range(d):
                z = load(panel.values, t * d + k * lanes)
                d0, d1 = z - repeated(x0[k]), z - repeated(x1[k])
                d2, d3 = z - repeated(x2[k]), z - repeated(x3[k])
                s0, s1, s2, s3 = s0 + d0 * d0, s1 + d1 * d1, s2 + d2 * d2, s3 + d3 * d3
        else:
            for first in range(0, d, STRETCH):
                p0 = p1 = p2 = p3 = repeated(X.dtype.type(0))
                for k in range(np.uint64(first), np.uint64(min(first + STRETCH, d))):
                    z = load(panel.values, t * d + np.int64(k) * lanes)
                    p0, p1 = p0 + z * repeated(x0[k]), p1 + z * repeated(x1[k])
                    p2, p3 = p2 + z * repeated(x2[k]), p3 + z * repeated(x3[k])
                s0, s1, s2, s3 = s0 + p0, s1 + p1, s2 + p2, s3 + p3
        store(out, t, s0 * factor + repeated(shift))
        store(out, t + width, s1 * factor + repeated(shift))
        store(out, t + 2 * width, s2 * factor + repeated(shift))
        store(out, t + 3 * width, s3 * factor + repeated(shift))
    for r in range(4 if name == EXPANDED else 0):
        _add_norms(X[four[r]], panel, scale, out[r * width : (r + 1) * width])


@inner
def _add_norms(x: Array, panel: Panel, scale: Any, row: Array) -> None:
    """Turn −2x·z into scale ‖x−z‖², from differences wherever the sum loses too many digits."""
    real, norms = row.dtype.type, panel.values[panel.width * len(x) :]
    own, least, lost = real(_squared_norm(x)), real(CANCELLED * abs(scale)), False
    for t in range(0, len(row), BYTES // row.itemsize):
        store(row, t, (repeated(own) + load(norms, t) + load(row, t)) * repeated(scale))
    for t in range(len(row)):
        lost |= not abs(row[t]) > least * (own + norms[t])
    for t in range(len(panel.rows) if lost else 0):
        if not abs(row[t]) > least * (own + norms[t]):
            z, total = panel.table[panel.rows[t]], 0.0
            for k in range(len(x)):
                total += np.float64(x[k] - z[k]) * (x[k] - z[k])
            row[t] = scale * total


@inner
def _slot(slots: Array, columns: Array, count: int, column: int) -> int:
    """The slot of a column, or −1. Testing it spares the clearing of millions of slots."""
    slot = slots[column]
    return slot if 0 <= slot < count and columns[slot] == column else -1


def _pack_sparse(Z: Sparse, rows: Array) -> SparsePanel:
    width, total, count = len(rows) + -len(rows) % (4 * BYTES // Z.data.itemsize), 0, 0
    for row in rows:
        total += Z.indptr[row + 1] - Z.indptr[row]
    slots, columns = np.empty(Z.columns, np.int64), np.empty(total, np.int64)
    places, ends = np.empty(total, np.int64), np.empty(total + 2, np.int64)
    for row in rows:
        for entry in range(Z.indptr[row], Z.indptr[row + 1]):
            column = Z.indices[entry]
            if _slot(slots, columns, count, column) < 0:
                slots[column], columns[count], places[count] = count, column, 0
                count += 1
            places[slots[column]] += 1
    size, ends[0], ends[1] = width, 0, 0
    for slot in range(count):
        is_common = places[slot] * COMMON > width
        ends[slot + 2] = ends[slot + 1] + (0 if is_common else places[slot])
        places[slot] = size * is_common
        size += width * is_common
    values, positions, entries = (
        aligned(size, Z.data),
        np.empty(total, np.int64),
        aligned(total, Z.data),
    )
    for k in range(size):
        values[k] = 0
    for t in range(len(rows)):
        first, last = Z.indptr[rows[t]], Z.indptr[rows[t] + 1]
        for entry in range(first, last):
            slot, z = slots[Z.indices[entry]], Z.data[entry]
            if places[slot]:
                values[places[slot] + t] = z
            else:
                positions[ends[slot + 1]], entries[ends[slot + 1]] = t, z
                ends[slot + 1] += 1
        values[t] = _squared_norm(Z.data[first:last])
    return SparsePanel(
        values, width, rows, Z, slots, columns[:count], places, ends, positions, entries
    )


def _four_sparse(
    X: Sparse, four: Any, panel: SparsePanel, name: float, scale: Any, shift: Any, out: Array
) -> None:
    real, lanes, width, distance = out.dtype.type, BYTES // out.itemsize, panel.width, name != INNER
    factor, count = real(-2 * scale if distance else scale), len(panel.columns)
    for r in range(4):
        row = out[r * width : (r + 1) * width]
        first, last = X.indptr[four[r]], X.indptr[four[r] + 1]
        own = real(scale * _squared_norm(X.data[first:last]))
        for t in range(width):
            row[t] = scale * panel.values[t] + own if distance else shift
        # Common columns wait until there are four, so as to store less often.
        p0 = p1 = p2 = p3 = waiting = 0
        x0 = x1 = x2 = x3 = real(0)
        for entry in range(first, last):
            slot = _slot(panel.slots, panel.columns, count, X.indices[entry])
            x = factor * X.data[entry]
            if slot >= 0 and panel.places[slot]:
                p0, p1, p2, p3, x0, x1, x2, x3 = panel.places[slot], p0, p1, p2, x, x0, x1, x2
                waiting += 1
            elif slot >= 0:
                for k in range(panel.ends[slot], panel.ends[slot + 1]):
                    row[np.uint64(panel.positions[k])] += x * panel.entries[k]
            if waiting == 4 or (waiting and entry == last - 1):
                for t in range(0, width, lanes):
                    total = load(row, t) + repeated(x0) * load(panel.values, p0 + t)
                    total = total + repeated(x1) * load(panel.values, p1 + t)
                    total = total + repeated(x2) * load(panel.values, p2 + t)
                    store(row, t, total + repeated(x3) * load(panel.values, p3 + t))
                x0 = x1 = x2 = x3 = real(0)
                waiting = 0
        # Points near each other but far from the origin have lost their distance to cancellation.
        if distance and abs(own) > 100:
            for t in range(len(panel.rows)):
                if not abs(row[t]) > 1e-3 * abs(own):
                    row[t] = scale * _sparse_distance(X, four[r], panel.table, panel.rows[t])


@inner
def _sparse_distance(X: Sparse, i: int, Z: Sparse, j: int) -> float:
    a, b, total = X.indptr[i], Z.indptr[j], 0.0
    while a < X.indptr[i + 1] or b < Z.indptr[j + 1]:
        of_x = X.indices[a] if a < X.indptr[i + 1] else X.columns
        of_z = Z.indices[b] if b < Z.indptr[j + 1] else X.columns
        difference = (X.data[a] if of_x <= of_z else 0.0) - (Z.data[b] if of_z <= of_x else 0.0)
        total += difference * difference
        a, b = a + (of_x <= of_z), b + (of_z <= of_x)
    return total


def _pack_stored(Z: Stored, rows: Array) -> Panel:
    return Panel(Z.matrix[0], len(rows) + -len(rows) % (BYTES // 4), rows, Z.matrix)


def _four_stored(
    X: Stored, four: Any, panel: Panel, name: float, scale: Any, shift: Any, out: Array
) -> None:
    K, width = X.matrix, panel.width
    K0, K1, K2, K3 = K[four[0]], K[four[1]], K[four[2]], K[four[3]]
    out1, out2, out3 = out[width:], out[2 * width :], out[3 * width :]
    for t in range(width):
        z = np.uint64(panel.rows[np.uint64(min(t, len(panel.rows) - 1))])
        out[t], out1[t], out2[t], out3[t] = K0[z], K1[z], K2[z], K3[z]


def _for_table(of_dense: Any, of_sparse: Any, of_stored: Any) -> Any:
    """For `by_type`: the choice of a function by the kind of table."""
    variants = {None: of_dense, Sparse: of_sparse, Stored: of_stored}
    return lambda table: variants[getattr(table, "instance_class", None)]


# pack(Z, rows) is the panel of those rows of the table Z.
pack = by_type(_for_table(_pack_dense, _pack_sparse, _pack_stored), allocates=True)
# four_rows(X, four, panel, name, scale, shift, out) writes a row of `out` for each of four
# rows x of X: scale x·z + shift if the instruction is INNER, and otherwise scale ‖x−z‖².
four_rows = by_type(_for_table(_four_dense, _four_sparse, _four_stored))
