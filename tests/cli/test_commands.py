"""The options of `defft fft`, its output file, and the other commands."""

import os
import pty
import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("axes", [(-1,), (0,), (1,), (2, 0), (0, 1, 2)])
def test_each_kind_along_any_axes(cli, noise, order, axes):
    real, spectrum = noise((6, 5, 7), "f8"), noise((6, 5, 7))
    np.save("real.npy", np.asarray(real, order=order))
    np.save("spectrum.npy", np.asarray(spectrum, order=order))
    option = "--axes=" + ",".join(map(str, axes))
    cli.check("spectrum.npy", np.fft.fftn(spectrum, axes=axes), option)
    cli.check("real.npy", np.fft.ifftn(real, axes=axes), option, "--inverse")
    cli.check("real.npy", np.fft.rfftn(real, axes=axes), option, "--real")
    cli.check("spectrum.npy", np.fft.irfftn(spectrum, axes=axes), option, "--real", "--inverse")


def test_odd_real_length_norm_and_precision(cli, noise):
    x = noise((3, 8), "c8")
    np.save("x.npy", x)
    x = x.astype("c16")
    cli.check("x.npy", np.fft.irfft(x, 15), "--real", "--inverse", "--real-length", 15)
    cli.check("x.npy", np.fft.fft(x, norm="ortho"), "--norm", "ortho")
    assert cli.check("x.npy", np.fft.fft(x), "--precision", "f64").dtype == "c16"


def test_more_axes_than_the_library_takes(cli, noise):
    x = noise((2,) * 11)
    np.save("x.npy", x)
    cli.check("x.npy", np.fft.fft(x, axis=4), "--axes", 4)
    cli.refuses("more than 8 axes", "x.npy", "--axes", "0,2,4,6,8")


@pytest.mark.parametrize(
    "shape, axes", [((701, 300), (1,)), ((300, 701), (0,)), ((2, 50, 101, 30), (1, 3))]
)
def test_pieces_join_up(cli, noise, shape, axes):
    x = noise(shape, ">i8")
    np.save("x.npy", x)
    options = ["--axes", ",".join(map(str, axes)), "--memory", 1]
    cli.check("x.npy", np.fft.fftn(x, axes=axes), *options)
    cli.check("x.npy", np.fft.rfftn(x, axes=axes), *options, "--real")


def sparse_recording(mebibytes):
    with open("long.cf32", "wb") as file:
        file.truncate(mebibytes << 20)
    return ["fft", "long.cf32", "out.npy", "--format=cf32", "--length=1024", "--device=cpu"]


def test_memory_does_not_grow_with_the_file(cli):
    def peak_mebibytes(size):
        process = subprocess.Popen([cli.program, *sparse_recording(size), "--memory=4"])
        while process.poll() is None:
            lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
            yield from (int(line.split()[1]) >> 10 for line in lines if line.startswith("VmHWM"))
            time.sleep(0.002)
        assert process.returncode == 0

    assert max(peak_mebibytes(128)) < 96
    assert np.load("out.npy", mmap_mode="r").shape == (16384, 1024)


def test_progress_shows_on_a_terminal(cli):
    terminal, line = pty.openpty()
    subprocess.run([cli.program, *sparse_recording(2), "--memory=1"], stderr=line, check=True)
    assert b" 50%" in os.read(terminal, 4096)
    os.close(terminal)
    os.close(line)


def test_a_signal_leaves_nothing(cli):
    process = subprocess.Popen([cli.program, *sparse_recording(4096), "--memory=1"])
    while not any(file.stat().st_size for file in Path().glob(".defft-*")):
        assert process.poll() is None
    process.terminate()
    assert process.wait() == -signal.SIGTERM
    assert os.listdir() == ["long.cf32"]


def test_a_failed_write_keeps_the_older_file(cli, noise):
    np.save("x.npy", noise(4096))

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    cli.refuses("File too large", "x.npy", "--device=cpu", preexec_fn=limit)


def test_replacing_keeps_the_link_and_the_mode(cli, noise):
    x = noise(10)
    np.save("x.npy", x)
    Path("kept.npy").touch(0o600)
    Path("out.npy").symlink_to("kept.npy")
    cli.check("x.npy", np.fft.fft(x))
    assert Path("out.npy").is_symlink() and Path("kept.npy").stat().st_mode & 0o777 == 0o600


def test_output_may_be_the_input_or_raw(cli, noise):
    x = noise((3, 10))
    np.save("out.npy", x)
    cli.output("fft", "out.npy", "spectrum é.raw")
    spectrum = cli.check("out.npy", np.fft.fft(x))
    assert Path("spectrum é.raw").read_bytes() == spectrum.tobytes()


@pytest.mark.parametrize(
    "options, cause",
    [
        ("--axes 2", "no axis 2"),
        ("--axes 1,-1", "named twice"),
        ("--axes 0;1", "commas"),
        ("--real", "holds complex"),
        ("--real --inverse --real-length 5", "needs 3 bins"),
        ("--real-length 5", "goes with"),
        ("--length 2", "has 2 axes"),
        ("--memory 0", "positive"),
        ("--norm unit", "backward|ortho"),
        ("--device tpu", "cpu|cuda"),
        ("--format int16", "as in ci16"),
        ("--fast", "--fast is not an option"),
        ("--axes", "needs a value"),
        ("third.npy", "an input file and an output file"),
    ],
)
def test_bad_options(cli, noise, options, cause):
    np.save("x.npy", noise((3, 4)))
    cli.refuses(cause, "x.npy", *options.split())


def test_bad_output_names(cli, noise):
    np.save("x.npy", noise(4))
    assert "must end in .npy" in cli.run("fft", "x.npy", "out.png").stderr
    assert "No such file" in cli.run("fft", "x.npy", "nowhere/out.npy").stderr
    assert os.listdir() == ["x.npy"]


def test_asking_for_a_missing_gpu(cli, noise):
    np.save("x.npy", noise(4))
    hidden = {"CUDA_VISIBLE_DEVICES": ""}
    reason = cli.run("info", env=hidden).stdout.split("cuda: none (")[1].rstrip(")\n")
    cli.refuses(reason, "x.npy", "--device", "cuda", env=hidden)


def test_explain(cli):
    assert "trips through memory: 1" in cli.output("explain", "c2c", "100b,64", "host")
    assert "in=i16" in cli.output("explain", "c2c 4b,50000 in=i16")
    result = cli.run("explain", "c2c 12 f128")
    assert result.returncode == 2 and "f128" in result.stderr


def test_info(cli, noise):
    np.save("x.npy", np.asfortranarray(noise((3, 4), "c8")))
    assert cli.output("info", "x.npy") == ".npy, complex f32, shape (3, 4), Fortran order\n"
    assert cli.output("info").startswith(cli.output("--version"))


def test_verify(cli):
    assert cli.output("verify").endswith(" passed, 0 failed\n")
