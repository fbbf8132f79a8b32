"""Checked numbers, for the parts of a problem and the arguments of its functions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from loopcheck.errors import InputError

Array = NDArray[np.float64]
LARGEST = 1e15


def numbers(values: Any, size: int, what: str, *, signed: bool = False, unlimited: bool = False) -> Array:
    """Return `size` checked numbers as a read-only array; a single number is repeated."""
    try:
        array = np.array(np.broadcast_to(np.asarray(values, dtype=float), size))
    except (TypeError, ValueError, OverflowError):
        raise InputError(
            f"{what} must be a number" + (f", or {size} numbers." if size > 1 else ".")
        ) from None
    fine = (np.abs(array) <= LARGEST) & (signed | (array >= 0)) | (unlimited & (array == np.inf))
    if not fine.all():
        least = f"{-LARGEST:g}" if signed else "0"
        raise InputError(f"{what} is {array[~fine][0]:g}.", f"Give a number from {least} to {LARGEST:g}.")
    array.flags.writeable = False
    return array


def matrix(values: Any, complaint: str) -> Array:
    """Return a table of finite numbers, with at least one in it."""
    try:
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        raise InputError(complaint) from None
    if array.ndim != 2 or not array.size or not np.isfinite(array).all():
        raise InputError(complaint)
    return array


def whole(value: Any, what: str) -> int:
    """Return a checked count."""
    (count,) = numbers(value, 1, what)
    if count != int(count):
        raise InputError(f"{what} is {count:g}.", "Give a whole number.")
    return int(count)
