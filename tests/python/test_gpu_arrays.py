"""CuPy's and PyTorch's arrays on a real GPU."""

import numpy as np
import pytest

import kernwell

SPIN = """extern "C" __global__ void spin(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {}
}"""
CYCLES = 10**9


class Cupy:
    def __init__(self):
        self.cupy = pytest.importorskip("cupy")
        if not self.cupy.cuda.is_available():
            pytest.skip("CuPy has no GPU")
        self.upload, self.download = self.cupy.asarray, self.cupy.asnumpy
        self.from_dlpack = self.cupy.from_dlpack
        self.stream = self.cupy.cuda.Stream(non_blocking=True)

    def on_stream(self):
        return self.stream

    def delay(self):
        self.cupy.RawKernel(SPIN, "spin")((1,), (1,), (np.int64(CYCLES),))

    def is_busy(self):
        return not self.stream.done


class Torch:
    def __init__(self):
        self.torch = pytest.importorskip("torch")
        if not self.torch.cuda.is_available():
            pytest.skip("PyTorch has no GPU")
        self.from_dlpack = self.torch.from_dlpack
        self.stream = self.torch.cuda.Stream()

    def upload(self, array):
        return self.torch.from_numpy(array).cuda()

    def download(self, tensor):
        return tensor.cpu().numpy()

    def on_stream(self):
        return self.torch.cuda.stream(self.stream)

    def delay(self):
        self.torch.cuda._sleep(CYCLES)

    def is_busy(self):
        return not self.stream.query()


@pytest.fixture(params=[Cupy, Torch])
def library(request):
    return request.param()


@pytest.mark.parametrize("dtype", ["u1", "f4", "f8", "i2"])
@pytest.mark.parametrize("sigma", [(1, 1, 0), (9, 6, 0), (0, 2, 2), 1.5])
@pytest.mark.parametrize("part", [np.s_[:], np.s_[1:], np.s_[::2, 3:]])
def test_the_bytes_are_the_cpus(library, dtype, sigma, part):
    image = np.random.default_rng(0).uniform(0, 255, (61, 135, 3)).astype(dtype)
    given = library.upload(image)[part]
    result = kernwell.gaussian_filter(given, sigma)
    assert type(result) is type(given)
    expected = kernwell.gaussian_filter(image[part], sigma, device="cpu")
    assert library.download(result).tobytes() == expected.tobytes()


@pytest.mark.parametrize("dtype", ["u1", "i2", "f2", "f4"])
def test_the_whole_family_gives_the_cpus_bytes(library, dtype):
    volume = np.random.default_rng(0).uniform(0, 200, (120, 101, 130)).astype(dtype)
    for name, options in [
        ("gaussian_filter", {"order": (0, 1, 2), "mode": "constant", "cval": 3}),
        ("gaussian_laplace", {}),
        ("gaussian_gradient_magnitude", {}),
        ("difference_of_gaussians", {}),
        ("unsharp_mask", {}),
    ]:
        function = getattr(kernwell, name)
        result = function(library.upload(volume), 2, output="f4", **options)
        expected = function(volume, 2, output="f4", device="cpu", **options)
        assert library.download(result).tobytes() == expected.tobytes(), name


@pytest.mark.parametrize(
    "part", [np.s_[:40], np.s_[1:41], np.s_[39:79], np.s_[40:80], np.s_[::2]], ids=str
)
def test_an_output_may_overlap_the_input_or_have_gaps(library, part):
    memory = np.random.default_rng(0).uniform(0, 255, (80, 70, 66)).astype("f4")
    on_gpu = library.upload(memory)
    output = on_gpu[part]
    assert kernwell.gaussian_filter(on_gpu[:40], 2, output=output) is output
    memory[part] = kernwell.gaussian_filter(memory[:40], 2, device="cpu")
    assert library.download(on_gpu).tobytes() == memory.tobytes()


def test_the_blur_keeps_its_place_in_the_stream_and_does_not_wait(library):
    with library.on_stream():
        image = library.upload(np.zeros((4096, 4096), np.float32))
        # Compiling, loading and allocating may wait for the GPU, so a first turn does those.
        for turn in (1, 2):
            library.delay()
            image += 1
            result = kernwell.gaussian_filter(image, 30)
            assert turn == 1 or library.is_busy()
            image *= 2
            result += 10
            assert np.allclose(library.download(result), 11 if turn == 1 else 13)
            del result


TWICE = """kernel void twice(global float* x) { x[get_global_id(0)] *= 2; }
kernel void pairs(global float2* x) {}"""


def test_a_kernel_works_in_place_and_keeps_its_place_in_the_stream(library):
    program = kernwell.Program(TWICE, device="cuda")
    with library.on_stream():
        values = library.upload(np.zeros(1001, np.float32))
        for turn in (1, 2):
            library.delay()
            values += 1
            program.launch("twice", 999, values[1:])
            assert turn == 1 or library.is_busy()
            values += 10
        assert library.download(values)[[0, 1, 999, 1000]].tolist() == [22, 36, 36, 22]


def test_a_device_array_is_shared_both_ways(library):
    program = kernwell.Program(TWICE, device="cuda")
    own = program.array(np.ones((3, 5), np.float32))
    with library.on_stream():
        program.launch("twice", 15, own)
        theirs = library.from_dlpack(own)
        theirs += 1
        again = program.array(theirs)
    program.launch("twice", 15, again)
    assert (again.shape, again.dtype) == ((3, 5), np.float32)
    assert (own.numpy() == 6).all()
    del own, again
    assert (library.download(theirs) == 6).all()


def test_arrays_that_a_kernel_would_misread_are_refused(library):
    program = kernwell.Program(TWICE, device="cuda")
    values = library.upload(np.zeros(8, np.float32))
    program.launch("twice", 8, values)
    for kernel, array, message in [
        ("twice", values[::2], "contiguous"),
        ("twice", library.upload(np.zeros(8)), "float32, not of float64"),
        ("pairs", values[1:], "aligned"),
    ]:
        with pytest.raises(kernwell.UsageError, match=message):
            program.launch(kernel, 2, array)
    with pytest.raises(kernwell.UsageError, match="device='cuda:0'"):
        kernwell.Program(TWICE, device="opencl").launch("twice", 8, values)
