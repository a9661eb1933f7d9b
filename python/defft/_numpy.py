"""NumPy arrays, and whatever NumPy turns into one."""

from typing import Any

import numpy as np

from . import _core
from ._arrays import HOST, Layout, NumpyLike
from ._problem import Shape, Work


class NumpyLibrary(NumpyLike):
    module = np
    array_type = np.ndarray

    def layout(self, x: Any) -> Layout:
        return x.shape, x.strides if x.flags.aligned else None, x.dtype, HOST

    def address(self, x: Any) -> int:
        return _core.address(x)

    def empty(self, like: Any, shape: Shape, dtype: Any) -> Any:
        return np.empty(shape, dtype)

    def run(self, plan: _core.Plan, workspace_bytes: int, x: Any, out: Any) -> None:
        plan.run(x, out)

    def check_out(self, x: Any, out: Any, work: Work) -> None:
        super().check_out(x, out, work)
        if not out.flags.writeable:
            raise ValueError("out is read-only")


library = NumpyLibrary()
