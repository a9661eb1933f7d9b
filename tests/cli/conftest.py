import os
import subprocess
from pathlib import Path

import numpy as np
import pytest


class Cli:
    """Runs the program in an empty folder."""

    program = os.path.abspath(os.environ.get("DEFFT_CLI", "build/defft"))

    def run(self, *arguments, env=None, **options):
        """For calls that may fail. A failure exits on the spot, so leaks are not looked for."""
        env = {**os.environ, "ASAN_OPTIONS": "detect_leaks=0", **(env or {})}
        return self.start(arguments, env=env, **options)

    def start(self, arguments, **options):
        command = [self.program, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)

    def output(self, *arguments):
        result = self.start(arguments)
        assert (result.returncode, result.stderr) == (0, "")
        return result.stdout

    def fft(self, source, *options):
        self.output("fft", source, "out.npy", *options)
        return np.load("out.npy")

    def check(self, source, expected, *options):
        """The output matches NumPy's to the output's own precision."""
        got = self.fft(source, *options)
        assert got.shape == expected.shape
        assert np.iscomplexobj(got) == np.iscomplexobj(expected)
        assert np.linalg.norm(got - expected) <= 8 * np.finfo(got.dtype).eps * np.linalg.norm(
            expected
        )
        return got

    def refuses(self, cause, source, *options, **run_options):
        """One line names the cause, and the folder stays as it was."""
        Path("out.npy").write_bytes(b"older result")
        before = sorted(os.listdir())
        result = self.run("fft", source, "out.npy", *options, **run_options)
        assert result.returncode in (1, 2)
        assert result.stderr.count("\n") == 1 and cause in result.stderr, result.stderr
        assert sorted(os.listdir()) == before
        assert Path("out.npy").read_bytes() == b"older result"


@pytest.fixture
def cli(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Cli()


@pytest.fixture
def noise():
    generator = np.random.default_rng(1)

    def draw(shape, dtype="c16"):
        dtype = np.dtype(dtype)
        if dtype.kind in "iu":
            limits = np.iinfo(dtype)
            values = generator.integers(limits.min, limits.max, shape, dtype.newbyteorder("="))
        else:
            values = generator.standard_normal(shape)
        if dtype.kind == "c":
            values = values + 1j * generator.standard_normal(shape)
        return (values > 0 if dtype.kind == "b" else values).astype(dtype)

    return draw
