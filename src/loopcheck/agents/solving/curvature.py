"""Whether a matrix of blocks is positive semidefinite, by counting the signs of its pivots."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from loopcheck.agents.solving.blocks import Blocks
from loopcheck.agents.solving.elimination import assembled, eliminate
from loopcheck.vi.linear import PINNED

ROUNDING = 1e-9  # an eigenvalue below zero by this share of its row's entries counts as zero


def semidefinite(
    blocks: Blocks,
    unknowns: Mapping[str, Any],
    level: Mapping[str, Any] | None = None,
    rounding: float = ROUNDING,
) -> bool:
    """Tell whether the symmetric part has no negative eigenvalue, once the sums' own unknowns are gone.

    `unknowns` marks, for each family that is not a sum, the members to hold still. The members marked in
    `level` are constraints, and only the directions that keep them level count. Each sum and each such
    constraint accounts for one negative eigenvalue of the bordered matrix; Sylvester's law counts the rest.
    """
    level = level or {}
    sums = {name: shape for name, shape in blocks.shapes.items() if name not in unknowns}
    duals = {f"dual {name}": shape for name, shape in sums.items()}
    form = Blocks({name: blocks.shapes[name] for name in unknowns} | duals | sums, {})
    for (row, column, pattern), array in blocks.arrays.items():
        block = (f"dual {row}", array) if row in sums else (row, array * (-0.5 if row in level else 0.5))
        form.add(block[0], column, pattern, block[1])
        form.add(*form.transposed(block[0], column, pattern, block[1]))
    if not all(np.isfinite(array).all() for array in form.arrays.values()):
        return False
    form = Blocks(form.shapes, {key: array for key, array in form.arrays.items() if array.any()})
    curved = [name for name in blocks.shapes if name not in level]
    sizes = form.times({name: np.ones((1,) * len(blocks.shapes[name])) for name in curved}, size=True)
    peaks = [float(sizes[name].max()) for name in unknowns if name not in level]
    least = 1e-3 * ROUNDING * min((peak for peak in peaks if peak > 0), default=1.0)
    for name in unknowns:
        if name in level:
            form.add_diagonal(
                name, np.where(level[name], -1e-12 * sizes[name] ** 2 / max([*peaks, least]) - 1e-30, PINNED)
            )
        else:
            lift = np.where(sizes[name] > 0, rounding * sizes[name], least)
            form.add_diagonal(name, np.where(unknowns[name], PINNED, lift))
    expected = sum(map(math.prod, sums.values()))
    expected += sum(int(np.broadcast_to(mask, blocks.shapes[name]).sum()) for name, mask in level.items())
    try:
        with np.errstate(all="ignore"):
            return _negatives(form) == expected
    except (np.linalg.LinAlgError, RuntimeError):
        return False


def _negatives(form: Blocks) -> int:
    steps, core = eliminate(form)
    count = 0
    for step in steps:
        shape = form.shapes[step.name]
        if step.stack is None:
            count += int(np.count_nonzero(~(np.broadcast_to(step.inverse, shape) < 0)))
        else:
            count += _negative_eigenvalues(step.stack)
    if isinstance(matrix := assembled(core), np.ndarray):
        return count + (_negative_eigenvalues(matrix) if core.order else 0)
    from scipy.sparse.linalg import splu

    factors = splu(matrix.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    if (factors.perm_r != factors.perm_c).any():
        raise np.linalg.LinAlgError("a pivot is zero")
    return count + int((factors.U.diagonal() < 0).sum())


def _negative_eigenvalues(matrices: Any) -> int:
    for _ in range(3):
        scale = 1 / np.sqrt(np.maximum(np.abs(matrices).max(axis=-1), 1e-300))
        matrices = matrices * scale[..., None] * scale[..., None, :]
    return int((np.linalg.eigvalsh(matrices) < 0).sum())
