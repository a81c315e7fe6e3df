import os
import subprocess
import sys
from pathlib import Path

import pytest

import kernwell
from kernwell._command import PROGRAM

os.environ.setdefault("XDG_CACHE_HOME", str(PROGRAM.resolve().with_name("test-cache")))
os.environ.pop("KERNWELL_DEVICE", None)


@pytest.fixture(params=["cuda", "opencl gpu", "opencl cpu"])
def device(request, _usable_devices):
    """Each kind of device that takes kernels."""
    for entry in _usable_devices:
        if f"{entry.backend} {entry.type}".startswith(request.param):
            return entry.id
    pytest.skip(f"no {request.param} device")


@pytest.fixture(scope="session")
def _usable_devices():
    return [entry for entry in kernwell.devices() if entry.usable]


@pytest.fixture
def python(tmp_path):
    """Runs a script in a process of its own, and returns what it printed."""

    def run(script, **variables):
        environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
        (tmp_path / "script.py").write_text(script)
        done = subprocess.run(
            [sys.executable, "script.py"],
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture
def mock_cuda(tmp_path):
    """The variables for a machine whose only driver is tests/mocks/cuda.cpp."""
    folder = Path(PROGRAM).resolve().with_name("mock")
    if not folder.is_dir():
        pytest.skip("the mock drivers are not installed with the package")
    return {
        "LD_LIBRARY_PATH": folder,
        "KERNWELL_NVRTC": folder / "libcuda.so.1",
        "KERNWELL_BACKENDS": "cuda",
        "KERNWELL_TRUST_DRIVER": 1,
        "XDG_CACHE_HOME": tmp_path / "cache",
    }
