"""JAX arrays. XLA owns the buffers and the stream, and calls back to have the plan queued."""

import functools
from typing import Any

import jax
import jax.numpy as jnp
from jax.experimental.buffer_callback import buffer_callback

from ._adjoint import apply_adjoint
from ._arrays import HOST, Layout, Library, Recipes
from ._problem import Request, Shape, Work, packed_strides, pinned

DLPACK_CUDA = 2


def pad_to(x: Any, shape: Shape) -> Any:
    padding = [(0, max(wanted - present, 0)) for wanted, present in zip(shape, x.shape)]
    return jnp.pad(x, padding) if any(after for _, after in padding) else x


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
        return pad_to(x.astype(work.in_dtype), work.in_shape + x.shape[len(work.in_shape) :])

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


@functools.partial(jax.jit, static_argnames=("fields", "recipes"))
def traced_call(x: Any, fields: tuple[Any, ...], recipes: Recipes) -> Any:
    request = Request(*fields)
    work = library.resolve(x, request)
    if jax.dtypes.canonicalize_dtype(work.out_dtype) != work.out_dtype:
        raise TypeError("f64 precision needs JAX's option jax_enable_x64")
    if 0 in work.out_shape:
        return jnp.zeros(work.out_shape, work.out_dtype)
    return exact_transform(pinned(request, work), recipes, library.stage(x, work))


@functools.partial(jax.custom_vjp, nondiff_argnums=(0, 1))
def exact_transform(request: Request, recipes: Recipes, x: Any) -> Any:
    """For a pinned request, and input that needs no conversion or padding."""
    work = library.resolve(x, request)
    callback = functools.partial(run_on_buffers, request, recipes)
    result = jax.ShapeDtypeStruct(work.out_shape, work.out_dtype)
    return buffer_callback(callback, result, vmap_method="expand_dims")(x)


def forward(request: Request, recipes: Recipes, x: Any) -> tuple[Any, Any]:
    """Keeps an empty array, for its shape and dtype."""
    return exact_transform(request, recipes, x), jnp.zeros((0, *x.shape), x.dtype)


def transpose(request: Request, recipes: Recipes, like: Any, gradient: Any) -> tuple[Any]:
    """JAX wants the transpose: the adjoint between two conjugations."""
    transform = functools.partial(traced_call, recipes=recipes)
    arange = functools.partial(jnp.arange, dtype="int32")
    gradient = apply_adjoint(request, gradient.conj(), transform, arange)
    gradient = jnp.stack([gradient.real, gradient.imag], -1) if request.iq else gradient.conj()
    return (pad_to(gradient, like.shape[1:]).astype(like.dtype),)


exact_transform.defvjp(forward, transpose)
