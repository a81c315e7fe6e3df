"""Writes the benchmark's graphs in the forms that users have."""

import subprocess
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse
import scipy.spatial


def write_neighbour_graph(cells: int, path: Path) -> None:
    """A weighted graph like Scanpy's: each cell has 15 neighbours, counting itself."""
    dimensions, states, neighbours = 8, 60, 14
    rng = np.random.default_rng(1)
    lineages = rng.normal(0, 4, (12, dimensions))
    centres = rng.choice(lineages, states) + rng.normal(0, 1.5, (states, dimensions))
    state = rng.choice(states, cells, p=rng.dirichlet(np.ones(states)))
    # Some cells are on their way to another state.
    fate, maturity = rng.permutation(states)[state], rng.beta(0.3, 3, (cells, 1))
    points = centres[state] + maturity * (centres[fate] - centres[state])
    points += rng.normal(0, 1, points.shape)
    # The search is approximate, as Scanpy's is.
    distances, nearest = scipy.spatial.KDTree(points).query(
        points, range(2, neighbours + 2), eps=2, workers=-1
    )
    excess = distances - distances[:, :1]
    weights = np.exp(-2 * excess / excess.mean(1, keepdims=True)).astype(np.float32)
    offsets = neighbours * np.arange(cells + 1)
    arcs = scipy.sparse.csr_array((weights.ravel(), nearest.ravel(), offsets), (cells, cells))
    union = arcs + arcs.T - arcs * arcs.T
    scipy.io.mmwrite(path, scipy.sparse.tril(union, -1), symmetry="symmetric")


def write_named_edges(matrix: Path, rows: int, path: Path) -> None:
    """The first rows of a Matrix Market file, as user12,user7."""
    with path.open("wb") as out:
        program = f'NR > {rows + 2} {{ exit }} NR > 2 {{ print "user" $1 ",user" $2 }}'
        subprocess.run(["awk", program, matrix], stdout=out, check=True)


def write_gzipped_edges(matrix: Path, path: Path) -> None:
    """The rows of a Matrix Market file, as one gzip stream."""
    with (
        subprocess.Popen(["tail", "-n", "+3", matrix], stdout=subprocess.PIPE) as rows,
        path.open("wb") as out,
    ):
        subprocess.run(["gzip", "-1"], stdin=rows.stdout, stdout=out, check=True)
