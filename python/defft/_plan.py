"""Plans that the caller keeps."""

import contextlib
import functools
from typing import Any, Literal

from ._arrays import make_recipe
from ._dispatch import adopt
from ._problem import FOURIER_KINDS, REAL, TRIG_KINDS, Request, integers
from ._transforms import Indices, Norm
from ._workers import chosen

KINDS = FOURIER_KINDS + TRIG_KINDS


class Plan:
    """A transform that is planned now, and can be called on any array like `like`.

    `kind` is "c2c" (fft), "r2c" (rfft), "c2r" (irfft, an inverse unless `inverse` is False), or
    one of "dct1" to "dct4" and "dst1" to "dst4".
    `s`, `axes`, `norm` and `workers` are those of `fftn`, but the default is the last axis.
    With `iq`, the last axis of the input has length 2 and holds I and Q, which may be integers;
    `s` and `axes` then leave that axis out. `scale` multiplies the result. The conversion and
    the scaling cost no pass over the data. `precision` is that of the arithmetic and the result.
    """

    def __init__(
        self,
        like: Any,
        kind: str = "c2c",
        *,
        inverse: bool | None = None,
        s: Indices = None,
        axes: Indices = -1,
        norm: Norm = None,
        iq: bool = False,
        scale: float = 1.0,
        precision: Literal["f32", "f64"] | None = None,
        workers: int | None = None,
        planning: Literal["quick", "specialised"] | None = None,
    ) -> None:
        if kind not in KINDS:
            raise ValueError(f"kind must be one of {KINDS}, not {kind!r}")
        if precision is not None and precision not in REAL:
            raise ValueError(f"precision must be 'f32' or 'f64', not {precision!r}")
        if planning not in (None, "quick", "specialised"):
            raise ValueError(f"planning must be 'quick' or 'specialised', not {planning!r}")
        options = f"planning={planning}" if planning else ""
        self._library, like = adopt(like)
        self._input = (tuple(like.shape), like.dtype)
        self._recipes = functools.lru_cache(8)(functools.partial(make_recipe, True, options))
        inverse = kind == "c2r" if inverse is None else bool(inverse)
        shape = integers(s, "shape"), integers(axes, "axes")
        self._request = Request(kind, inverse, *shape, norm, workers, iq, precision, float(scale))
        with self._library.on_device(like) or contextlib.nullcontext():
            self._make(like)

    def _make(self, like: Any) -> None:
        library = self._library
        workers = chosen.get() or library.default_workers()
        recipe = self._recipes(library, self._request, workers, library.layout(like))
        if recipe.plan is None:
            layout = library.layout(library.stage(like, recipe.work))
            recipe = self._recipes(library, recipe.staged_request, workers, layout)
        self._recipe = recipe

    def __call__(self, x: Any, out: Any = None) -> Any:
        """Transform `x`, into `out` if that is given. `out` may be `x`."""
        library, x = adopt(x)
        if library is not self._library or (x.shape, x.dtype) != self._input:
            shape, dtype = self._input
            raise ValueError(
                f"the plan is for {self._library.module.__name__} arrays of shape {shape} and "
                f"dtype {dtype}, not {library.module.__name__}, {tuple(x.shape)} and {x.dtype}"
            )
        return library.call(x, self._request, out, self._recipes)

    @property
    def workspace_bytes(self) -> int:
        """The scratch memory that one call needs."""
        return self._recipe.workspace_bytes

    def explain(self) -> str:
        """Return the plan's steps in words, one a line."""
        assert self._recipe.plan is not None
        return self._recipe.plan.explain()
