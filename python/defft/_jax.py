"""JAX arrays. XLA owns the buffers and the stream, and calls back to have the plan queued."""

import functools
from typing import Any

import jax
import jax.numpy as jnp
from jax.experimental.buffer_callback import buffer_callback

from ._arrays import HOST, Layout, Library, Recipes
from ._problem import Request, Work, packed_strides, pinned, resolve

DLPACK_CUDA = 2


class JaxLibrary(Library):
    module = jnp
    integer_precision = "f32"

    def default_workers(self) -> int:
        return 0

    def layout(self, x: Any) -> Layout:
        kind, number = x.__dlpack_device__()
        shape = tuple(x.shape)
        return shape, packed_strides(shape), x.dtype, number if kind == DLPACK_CUDA else HOST

    def stage(self, x: Any, work: Work) -> Any:
        shape = work.in_shape + x.shape[len(work.in_shape) :]
        padding = [(0, max(wanted - present, 0)) for wanted, present in zip(shape, x.shape)]
        return jnp.pad(x.astype(work.in_dtype), padding) if work.pads else x.astype(work.in_dtype)

    def call(self, x: Any, request: tuple[Any, ...], out: Any, recipes: Recipes) -> Any:
        if out is not None:
            raise TypeError("JAX arrays cannot be changed, so out is not supported")
        return traced_call(x, request, recipes)


library = JaxLibrary()


def run_on_buffers(request: Request, recipes: Recipes, context: Any, out: Any, x: Any) -> None:
    layout = library.layout(x)
    plan = recipes(library, request, library.default_workers(), layout).plan
    assert plan is not None
    plan.run(x.__dlpack__(), out.__dlpack__(), 0 if layout[3] == HOST else context.stream)


@functools.partial(jax.jit, static_argnums=(1, 2))
def traced_call(x: Any, fields: tuple[Any, ...], recipes: Recipes) -> Any:
    request = Request(*fields)
    work = resolve(request, x.shape, x.dtype.name, library.integer_precision)
    if jax.dtypes.canonicalize_dtype(work.out_dtype) != work.out_dtype:
        raise TypeError("f64 precision needs JAX's option jax_enable_x64")
    if 0 in work.out_shape:
        return jnp.zeros(work.out_shape, work.out_dtype)
    callback = functools.partial(run_on_buffers, pinned(request, work), recipes)
    result = jax.ShapeDtypeStruct(work.out_shape, work.out_dtype)
    return buffer_callback(callback, result, vmap_method="expand_dims")(library.stage(x, work))
