"""Every array library against SciPy."""

import defft
import numpy as np
import pytest
import scipy.fft

FAMILIES = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]


def wide(x):
    return x.astype("c16" if x.dtype.kind == "c" else "f8")


def compare(home, name, data, **options):
    x = home.put(data)
    got = getattr(defft, name)(x, **options)
    home.check(got, getattr(scipy.fft, name)(wide(data), **options), x)
    assert np.array_equal(home.get(x), data)
    return home.get(got)


@pytest.mark.parametrize("family", FAMILIES)
def test_crop_pad_axes_and_norms(home, noise, family):
    data = noise((3, 6, 5), "f4" if family in ("rfft", "ihfft") else "c8")
    assert compare(home, family, data).real.dtype == "f4"
    compare(home, family, data, n=4, axis=1, norm="ortho")
    compare(home, family + "2", data, norm="forward")
    compare(home, family + "n", data, s=(4, 7), axes=(2, 0))


@pytest.mark.parametrize("dtype", ["f2", "f8", "i1", "u1", "i2", "i8", "?"])
@pytest.mark.parametrize("name", ["fft", "rfft"])
def test_real_types(home, noise, name, dtype):
    got = compare(home, name, noise((2, 8), dtype))
    narrow = dtype == "f2" or (dtype != "f8" and home.name.startswith(("torch", "jax")))
    assert got.dtype == ("c8" if narrow else "c16")


@pytest.mark.parametrize("type", [1, 2, 3, 4])
def test_cosine_and_sine_transforms(home, noise, type):
    assert compare(home, "dct", noise((3, 6), "f4"), type=type).dtype == "f4"
    compare(home, "idst", noise((6, 3)), type=type, n=7, axis=0, norm="ortho")
    compare(home, "dstn", noise((1, 6), "i2"), type=type, orthogonalize=True)
    compare(home, "idctn", noise((4, 6), "f8"), type=type, s=(3, 8), norm="forward")
    compare(home, "dctn", noise((4,), "f8"), type=type, axes=(), norm="ortho")


def test_degenerate_shapes(home, noise):
    compare(home, "fft", noise((0, 4)))
    compare(home, "rfftn", noise((4, 1), "f8"))
    compare(home, "irfft", noise((4, 1)), n=1)
    compare(home, "fft", noise((4, 0)), n=4)
    compare(home, "fftn", noise((4,)), axes=())
    compare(home, "fft", noise((2,) * 10), axis=3)


def test_views(mutable_home, noise):
    home, data = mutable_home, noise((6, 8))
    x = home.put(data)
    for view in [lambda a: a.T, lambda a: a[1::2, 2:], lambda a: a.imag, lambda a: a.conj()]:
        home.check(defft.fft(view(x)), np.fft.fft(view(data)), x)


def test_out(mutable_home, noise):
    home, data = mutable_home, noise((8, 8))
    expected = np.fft.fft(data)
    outs = [lambda x: x, lambda x: x.T, lambda x: (x * 0).T, lambda x: home.put(data.astype("c8"))]
    for make_out in outs:
        x = home.put(data)
        out = make_out(x)
        assert defft.fft(x, out=out) is out
        home.check(out, expected, x)
    with pytest.raises(ValueError, match="wrong shape"):
        defft.fft(x, out=x[1:])
    with pytest.raises(TypeError, match="Cannot cast"):
        defft.fft(x, out=x.real)


def test_a_transform_with_scratch(home, noise):
    compare(home, "fft", noise((2, 100003), "c8"))


@pytest.mark.parametrize("dtype", ["i2", "u1"])
def test_plan_of_iq_pairs(home, noise, dtype):
    plan = defft.Plan(home.put(noise((3, 50, 2), dtype)), iq=True, scale=0.5)
    for _ in range(2):
        data = noise((3, 50, 2), dtype)
        x = home.put(data)
        home.check(plan(x), np.fft.fft(data @ [1, 1j]) / 2, x)
    assert home.get(plan(x)).dtype == "c8"
    assert plan.explain() and plan.workspace_bytes >= 0
    with pytest.raises(ValueError, match=r"of shape \(3, 50, 2\)"):
        plan(x[1:])


def test_plan_that_pads(home, noise):
    data = noise((6, 4), "c8")
    x = home.put(data)
    plan = defft.Plan(x, "c2r", s=(8, 9), axes=(0, 1), precision="f64", planning="quick")
    home.check(plan(x), np.fft.irfft2(wide(data), (8, 9)), x)
    assert home.get(plan(x)).dtype == "f8"


def test_shifts(home, noise):
    data = noise((4, 5))
    x = home.put(data)
    home.check(defft.fftshift(x), np.fft.fftshift(data), x)
    home.check(defft.ifftshift(x, 1), np.fft.ifftshift(data, 1), x)
