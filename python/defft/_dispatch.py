"""Finds the library of an array. Its support is imported when the first such array arrives."""

import sys
from typing import Any

import numpy as np

from . import _numpy
from ._arrays import Library

known: dict[type, Library] = {np.ndarray: _numpy.library}


def is_from(x: Any, module: str, name: str) -> bool:
    return module in sys.modules and isinstance(x, getattr(sys.modules[module], name))


def find_library(x: Any) -> Library | None:
    if is_from(x, "torch", "Tensor"):
        from . import _torch

        return _torch.library
    if is_from(x, "cupy", "ndarray"):
        from . import _cupy

        return _cupy.library
    if is_from(x, "jax", "Array"):
        from . import _jax

        return _jax.library
    return None


def adopt(x: Any) -> tuple[Library, Any]:
    """Return the library of `x`, and `x` as one of its arrays."""
    library = known.get(type(x))
    if library is None:
        library = find_library(x)
        if library is None:
            return _numpy.library, np.asarray(x)
        known[type(x)] = library
    return library, x
