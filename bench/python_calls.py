"""Time calls from Python: defft beside each array library's own FFT, on tiny and large arrays."""

import argparse
import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import defft
import numpy as np

TINY_CALLS = 1000
SAMPLES = 9


class Peer(NamedTuple):
    name: str
    fft: Any
    put: Callable[[Any], Any]
    wait: Callable[[Any], Any]
    large_rows: int


def peers(names: list[str]) -> Iterator[Peer]:
    if "numpy" in names:
        import scipy.fft

        yield Peer("scipy.fft", scipy.fft, np.asarray, lambda _: None, 512)
    if "torch" in names:
        import torch

        yield Peer("torch.fft cpu", torch.fft, torch.tensor, lambda _: None, 512)
        if torch.cuda.is_available():
            put, wait = lambda x: torch.tensor(x).cuda(), lambda _: torch.cuda.synchronize()
            yield Peer("torch.fft cuda", torch.fft, put, wait, 16384)
    if "cupy" in names:
        import cupy

        yield Peer("cupy.fft", cupy.fft, cupy.array, lambda y: y.device.synchronize(), 16384)
    if "jax" in names:
        import jax

        rows = 512 if jax.default_backend() == "cpu" else 16384
        name = f"jax {jax.default_backend()}"
        yield Peer(name, jax.numpy.fft, jax.device_put, jax.block_until_ready, rows)


def microseconds(peer: Peer, functions: list[Any], x: Any, calls: int) -> list[float]:
    """The median time of one call in a run of them, for each function. The first round warms up."""
    times: list[list[float]] = [[] for _ in functions]
    for _ in range(SAMPLES + 1):
        for function, samples in zip(functions, times):
            start = time.perf_counter()
            for _ in range(calls):
                y = function(x)
            peer.wait(y)
            samples.append(1e6 * (time.perf_counter() - start) / calls)
    return [statistics.median(samples[1:]) for samples in times]


def compare(peer: Peer, name: str, shape: tuple[int, int], calls: int) -> None:
    data = np.random.default_rng().random((shape[0], 2 * shape[1]), np.float32)
    x = peer.put(data[:, : shape[1]].copy() if name == "rfft2" else data.view(np.complex64))
    ours, theirs = microseconds(peer, [getattr(defft, name), getattr(peer.fft, name)], x, calls)
    print(f"{peer.name:15}{name:6}{shape!s:15}{ours:10.2f}{theirs:10.2f}{theirs / ours:8.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libraries", nargs="+", choices=["numpy", "torch", "cupy", "jax"])
    names = parser.parse_args().libraries
    print(f"{'microseconds a call, f32':36}{'defft':>10}{'peer':>10}{'speedup':>8}")
    for peer in peers(names):
        compare(peer, "fft", (1, 64), TINY_CALLS)
        compare(peer, "rfft2", (16, 16), TINY_CALLS)
        compare(peer, "fft", (peer.large_rows, 4096), 3 if peer.large_rows < 1000 else 40)


if __name__ == "__main__":
    main()
