import numpy as np
import pytest
import scipy.ndimage
import scipy.sparse

import kernwell

MODES = [
    "reflect",
    "mirror",
    "nearest",
    "constant",
    "wrap",
    "grid-wrap",
    "grid-mirror",
    "grid-constant",
]
DTYPES = ["u1", "u2", "f4", "f8", "i1", "i2", "i4", "i8", ">f8", ">u2"]


def noise(random, shape, dtype):
    limits = np.iinfo(dtype) if np.dtype(dtype).kind in "iu" else None
    low, high = (max(limits.min, -1e9), min(limits.max, 1e9)) if limits else (0, 1)
    return random.uniform(low, high, shape).astype(dtype)


def any_case(random):
    def pick(values, count):
        chosen = [values[i] for i in random.integers(len(values), size=count)]
        return chosen if random.random() < 0.4 else chosen[0]

    shape = random.choice([1, 2, 3, 4, 5, 17, 40], random.integers(1, 5))
    axes = random.permutation(len(shape))[: random.integers(1, len(shape) + 1)]
    options = {
        "sigma": pick([0, 0.4, 1, 2.5, 30], len(axes)),
        "mode": pick(MODES, len(axes)),
        "truncate": random.choice([4.0, 1.5, 6.0]),
        "radius": pick([None, None, None, 0, 3], len(axes)),
        "axes": tuple((axes - len(shape) * random.integers(2)).tolist()),
    }
    image = noise(random, shape, random.choice(DTYPES))
    return (image.T.copy().T[::-1] if random.random() < 0.3 else image), options


@pytest.mark.parametrize("seed", range(8))
def test_any_arguments_mean_what_they_do_in_scipy(seed):
    random = np.random.default_rng(seed)
    for _ in range(40):
        image, options = any_case(random)
        result = kernwell.gaussian_filter(image, **options)
        assert (result.shape, result.dtype) == (image.shape, image.dtype.newbyteorder("="))
        assert not np.shares_memory(result, image)
        exact = scipy.ndimage.gaussian_filter(image.astype(float), **options)
        allowed = {"f4": 2e-6, "f8": 1e-14, "u2": 0.6}.get(image.dtype.str[1:], 0.501)
        assert np.abs(result - exact).max() <= allowed, (image.shape, image.dtype, options)


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4", "f8"])
def test_every_device_gives_the_same_bytes(device, dtype):
    image = noise(np.random.default_rng(0), (50, 70, 3), dtype)
    results = [kernwell.gaussian_filter(image, (5, 5, 0), device=each) for each in (device, "cpu")]
    assert results[0].tobytes() == results[1].tobytes()


def test_channels_may_come_first_and_the_fourth_is_no_alpha():
    image = noise(np.random.default_rng(0), (30, 20, 4), "u1")
    last = kernwell.gaussian_filter(image, 2, axes=(0, 1))
    first = kernwell.gaussian_filter(np.moveaxis(image, 2, 0), (0, 2, 2))
    assert (np.moveaxis(last, 2, 0) == first).all()


def test_output_is_a_dtype_or_an_array():
    image = noise(np.random.default_rng(0), (30, 20), "u1")
    exact = scipy.ndimage.gaussian_filter(image, 2, output=float)
    assert np.abs(kernwell.gaussian_filter(image, 2, output=float) - exact).max() < 1e-12
    assert kernwell.gaussian_filter(image, 2, output=image) is image
    assert np.abs(image - exact).max() <= 0.501
    extremes = np.array([[-1e30, 1e30]])
    assert kernwell.gaussian_filter(extremes, 0, output="u1").tolist() == [[0, 255]]
    assert np.sign(kernwell.gaussian_filter(extremes, 0, output="i8")).tolist() == [[-1, 1]]


@pytest.mark.parametrize("shape", [(), (0, 5), (3, 0, 2)])
def test_an_array_without_rows_stays_as_it_is(shape):
    assert np.array_equal(kernwell.gaussian_filter(np.ones(shape), 1), np.ones(shape))


@pytest.mark.parametrize(
    ("dtype", "options", "message"),
    [
        ("f4", {"order": (0, 11)}, "order"),
        ("f4", {"mode": "constant", "cval": 1j}, "cval"),
        ("f4", {"mode": "edge"}, "mode takes"),
        ("f4", {"sigma": (1, 2, 3)}, "each of 2 axes"),
        ("f4", {"sigma": -1}, "sigma must lie"),
        ("f4", {"sigma": np.nan}, "sigma must lie"),
        ("f4", {"sigma": 2e6}, "sigma must lie"),
        ("f4", {"axes": (0, -2)}, "must be unique"),
        ("f4", {"radius": 1.5}, "radius"),
        ("f4", {"output": np.empty((3, 3))}, "shape"),
        ("f4", {"output": scipy.sparse.csr_array((4, 4))}, "must be a NumPy array"),
        ("?", {}, "bool"),
        (np.longdouble, {}, "float128"),
    ],
)
def test_what_is_not_supported_is_named(dtype, options, message):
    with pytest.raises(kernwell.UsageError, match=message):
        kernwell.gaussian_filter(np.ones((4, 4), dtype), **{"sigma": 1, **options})
