"""CuPy arrays: on their device and the current stream, with scratch from CuPy's pool."""

from typing import Any

import cupy

from . import _core
from ._arrays import Layout, NumpyLike
from ._problem import Shape


class CupyLibrary(NumpyLike):
    module = cupy
    array_type = cupy.ndarray

    def on_device(self, x: Any) -> Any:
        return None if x.data.device_id == cupy.cuda.runtime.getDevice() else x.device

    def layout(self, x: Any) -> Layout:
        return x.shape, x.strides, x.dtype, x.data.device_id

    def address(self, x: Any) -> int:
        return int(x.data.ptr)

    def empty(self, like: Any, shape: Shape, dtype: Any) -> Any:
        return cupy.ndarray(shape, dtype)

    def run(self, plan: _core.Plan, workspace_bytes: int, x: Any, out: Any) -> None:
        stream = cupy.cuda.get_current_stream().ptr
        if workspace_bytes:
            workspace = cupy.cuda.alloc(workspace_bytes)
            plan.run(x.data.ptr, out.data.ptr, stream, workspace.ptr, workspace_bytes)
        else:
            plan.run(x.data.ptr, out.data.ptr, stream)


library = CupyLibrary()
