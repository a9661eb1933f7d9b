"""What a transform does with the arrays of any library. Each library supplies a few primitives."""

import abc
import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from . import _core
from ._problem import Request, Shape, Work, notation, packed_strides, pinned, resolve
from ._workers import chosen, thread_count

HOST = -1

# Shape, strides and dtype in the library's own terms, then the GPU's number or HOST. The strides
# are None where the data cannot be used as it lies.
Layout = tuple[Any, Any, Any, int]


class Recipe(NamedTuple):
    """All that follows from a request and a layout. Without a plan, the input must be staged."""

    plan: _core.Plan | None
    workspace_bytes: int
    out_shape: Shape
    out_dtype: Any
    work: Work
    staged_request: Request
    keeps_layout: bool = False  # the result has the input's shape, strides and dtype


# make_recipe behind a cache.
Recipes = Callable[..., Recipe]


class Library(abc.ABC):
    """One array library."""

    module: Any
    integer_precision = "f64"

    @abc.abstractmethod
    def call(self, x: Any, request: tuple[Any, ...], out: Any, recipes: Recipes) -> Any:
        """Transform `x`. `request` holds the fields of a Request."""

    @abc.abstractmethod
    def layout(self, x: Any) -> Layout: ...

    @abc.abstractmethod
    def stage(self, x: Any, work: Work) -> Any:
        """Return `x` converted and padded, so that a plan can read it."""

    def element_strides(self, layout: Layout) -> Shape | None:
        """None if a plan cannot address the elements."""
        strides: Shape | None = layout[1]
        return strides

    def on_device(self, x: Any) -> Any:
        """A context manager that makes the device of `x` current, or None if it is."""
        return None

    def default_workers(self) -> int:
        """CPU threads outside set_workers; 0 is one for each core."""
        return 1

    def dtype(self, name: str) -> Any:
        return self.module.dtype(name)

    def dtype_name(self, dtype: Any) -> str:
        return str(dtype.name)

    def resolve(self, x: Any, request: Request) -> Work:
        return resolve(request, x.shape, self.dtype_name(x.dtype), self.integer_precision)


class MutableLibrary(Library):
    """A library whose arrays can be allocated, and written to by address."""

    array_type: Any

    @abc.abstractmethod
    def address(self, x: Any) -> int: ...

    @abc.abstractmethod
    def empty(self, like: Any, shape: Shape, dtype: Any) -> Any: ...

    @abc.abstractmethod
    def run(self, plan: _core.Plan, workspace_bytes: int, x: Any, out: Any) -> None: ...

    def call(self, x: Any, request: tuple[Any, ...], out: Any, recipes: Recipes) -> Any:
        device = self.on_device(x)
        if device is None:
            return self.transform(x, request, out, recipes)
        with device:
            return self.transform(x, request, out, recipes)

    def transform(self, x: Any, request: tuple[Any, ...], out: Any, recipes: Recipes) -> Any:
        workers = chosen.get() or self.default_workers()
        recipe = recipes(self, request, workers, self.layout(x))
        plan, workspace_bytes, shape, dtype, work, staged_request, _ = recipe
        if plan is None:
            return self.transform(self.stage(x, work), staged_request, out, recipes)
        if out is not None:
            self.check_out(x, out, work)
            if out.dtype == dtype and self.run_into(x, out, recipes, request, workers):
                return out
        result = self.empty(x, shape, dtype)
        self.run(plan, workspace_bytes, x, result)
        if out is None:
            return result
        out[...] = result
        return out

    def stage(self, x: Any, work: Work) -> Any:
        shape = work.in_shape + tuple(x.shape[len(work.in_shape) :])
        staged = self.empty(x, shape, self.dtype(work.in_dtype))
        if work.pads:
            staged[...] = 0
        common = tuple(slice(min(a, b)) for a, b in zip(shape, x.shape))
        staged[common] = x[common]
        return staged

    def check_out(self, x: Any, out: Any, work: Work) -> None:
        if not isinstance(out, self.array_type):
            raise TypeError(f"out must be an array of {self.module.__name__}, as the input is")
        if tuple(out.shape) != work.out_shape:
            raise ValueError(f"out has wrong shape: {tuple(out.shape)} for {work.out_shape}")
        name = self.dtype_name(out.dtype)
        if "complex" not in name and ("float" not in name or "complex" in work.out_dtype):
            raise TypeError(f"Cannot cast the result from {work.out_dtype} to out's {name}")
        if self.layout(out)[3] != self.layout(x)[3]:
            raise ValueError("out is on another device than the input")

    def run_into(
        self, x: Any, out: Any, recipes: Recipes, request: tuple[Any, ...], workers: int
    ) -> bool:
        """Write straight into `out`, unless its layout or its overlap with `x` calls for a copy."""
        strides = self.element_strides(self.layout(out))
        if strides is None:
            return False
        try:
            in_place = self.address(x) == self.address(out)
            plan, workspace_bytes, *_ = recipes(
                self, request, workers, self.layout(x), strides, in_place
            )
            assert plan is not None
            self.run(plan, workspace_bytes, x, out)
        except _core.OverlapError:
            return False
        return True


class NumpyLike(MutableLibrary):
    """A library with NumPy's dtypes, and strides in bytes."""

    def element_strides(self, layout: Layout) -> Shape | None:
        shape, strides, dtype, _ = layout
        if strides is None or not dtype.isnative or not dtype.itemsize:
            return None
        if any(n > 1 and stride % dtype.itemsize for n, stride in zip(shape, strides)):
            return None
        return tuple(stride // dtype.itemsize for stride in strides)


def pair_strides(strides: Shape | None) -> Shape | None:
    """From strides in numbers, with I and Q on the last axis, to strides in pairs."""
    if strides is None or strides[-1] != 1 or any(stride % 2 for stride in strides[:-1]):
        return None
    return tuple(stride // 2 for stride in strides[:-1])


def make_recipe(
    keep: bool,
    options: str,
    library: Library,
    fields: tuple[Any, ...],
    default_workers: int,
    layout: Layout,
    out_strides: Shape | None = None,
    in_place: bool = False,
) -> Recipe:
    request = Request(*fields)
    shape, _, dtype, device = layout
    name = library.dtype_name(dtype)
    work = resolve(request, shape, name, library.integer_precision)
    threads = default_workers if request.workers is None else thread_count(request.workers)
    request = pinned(request, work)
    result = (work.out_shape, library.dtype(work.out_dtype), work, request)
    strides = library.element_strides(layout)
    if 0 in work.in_shape:  # the strides of an empty array mean nothing
        strides = packed_strides(work.in_shape)
    elif request.iq:
        strides = pair_strides(strides)
    if strides is None or work.pads or work.in_dtype != name:
        return Recipe(None, 0, *result)
    packed = packed_strides(work.out_shape)
    problem = notation(request, work, strides, out_strides or packed)
    place = f"host threads={threads}" if device == HOST else "device"
    plan = _core.Plan(f"{problem} {place} {options}{' inplace' * in_place}", keep)
    same = (shape, strides, name) == (work.out_shape, packed, work.out_dtype)
    return Recipe(plan, plan.workspace_bytes() if keep or device != HOST else 0, *result, same)


# These hold no plans, so the library's own cache bounds the memory.
shared_recipes = functools.lru_cache(1024)(functools.partial(make_recipe, False, ""))
