"""Derivatives and the other filters of the family, beside SciPy's and scikit-image's."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.ndimage
import skimage.filters

import kernwell

MODES = ["reflect", "mirror", "nearest", "constant", "wrap"]
LARGEST = np.finfo(np.float32).max


def any_array(random):
    shape = random.choice([1, 2, 3, 5, 17, 40], random.integers(1, 5))
    dtype = random.choice(["u1", "u2", "i2", "u4", "f2", "f4", "f8"])
    return random.uniform(0, 100, shape).astype(dtype)


def some(random, values, count):
    return [values[i] for i in random.integers(len(values), size=count)]


def assert_near(result, exact, gain):
    """`gain` bounds how much the filter amplifies an array's rounding errors."""
    allowed = 100 * gain * (2e-6 if result.dtype == np.float32 else 1e-14)
    assert np.abs(result - exact).max() <= allowed


@pytest.mark.parametrize("seed", range(6))
def test_orders_and_cval_mean_what_they_do_in_scipy(seed):
    random = np.random.default_rng(seed)
    for _ in range(60):
        array = any_array(random)
        axes = random.permutation(array.ndim)[: random.integers(1, array.ndim + 1)].tolist()
        options = {
            "sigma": some(random, [0, 0.8, 1, 2.5, 30], len(axes)),
            "order": some(random, [0, 1, 2, 3], len(axes)),
            "mode": some(random, MODES, len(axes)),
            "cval": random.choice([0, -7.5]),
            "axes": axes,
        }
        result = kernwell.gaussian_filter(array, output=random.choice(["f4", "f8"]), **options)
        exact = scipy.ndimage.gaussian_filter(array.astype(float), **options)
        assert_near(result, exact, 3 ** len(axes))


@pytest.mark.parametrize("name", ["gaussian_laplace", "gaussian_gradient_magnitude"])
def test_the_sums_of_derivatives_are_scipys(name):
    random = np.random.default_rng(0)
    for _ in range(80):
        array = any_array(random)
        options = {
            "sigma": some(random, [0, 1, 2.5, 30], array.ndim),
            "mode": some(random, MODES, array.ndim),
            "cval": random.choice([0, 50]),
        }
        result = getattr(kernwell, name)(array, output=random.choice(["f4", "f8"]), **options)
        assert_near(
            result, getattr(scipy.ndimage, name)(array.astype(float), **options), array.ndim
        )


@pytest.mark.parametrize(
    "shape", [(130, 100, 101), (2, 3, 2, 9, 99, 130), (3, 700, 701), (1200, 1000), (1_300_001,)]
)
@pytest.mark.parametrize("mode", ["reflect", "wrap"])
def test_slabs_join_without_a_seam(shape, mode):
    array = np.random.default_rng(0).integers(0, 100, shape, np.uint8)
    exact = scipy.ndimage.gaussian_laplace(array, 1.5, float, mode)
    for dtype in ("f4", "f8"):
        assert_near(kernwell.gaussian_laplace(array, 1.5, dtype, mode, device="cpu"), exact, 1)


@pytest.mark.parametrize("dtype", ["?", "u1", "u2", "i1", "i4", "f2", "f4", "f8"])
@pytest.mark.parametrize("channel_axis", [None, 0, 2])
def test_the_difference_and_the_unsharp_mask_are_scikit_images(dtype, channel_axis):
    values = np.random.default_rng(0).uniform(-128 if dtype[0] in "if" else 0, 127, (9, 20, 3))
    values[0, 0, 0] = values.min().round() - (dtype == "i1")
    image = (values / 100 if dtype[0] == "f" else values.clip(-128) // 1).astype(dtype)
    for name, *arguments, options in [
        ("difference_of_gaussians", 1, {}),
        ("difference_of_gaussians", [1], 3, {"mode": "constant", "cval": 0.25, "truncate": 3}),
        ("unsharp_mask", 2, 1.5, {}),
        ("unsharp_mask", 1, -0.5, True, {}),
    ]:
        ours, theirs = (
            getattr(library, name)(image, *arguments, channel_axis=channel_axis, **options)
            for library in (kernwell, skimage.filters)
        )
        assert ours.dtype == theirs.dtype
        assert np.abs(ours - theirs).max() < (1e-6 if ours.dtype == np.float32 else 1e-12), name


def test_halves_are_rounded_once():
    array = np.random.default_rng(0).normal(size=(20, 30, 9)).astype(np.float16)
    exact = scipy.ndimage.gaussian_filter(array.astype(float), 1)
    result = kernwell.gaussian_filter(array, 1)
    assert result.dtype == np.float16
    assert (np.abs(result - exact) <= 2**-11 * np.abs(exact) + 1e-6).all()


@pytest.mark.parametrize("sigma", [1500, 4000])
def test_a_wide_sigma_on_a_long_axis(sigma):
    line = np.random.default_rng(0).integers(0, 65536, 20_000, np.uint16)
    exact = scipy.ndimage.gaussian_filter1d(line, sigma, output=float)
    assert np.abs(kernwell.gaussian_filter1d(line, sigma) - exact).max() < 0.55


@pytest.mark.parametrize("missing", [-LARGEST, LARGEST])
def test_marks_of_missing_data_stay_finite_where_scipys_do(device, missing):
    heights = np.random.default_rng(0).uniform(0, 3000, (60, 70)).astype(np.float32)
    heights[:, 30:] = missing
    for name, sigma, options in [
        *(("gaussian_filter", sigma, {}) for sigma in (0.5, 0.7, 1.1, 5)),
        ("gaussian_filter", 0.5, {"order": 2}),
        ("gaussian_filter", 1, {"order": (0, 1)}),
        ("gaussian_laplace", 1, {}),
        ("gaussian_gradient_magnitude", 1, {}),
    ]:
        with np.errstate(all="ignore"):
            theirs = getattr(scipy.ndimage, name)(heights, sigma, **options)
        ours = getattr(kernwell, name)(heights, sigma, device=device, **options)
        finite = np.isfinite(theirs)
        assert finite.any()
        assert np.allclose(ours[finite], theirs[finite], 1e-5, 1e-5 * LARGEST), (name, sigma)


def test_a_flat_array_has_no_slope_and_an_unsigned_slope_saturates():
    assert not kernwell.gaussian_gradient_magnitude(np.full((9, 9, 9), 0.1, "f4"), 2).any()
    falling = np.arange(200, 0, -5, dtype=np.uint8)
    assert kernwell.gaussian_filter1d(falling, 1, order=1)[20] == 0
    assert kernwell.gaussian_filter1d(falling, 1, order=1, output="i1")[20] == -5


@pytest.mark.parametrize(
    "options",
    [
        {"sigma": (1, 2, 3)},
        {"mode": "edge"},
        {"order": -1},
        {"order": 1.5},
        {"axes": 2},
        {"axes": (0.5,)},
        {"radius": -1},
        {"output": np.empty(3)},
        {"axis": 2},
    ],
)
def test_errors_have_scipys_types(options):
    name = "gaussian_filter1d" if "axis" in options else "gaussian_filter"
    with pytest.raises((ValueError, RuntimeError, TypeError)) as theirs:
        getattr(scipy.ndimage, name)(np.ones((4, 4)), **{"sigma": 1, **options})
    with pytest.raises(theirs.type) as ours:
        getattr(kernwell, name)(np.ones((4, 4)), **{"sigma": 1, **options})
    assert isinstance(ours.value, kernwell.UsageError)
    assert str(ours.value)


def test_a_volume_needs_little_memory_besides_its_result(python):
    script = """
import numpy as np, re, kernwell
def peak(): return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) << 10
volume = np.ones((512, 512, 512), np.uint8)
before = peak()
kernwell.gaussian_filter(volume, 2, device="cpu")
print((peak() - before) / volume.size)
"""
    assert float(python(script)) < 1.7


RUN_SCIPYS_TESTS = """
import sys, pytest, scipy.ndimage, kernwell
from scipy._lib._array_api import xp_capabilities_table as table

NAMES = ["gaussian_filter", "gaussian_filter1d", "gaussian_gradient_magnitude", "gaussian_laplace"]
calls = []

def replace(name):
    def ours(*arguments, **options):
        calls.append(name)
        return getattr(kernwell, name)(*arguments, device="cpu", **options)
    ours.__name__ = name
    table[ours] = table[getattr(scipy.ndimage, name)]
    setattr(scipy.ndimage, name, ours)

class Report:
    def pytest_runtest_logreport(self, report):
        if report.when == "call" and calls:
            print("\\nOURS", report.outcome, report.nodeid.split("::")[-1])
            calls.clear()

for name in NAMES:
    replace(name)
chosen = "gauss or axes or multiple_modes or generic_laplace or generic_gradient or 5430"
pytest.main([sys.argv[1], "-q", "--tb=no", "-p", "no:cacheprovider", "-k", chosen], [Report()])
"""


def test_scipys_own_tests_pass_but_for_those_in_the_manual(tmp_path):
    tests = Path(scipy.ndimage.__file__).parent / "tests/test_filters.py"
    command = [sys.executable, "-c", RUN_SCIPYS_TESTS, tests]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    outcomes = [
        line.split()[1:3] for line in printed.stdout.splitlines() if line.startswith("OURS")
    ]
    assert len(outcomes) > 100, printed.stdout + printed.stderr
    manual = (Path(__file__).parents[2] / "docs/python.md").read_text()
    for name in (name for outcome, name in outcomes if outcome == "failed"):
        assert f"`{name.split('[')[0]}`" in manual
        assert "int" in name.partition("[")[2] or "float16" in name or "mismatch" in name
