"""What reaches the CUDA driver for an array on a GPU; both the driver and CuPy are mocks."""

import pytest

MOCK_CUPY = """
import contextlib, ctypes, os, sys, types
import numpy as np

pointer_in = ctypes.pythonapi.PyCapsule_GetPointer
pointer_in.restype, pointer_in.argtypes = ctypes.c_void_p, [ctypes.py_object, ctypes.c_char_p]

class Array(np.ndarray):
    def __dlpack_device__(self):
        return 2, 0

    def __dlpack__(self, stream):
        capsule = self.view(np.ndarray).__dlpack__()
        ctypes.c_int.from_address(pointer_in(capsule, b"dltensor") + 8).value = 2
        return capsule

cuda = types.SimpleNamespace(
    Device=contextlib.nullcontext,
    get_current_stream=lambda: types.SimpleNamespace(ptr=int(os.environ["STREAM"])),
)
sys.modules["cupy"] = types.SimpleNamespace(
    ndarray=Array, asarray=np.asanyarray, empty_like=np.empty_like, cuda=cuda
)
import kernwell
"""


@pytest.mark.parametrize("stream", [0, 4096])
@pytest.mark.parametrize("dtype", ["u1", "f8"])
def test_the_blur_waits_for_the_stream_and_the_stream_for_the_blur(
    python, mock_cuda, stream, dtype
):
    script = f"""{MOCK_CUPY}
image = np.zeros((41, 33), "{dtype}").view(Array)[1:]
kernwell.gaussian_filter(image, 1)
os.environ["MOCK_TRACE"] = "trace"
assert type(kernwell.gaussian_filter(image, 1)) is Array
print(open("trace").read())
"""
    calls = python(script, STREAM=stream, **mock_cuda).split("\n")[:-2]
    assert calls == [
        f"record {stream}",
        "wait own",
        "launch own",
        "launch own",
        "record own",
        f"wait {stream}",
    ]


def test_an_array_is_not_moved_to_another_device(python, mock_cuda):
    script = f"""{MOCK_CUPY}
try:
    kernwell.gaussian_filter(np.zeros((4, 4)).view(Array), 1, device="cpu")
except kernwell.UsageError as error:
    print(error)
"""
    assert "the array is on cuda:0" in python(script, **mock_cuda)
