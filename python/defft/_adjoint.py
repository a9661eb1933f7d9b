"""The adjoint of a transform, which gradients need. Requests here are pinned ones.

Each matrix is a kernel times weights on the input. So its adjoint divides by the weights of the
opposite transform, runs that, and multiplies by its own."""

from collections.abc import Callable
from typing import Any

from ._problem import Request

OPPOSITE_KIND = {"r2c": "c2r", "c2r": "r2c"}
OPPOSITE_NORM = {"backward": "forward", "ortho": "ortho", "forward": "backward", None: "forward"}
INVERSE_KIND = {"dct2": "dct3", "dct3": "dct2", "dst2": "dst3", "dst3": "dst2"}

# The ends of an axis that count once, where all its other points count twice.
SINGLE_ENDS = {"dct1": (0, -1), "dct3": (0,), "dst3": (-1,)}

Arange = Callable[[int], Any]


def opposite(request: Request) -> Request:
    """The other direction, with the same scale."""
    return request._replace(
        kind=OPPOSITE_KIND.get(request.kind, request.kind),
        inverse=not request.inverse,
        norm=OPPOSITE_NORM[request.norm],
        iq=False,
    )


def input_weights(request: Request, arange: Arange) -> list[Any]:
    """Integer arrays that broadcast against the input, one for each axis that has weights."""
    assert request.axes is not None and request.lengths is not None
    axes = list(zip(request.axes, request.lengths))
    weights = []
    if request.kind == "c2r":
        axis, n = axes[-1]
        bins = arange(n // 2 + 1)
        weights.append((axis, 1 + ((bins > 0) & (2 * bins < n))))
    elif request.kind in (*INVERSE_KIND, "dct1") and not request.orthogonalize:
        kind = INVERSE_KIND.get(request.kind, request.kind) if request.inverse else request.kind
        for axis, n in axes:
            points = arange(n)
            ends = sum([points == end % n for end in SINGLE_ENDS.get(kind, ())], 0 * points)
            weights.append((axis, 2 - ends))
    return [weight.reshape(-1, *[1] * (-1 - axis)) for axis, weight in weights]


def apply_adjoint(
    request: Request, gradient: Any, transform: Callable[[Any, Request], Any], arange: Arange
) -> Any:
    """The result has the shape of the cropped or padded input, and is complex if that is I/Q."""
    for weight in input_weights(opposite(request), arange):
        gradient = gradient / weight
    gradient = transform(gradient, opposite(request))
    for weight in input_weights(request, arange):
        gradient = gradient * weight
    return gradient
