"""Runs SciPy's and NumPy's own FFT tests from the installed packages, on defft with no fallback."""

import multiprocessing
import re
import sys

import defft
import numpy as np
import pytest
import scipy.fft
import scipy.fft._pocketfft

MODULES = [
    "scipy.fft.tests.test_basic",
    "scipy.fft.tests.test_multithreading",
    "scipy.fft.tests.test_real_transforms",
    "scipy.fft._pocketfft.tests.test_basic",
    "scipy.fft._pocketfft.tests.test_real_transforms",
    "numpy.fft.tests.test_pocketfft",
]

# Patterns in the names of the tests that are left out. docs/python.md gives the reasons.
EXCLUDED = [
    r"(?i)longdouble",
    r"TestFFT1D::test_(fft_bad_out|ifft\[)",
    r"TestFFT1D::test_(s_axes_none|s_contains_none)",
    r"TestFFT1D::test_rfftn$",
    r"^[^:]*::test_definition\[\d+-3-float32",
]


class Substitute:
    def pytest_sessionstart(self):
        scipy.fft.set_global_backend(defft, only=True)
        for name in filter(re.compile(r"i?[rh]?fft[2n]?").fullmatch, defft.__all__):
            setattr(np.fft, name, getattr(defft, name))
            setattr(scipy.fft._pocketfft, name, getattr(defft, name))
        for name in filter(re.compile(r"i?d[cs]tn?").fullmatch, defft.__all__):
            setattr(scipy.fft._pocketfft.realtransforms, name, getattr(defft, name))

    def pytest_collection_modifyitems(self, config, items):
        multiprocessing.set_start_method("fork", force=True)  # a fresh process would use SciPy
        excluded = [item for item in items if any(re.search(p, item.nodeid) for p in EXCLUDED)]
        config.hook.pytest_deselected(items=excluded)
        items[:] = [item for item in items if item not in excluded]


if __name__ == "__main__":
    options = ["-q", "-p", "no:cacheprovider", "--pyargs", *MODULES, *sys.argv[1:]]
    sys.exit(pytest.main(options, [Substitute()]))
