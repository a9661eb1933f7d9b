"""The number of CPU threads, with SciPy's rules."""

import contextlib
import operator
import os
from collections.abc import Iterator
from contextvars import ContextVar

CORES = os.cpu_count() or 1

# Inside set_workers, its count.
chosen: ContextVar[int | None] = ContextVar("workers", default=None)


def thread_count(workers: int) -> int:
    workers = operator.index(workers)
    if workers == 0:
        raise ValueError("workers must not be zero")
    if workers < -CORES:
        raise ValueError(f"workers value out of range: {workers} is less than {-CORES}")
    return min(workers, 1 << 16) if workers > 0 else CORES + 1 + workers


@contextlib.contextmanager
def set_workers(workers: int) -> Iterator[None]:
    """Set the default number of CPU threads within a `with` block; -1 means one for each core."""
    token = chosen.set(thread_count(workers))
    try:
        yield
    finally:
        chosen.reset(token)


def get_workers() -> int:
    """Return the default number of CPU threads for NumPy arrays."""
    return chosen.get() or 1
