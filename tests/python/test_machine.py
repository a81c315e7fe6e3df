import ast
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import kernwell
from kernwell import _core


def test_devices_are_the_commands():
    done = subprocess.run(
        [sys.executable, "-m", "kernwell", "devices", "--json"], capture_output=True, check=True
    )
    listed = [(entry["id"], entry["name"]) for entry in json.loads(done.stdout)["devices"]]
    assert [(entry.id, entry.name) for entry in kernwell.devices()] == listed
    assert "cpu" in dict(listed)


def test_the_doctor_returns_errors_as_findings(python, mock_cuda):
    output = python("import kernwell; print(kernwell.doctor()[0])", MOCK_START="crash", **mock_cuda)
    assert output.startswith("error: ")
    assert "[driver-crashes]" in output


def test_a_bad_setting_is_an_exception(monkeypatch):
    monkeypatch.setenv("KERNWELL_BACKENDS", "metal")
    with pytest.raises(kernwell.UsageError, match=r"^KERNWELL_BACKENDS is 'metal'"):
        kernwell.devices()


def test_a_driver_that_crashes_spares_python(python, mock_cuda):
    script = """
import kernwell
try:
    kernwell.louvain([(0, 1)], device="cuda")
except kernwell.DeviceError as error:
    print(error)
"""
    assert "crashed" in python(script, MOCK_START="crash", PATH="", **mock_cuda)


@pytest.mark.parametrize(("folder", "major"), [("cuda_nvrtc", 12), ("cu13", 13)])
def test_nvrtc_is_found_in_nvidias_wheels(python, mock_cuda, tmp_path, folder, major):
    library = tmp_path / f"nvidia/{folder}/lib/libnvrtc.so.{major}"
    library.parent.mkdir(parents=True)
    shutil.copy(mock_cuda.pop("KERNWELL_NVRTC"), library)
    script = """
import kernwell
kernwell.Program("", device="cuda")
print(open("/proc/self/maps").read())
"""
    # Importing the package here may have announced a real wheel.
    variables = {"MOCK_VERSION": major * 1000, "KERNWELL_NVRTC_PATH": "", **mock_cuda}
    assert str(library) in python(script, **variables)


def test_the_stub_has_the_compiled_parts_names():
    stub = Path(__file__).parents[2] / "python/kernwell/_core.pyi"

    def public(names):
        return {name for name in names if not name.startswith("_")}

    def declared(node):
        return public(
            ast.unparse(getattr(part, "target", None) or part.targets[0])
            if isinstance(part, ast.Assign | ast.AnnAssign)
            else getattr(part, "name", "_")
            for part in node.body
        )

    tree = ast.parse(stub.read_text())
    assert declared(tree) == public(vars(_core))
    for part in tree.body:
        if isinstance(part, ast.ClassDef):
            real = getattr(_core, part.name)
            assert declared(part) == public(getattr(real, "__members__", vars(real)))
