"""The switch for the drop-in cuFFT."""

import ctypes
import functools
import os
from pathlib import Path


def is_loaded(name: str) -> bool:
    try:
        ctypes.CDLL(name, os.RTLD_NOLOAD)
    except OSError:
        return False
    return True


@functools.cache
def replace_cufft() -> None:
    """Make PyTorch, CuPy and JAX call defft in place of cuFFT. Call it before importing them."""
    libraries = sorted(Path(__file__).with_name("cufft").iterdir(), reverse=True)
    for library in libraries:
        if is_loaded(library.name):
            raise RuntimeError(
                f"{library.name} is loaded already: call defft.replace_cufft() before importing "
                "PyTorch, CuPy or JAX"
            )
    for library in libraries:
        ctypes.CDLL(str(library), os.RTLD_GLOBAL)
