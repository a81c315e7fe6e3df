"""Runs the shell examples of the README and the manual, on small stand-ins for their files."""

import base64
import gzip
import json
import os
import re
import shutil
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tifffile

import kernwell
from kernwell._command import PROGRAM

ROOT = Path(__file__).parents[2]

# The packages' tests run the commands that install.
SCRIPTS = [
    pytest.param(script, id=f"{page.stem}-{i}")
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    for i, script in enumerate(re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.M | re.S))
    if re.search(r"kernwell [a-z]|\./dev run", script)
]

REPLACEMENTS = {
    r"\./dev run": "kernwell",
    r"\./dev test": "true",
    r"module load": "true",
    # Status 1 is a finding about this machine.
    r"(?m)(kernwell doctor) *(#.*)?$": r"\1 || test $? = 1",
    r"srun( --\S+)*|mpirun -n \d+": "mpirun --allow-run-as-root --oversubscribe -n 2",
    r"kernwell render": "kernwell render --bounces 0 --samples 1",
}


def triangle_as_gltf():
    corners = base64.b64encode(struct.pack("9f", 0, 0, 0, 1, 0, 0, 0, 1, 0)).decode()
    return {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"byteLength": 36, "uri": f"data:application/octet-stream;base64,{corners}"}],
    }


@pytest.fixture
def folder(tmp_path):
    for name in ("docs", "examples"):
        shutil.copytree(ROOT / name, tmp_path / name)
    (tmp_path / "scans").mkdir()
    reads = (ROOT / "examples/reads.fq").read_bytes()
    files = {
        "genome.fa": (ROOT / "examples/genome.fa").read_bytes(),
        "graph.csv.gz": gzip.compress(b"a,b\nb,c\n"),
        "graph.mtx": b"%%MatrixMarket matrix coordinate pattern general\n3 3 2\n1 2\n2 3\n",
        "my.cl": b"__kernel void fill(__global float* x) { x[0] = N; }",
        "photo.jpg": (ROOT / "docs/showcase.jpg").read_bytes(),
        "program": Path(shutil.which("true")).read_bytes(),
        "reads.fq": reads,
        "reads_1.fq.gz": gzip.compress(reads),
        "reads_2.fq.gz": gzip.compress(reads),
        "sofa.gltf": json.dumps(triangle_as_gltf()).encode(),
        "sunset.hdr": b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n" + b"\x80" * 8,
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    for name in ("cells.tif", "cells.ome.tif"):
        tifffile.imwrite(tmp_path / name, np.ones((5, 8, 8), np.uint16), metadata={"axes": "ZYX"})
    subprocess.run(
        [PROGRAM, "blur", "photo.jpg", "-o", "scans/a.png", "--sigma", "1"],
        cwd=tmp_path,
        check=True,
    )
    return tmp_path


@pytest.mark.parametrize("script", SCRIPTS)
def test_every_command_runs(script, folder):
    for pattern, replacement in REPLACEMENTS.items():
        script = re.sub(pattern, replacement, script)
    if "mpirun" in script and not shutil.which("mpirun"):
        pytest.skip("this machine has no mpirun")
    if "kernwell compile" in script and not any(
        entry.usable and entry.backend != "cpu" for entry in kernwell.devices()
    ):
        pytest.skip("no device takes kernels")
    environment = {**os.environ, "PATH": f"{PROGRAM.resolve().parent}:{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-exc", script], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
