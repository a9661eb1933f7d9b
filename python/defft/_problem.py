"""From SciPy's arguments to the library's notation. Nothing here touches an array."""

import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

Shape = tuple[int, ...]

# Each dtype that the library reads as it is, and the library's name for one real number of it.
STORAGE = {
    "float32": "f32",
    "float64": "f64",
    "float16": "f16",
    "bfloat16": "bf16",
    "complex64": "f32",
    "complex128": "f64",
    "complex32": "f16",
    "int8": "i8",
    "uint8": "u8",
    "int16": "i16",
    "uint16": "u16",
    "int32": "i32",
}
REAL = {"f32": "float32", "f64": "float64"}
COMPLEX = {"f32": "complex64", "f64": "complex128"}
FOURIER_KINDS = ("c2c", "r2c", "c2r")
TRIG_KINDS = ("dct1", "dct2", "dct3", "dct4", "dst1", "dst2", "dst3", "dst4")
LONG_DOUBLES = ("float96", "float128", "complex192", "complex256")


class LongDoubleError(TypeError):
    """The library computes in at most 64 bits, and does not round wider input silently."""


class Request(NamedTuple):
    """A transform as the caller asked for it. Hot paths pass a plain tuple of its first fields."""

    kind: str
    inverse: bool
    lengths: Shape | None
    axes: Shape | None
    norm: str | None
    workers: int | None
    iq: bool = False
    precision: str | None = None
    scale: float = 1.0
    orthogonalize: bool | None = None


class Work(NamedTuple):
    """A request applied to one shape and dtype. With `iq`, shapes leave out the axis of I and Q."""

    axes: Shape
    lengths: Shape
    in_shape: Shape  # the input, once cropped or padded
    out_shape: Shape
    in_dtype: str  # what the input must be converted to, if it is not that already
    out_dtype: str
    precision: str
    pads: bool


def integers(values: Any, name: str) -> Shape | None:
    """Return a hashable form of `s` or `axes`."""
    if values is None:
        return None
    try:
        if hasattr(values, "__iter__"):
            return tuple([operator.index(value) for value in values])
        return (operator.index(values),)
    except TypeError:
        raise ValueError(f"{name} must be a scalar or iterable of integers") from None


class AxisError(ValueError, IndexError):
    """Both, because SciPy raises one for `axes` and the other for `axis`."""


def resolve_axes(request: Request, rank: int) -> Shape:
    axes, lengths = request.axes, request.lengths
    if axes is None:
        if lengths is not None and len(lengths) > rank:
            raise ValueError("shape requires more axes than are present")
        return tuple(range(0 if lengths is None else rank - len(lengths), rank))
    if any(not -rank <= axis < rank for axis in axes):
        raise AxisError(f"axes exceeds dimensionality of input: {axes} of {rank} dimensions")
    axes = tuple(axis % rank for axis in axes)
    if len(set(axes)) != len(axes):
        raise ValueError("all axes must be unique")
    if lengths is not None and len(lengths) != len(axes):
        raise ValueError("when given, axes and shape arguments have to be of the same length")
    return axes


def resolve_lengths(request: Request, shape: Shape, axes: Shape) -> Shape:
    if request.lengths is None:
        lengths = [shape[axis] for axis in axes]
        if request.kind == "c2r" and min(lengths) > 0:
            lengths[-1] = 2 * (lengths[-1] - 1)
    else:
        lengths = [shape[axis] if n == -1 else n for n, axis in zip(request.lengths, axes)]
    if any(n < 1 for n in lengths):
        raise ValueError(f"invalid number of data points ({lengths}) specified")
    return tuple(lengths)


def side_shape(shape: Shape, axes: Shape, lengths: Shape, halved: bool) -> Shape:
    side = list(shape)
    for axis, n in zip(axes, lengths):
        side[axis] = n
    if halved:
        side[axes[-1]] = lengths[-1] // 2 + 1
    return tuple(side)


def resolve_types(request: Request, dtype: str, integer_precision: str) -> tuple[str, str, str]:
    """Return the dtype to read, the dtype to write and the precision."""
    if dtype in LONG_DOUBLES:
        raise LongDoubleError(f"{dtype} is not supported: convert the array to 64-bit parts")
    is_complex = dtype.startswith("complex")
    if request.kind == "r2c" and (is_complex or request.iq):
        raise TypeError("x must be a real sequence")
    if request.iq and (is_complex or dtype not in STORAGE):
        raise TypeError(f"I/Q pairs must be floats, int8, uint8, int16, uint16 or int32: {dtype}")
    if request.precision is not None:
        precision = request.precision
    elif is_complex or "float" in dtype:
        precision = "f64" if STORAGE.get(dtype) == "f64" else "f32"
    else:
        precision = "f32" if request.iq else integer_precision
    given_real = not (is_complex or request.iq)
    stays_real = given_real and request.kind in TRIG_KINDS
    reads_real = stays_real or request.kind == "r2c"
    if dtype not in STORAGE or (given_real and not reads_real):
        dtype = (REAL if reads_real else COMPLEX)[precision]
    return dtype, (REAL if stays_real or request.kind == "c2r" else COMPLEX)[precision], precision


def resolve(request: Request, shape: Sequence[int], dtype: str, integer_precision: str) -> Work:
    """Check the request against an array, as SciPy does."""
    if request.norm not in (None, "backward", "ortho", "forward"):
        raise ValueError(
            f'Invalid norm value {request.norm!r}, should be "backward", "ortho" or "forward"'
        )
    shape = tuple(shape)
    if request.iq:
        if shape[-1:] != (2,):
            raise ValueError(f"I/Q input needs a last axis of length 2, and its shape is {shape}")
        shape = shape[:-1]
    types = resolve_types(request, dtype, integer_precision)
    axes = resolve_axes(request, len(shape))
    if not axes and request.kind in ("r2c", "c2r"):
        raise ValueError("at least 1 axis must be transformed")
    lengths = resolve_lengths(request, shape, axes)
    in_shape = side_shape(shape, axes, lengths, request.kind == "c2r")
    out_shape = side_shape(shape, axes, lengths, request.kind == "r2c")
    pads = any(wanted > present for wanted, present in zip(in_shape, shape))
    return Work(axes, lengths, in_shape, out_shape, *types, pads)


def pinned(request: Request, work: Work) -> Request:
    """Spell out what followed from the array, so that the request also fits its staged copy. The
    axes count from the end, which keeps them right when a vmap adds its own."""
    axes = tuple(axis - len(work.in_shape) for axis in work.axes)
    norm = request.norm or "backward"
    orthogonalize = norm == "ortho" if request.orthogonalize is None else request.orthogonalize
    settings = (request.workers, request.iq, work.precision, request.scale, orthogonalize)
    return Request(request.kind, request.inverse, work.lengths, axes, norm, *settings)


def packed_strides(shape: Shape) -> Shape:
    strides = [1] * len(shape)
    for axis in range(len(shape) - 1, 0, -1):
        strides[axis - 1] = strides[axis] * max(shape[axis], 1)
    return tuple(strides)


def axes_notation(work: Work, in_strides: Shape, out_strides: Shape, trig: str) -> str:
    """Leave out and merge axes where that changes nothing, since the library takes eight."""
    sizes = list(zip(work.out_shape, in_strides, out_strides))
    if trig and work.out_dtype in COMPLEX.values():  # the two parts are a batch of real arrays
        sizes = [(n, 2 * source, 2 * out) for n, source, out in sizes] + [(2, 1, 1)]
    batch: list[tuple[int, int, int]] = []
    for axis, (n, source, out) in enumerate(sizes):
        if axis in work.axes or n == 1:
            continue
        if batch and batch[-1][1:] == (n * source, n * out):
            n *= batch.pop()[0]
        batch.append((n, source, out))
    words = [f"{n}b:{source}:{out}" for n, source, out in batch]
    for axis, n in zip(work.axes, work.lengths):
        if n > 1 or trig:
            words.append(f"{n}{trig}:{sizes[axis][1]}:{sizes[axis][2]}")
    if not work.axes or (work.lengths[-1] == 1 and not trig):
        words.append(f"1{trig}:1:1")
    return ",".join(words)


def notation(request: Request, work: Work, in_strides: Shape, out_strides: Shape) -> str:
    """The problem, but for where it runs. The request is a pinned one."""
    trig = request.kind if request.kind in TRIG_KINDS else ""
    if trig and not work.axes:  # a copy: the plain DCT-III of one point is that point
        trig, request = (
            "dct3",
            request._replace(inverse=False, norm="backward", orthogonalize=False),
        )
    words = [
        "r2r" if trig else request.kind,
        axes_notation(work, in_strides, out_strides, trig),
        f"{work.precision} in={STORAGE[work.in_dtype]} norm={request.norm} scale={request.scale!r}",
        "inverse" if request.inverse else "forward",
    ]
    if trig:
        words.append(f"orthogonalize={'yes' if request.orthogonalize else 'no'}")
    return " ".join(words)
