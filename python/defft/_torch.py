"""PyTorch tensors. Plain eager calls go straight to the library. Whenever PyTorch is watching
(gradients, torch.func, torch.compile, tracing), they go through the operator defft::transform."""

import functools
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad

from . import _core
from ._adjoint import apply_adjoint
from ._arrays import HOST, Layout, MutableLibrary, Recipes, shared_recipes
from ._problem import Request, Shape, pinned
from ._workers import chosen

# Bound once, because every call asks them all.
is_compiling = torch.compiler.is_dynamo_compiling
in_func_transform = torch._C._are_functorch_transforms_active
dispatch_modes = torch._C._len_torch_dispatch_stack
tracing_state = torch._C._get_tracing_state


def is_watched(x: Tensor) -> Any:
    return (
        is_compiling()
        or type(x) is not Tensor
        or (x.requires_grad and torch.is_grad_enabled())
        or forward_ad._current_level >= 0
        or in_func_transform()
        or dispatch_modes()
        or tracing_state()
        or not (x.is_cuda or x.is_cpu)
    )


class TorchLibrary(MutableLibrary):
    module = torch
    array_type = Tensor
    integer_precision = "f32"

    def default_workers(self) -> int:
        return int(torch.get_num_threads())

    def on_device(self, x: Any) -> Any:
        if x.is_cuda and x.get_device() != torch._C._cuda_getDevice():
            return torch.cuda.device(x.device)
        return None

    def dtype(self, name: str) -> Any:
        return getattr(torch, name)

    def dtype_name(self, dtype: Any) -> str:
        return str(dtype).removeprefix("torch.")

    def layout(self, x: Any) -> Layout:
        lazy = x.is_conj() or x.is_neg()
        return x.shape, None if lazy else x.stride(), x.dtype, x.get_device()

    def address(self, x: Any) -> int:
        return int(x.data_ptr())

    def empty(self, like: Any, shape: Shape, dtype: Any) -> Any:
        # PyTorch parses separate lengths faster than a tuple.
        return like.new_empty(*shape, dtype=dtype) if shape else like.new_empty((), dtype=dtype)

    def run(self, plan: _core.Plan, workspace_bytes: int, x: Any, out: Any) -> None:
        device = x.get_device()
        stream = 0 if device == HOST else torch._C._cuda_getCurrentRawStream(device)
        if workspace_bytes:
            scratch = x.new_empty(workspace_bytes, dtype=torch.uint8)
            plan.run(x.data_ptr(), out.data_ptr(), stream, scratch.data_ptr(), workspace_bytes)
        else:
            plan.run(x.data_ptr(), out.data_ptr(), stream)

    def call(self, x: Any, request: tuple[Any, ...], out: Any, recipes: Recipes) -> Any:
        if is_watched(x) or (out is not None and is_watched(out)):
            return watched_call(x, Request(*request), out)
        if out is not None:
            MutableLibrary.call(self, x, request, out, recipes)
            torch.autograd.graph.increment_version(out)
            return out
        # The common call, with as few questions to PyTorch as can be: it competes with C++.
        device = x.get_device()
        on_host = device == HOST
        if (on_host or device == torch._C._cuda_getDevice()) and not (x.is_conj() or x.is_neg()):
            workers = (chosen.get() or torch.get_num_threads()) if on_host else 0
            recipe = recipes(self, request, workers, (x.shape, x.stride(), x.dtype, device))
            if recipe.plan and not recipe.workspace_bytes:
                if recipe.keeps_layout:
                    out = torch.empty_like(x)
                else:
                    out = self.empty(x, recipe.out_shape, recipe.out_dtype)
                stream = 0 if on_host else torch._C._cuda_getCurrentRawStream(device)
                recipe.plan.run(x.data_ptr(), out.data_ptr(), stream)
                return out
        return MutableLibrary.call(self, x, request, None, recipes)


library = TorchLibrary()


@torch.library.custom_op("defft::transform", mutates_args=(), device_types=("cpu", "cuda"))
def transform(
    x: Tensor,
    kind: str,
    inverse: bool,
    lengths: Sequence[int],
    axes: Sequence[int],
    norm: str,
    workers: int | None,
    iq: bool,
    precision: str,
    scale: float,
    orthogonalize: bool,
) -> Tensor:
    """Takes the fields of a Request, with the axes counted from the end."""
    settings = (norm, workers, iq, precision, scale, orthogonalize)
    request = (kind, inverse, tuple(lengths), tuple(axes), *settings)
    result: Tensor = MutableLibrary.call(library, x, request, None, shared_recipes)
    return result


@transform.register_fake
def transform_shape(x: Tensor, *fields: Any) -> Tensor:
    work = library.resolve(x, Request(*fields))
    return x.new_empty(work.out_shape, dtype=library.dtype(work.out_dtype))


@transform.register_vmap
def transform_batch(info: Any, batched: Any, x: Tensor, *fields: Any) -> tuple[Tensor, int]:
    return transform(x.movedim(batched[0], 0), *fields), 0


def remember_input(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    x, *fields = inputs
    ctx.request = Request(*fields)
    ctx.shape = x.shape[:-1] if ctx.request.iq else x.shape
    ctx.is_complex = x.is_complex()


def adjoint(ctx: Any, gradient: Tensor, *_: Any) -> tuple[Tensor | None, ...]:
    request, arange = ctx.request, functools.partial(torch.arange, device=gradient.device)
    gradient = apply_adjoint(request, gradient, lambda x, back: differentiable(x, *back), arange)
    if gradient.shape != ctx.shape:  # negative padding crops
        excess = [wanted - present for wanted, present in zip(ctx.shape, gradient.shape)]
        gradient = torch.nn.functional.pad(gradient, [n for e in excess[::-1] for n in (0, e)])
    if request.iq:
        gradient = torch.view_as_real(gradient)
    elif not ctx.is_complex:
        gradient = gradient.real
    return gradient, *[None] * len(request)


transform.register_autograd(adjoint, setup_context=remember_input)


class Transform(torch.autograd.Function):
    """The operator with forward-mode gradients and torch.func, which it cannot register itself."""

    generate_vmap_rule = True
    setup_context = staticmethod(remember_input)
    backward = staticmethod(adjoint)

    @staticmethod
    def forward(x: Tensor, *fields: Any) -> Tensor:
        result: Tensor = transform(x, *fields)
        return result

    @staticmethod
    def jvp(ctx: Any, tangent: Tensor, *_: Any) -> Tensor:
        return differentiable(tangent, *ctx.request)


def differentiable(x: Tensor, *fields: Any) -> Tensor:
    recorded = torch.compiler.is_compiling() or torch.jit.is_tracing()
    result: Tensor = (transform if recorded else Transform.apply)(x, *fields)
    return result


def watched_call(x: Tensor, request: Request, out: Any) -> Tensor:
    work = library.resolve(x, request)
    result = differentiable(x, *pinned(request, work))
    if out is None:
        return result
    library.check_out(x, out, work)
    copied: Tensor = out.copy_(result)
    return copied
