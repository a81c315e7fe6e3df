"""Runs the Python examples of the README and the manual."""

import re
from pathlib import Path

import pytest

import kernwell

ROOT = Path(__file__).parents[2]

# What Scanpy's `pp.neighbors` leaves in an AnnData.
SCANPY = """
import anndata, networkx, pandas
graph = networkx.to_scipy_sparse_array(networkx.karate_club_graph(), dtype="f4")
cells = pandas.DataFrame(index=[str(cell) for cell in range(34)])
adata = anndata.AnnData(obs=cells, obsp={"connectivities": graph})
"""


def blocks(page, language):
    found = re.findall(
        rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL
    )
    assert found
    return found


@pytest.mark.parametrize(
    "example",
    [
        pytest.param(text, id=f"{page}-{i}")
        for page in ("README.md", "docs/python.md")
        for i, text in enumerate(blocks(page, "python"))
    ],
)
def test_an_example_prints_what_its_comments_say(python, tmp_path, example):
    if "import cupy" in example:
        pytest.importorskip("cupy")
    if "adata" in example:
        pytest.importorskip("anndata")
    if "kernwell.Program" in example and not any(
        entry.usable and entry.backend != "cpu" for entry in kernwell.devices()
    ):
        pytest.skip("no device takes kernels")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    output = python(SCANPY + example if "adata" in example else example)
    for expected in re.findall(r"^print\(.*\)  # (.*)$", example, re.MULTILINE):
        assert expected in output.splitlines()
