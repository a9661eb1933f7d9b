"""Runs SciPy's and NumPy's own FFT tests, from the installed packages, with defft in their place."""

import sys

import numpy as np
import pytest
import scipy.fft

import defft

SCIPY = ["scipy.fft.tests.test_basic", "scipy.fft.tests.test_multithreading"]
NUMPY = ["numpy.fft.tests.test_pocketfft", "numpy.fft.tests.test_helper"]

# Part of a test's name, and why the test is left out. docs/python.md has the same list.
EXCLUDED = {}


def like_numpy(function):
    """NumPy has `out` where SciPy has `overwrite_x`, and calls the input `a`."""

    def call(a, *arguments, **options):
        return function(a, *arguments, **options)

    call.__name__ = function.__name__
    return call


class Substitute:
    def pytest_sessionstart(self):
        scipy.fft.set_global_backend(defft, only=True)
        for name in set(defft.__all__) & set(np.fft.__all__) - {"fftfreq", "rfftfreq", "fftshift", "ifftshift"}:
            setattr(np.fft, name, getattr(defft, name))

    def pytest_collection_modifyitems(self, config, items):
        excluded = [item for item in items if any(part in item.nodeid for part in EXCLUDED)]
        config.hook.pytest_deselected(items=excluded)
        items[:] = [item for item in items if item not in excluded]


if __name__ == "__main__":
    options = ["-q", "-p", "no:cacheprovider", "--pyargs", *SCIPY, *NUMPY, *sys.argv[1:]]
    sys.exit(pytest.main(options, [Substitute()]))
