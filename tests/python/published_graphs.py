"""Reads the published graphs without Kernwell."""

import gzip
from pathlib import Path

import networkx as nx
import scipy.io
import scipy.sparse

FOLDER = Path(__file__).resolve().parents[3] / "shared/data/graphs"

# Those whose files do not say.
DIRECTED = {"email-Eu-core.txt": True, "facebook_combined.txt": False, "musae-facebook.csv": False}


def published_graph(path):
    """A NetworkX graph with ascending nodes, and the options that Kernwell needs for the file."""
    text = (gzip.open if path.suffix == ".gz" else open)(path, "rt").read()
    if path.suffix == ".mtx":
        matrix = scipy.sparse.coo_array(scipy.io.mmread(path))
        is_directed, nodes = "general" in text.split("\n")[0], range(1, matrix.shape[0] + 1)
        edges = [
            *zip(
                (matrix.row + 1).tolist(),
                (matrix.col + 1).tolist(),
                matrix.data.tolist(),
                strict=True,
            )
        ]
    elif path.suffix == ".graph":
        head, *rows = [line.split() for line in text.split("\n") if not line.startswith("%")]
        step = 2 if len(head) > 2 and head[2].endswith("1") else 1
        is_directed, nodes = False, range(1, int(head[0]) + 1)
        edges = [
            (v, int(row[i]), float(row[i + 1]) if step == 2 else 1)
            for v, row in enumerate(rows, 1)
            for i in range(0, len(row), step)
        ]
    else:
        rows = [line.replace(",", " ").split() for line in text.split("\n") if line[:1].isdigit()]
        edges = [(int(u), int(v), float(rest[0]) if rest else 1) for u, v, *rest in rows]
        is_directed, nodes = (
            DIRECTED.get(path.name, True),
            sorted({v for e in edges for v in e[:2]}),
        )
    options = {"directed": DIRECTED[path.name]} if path.name in DIRECTED else {}
    if any(weight < 0 for *_, weight in edges):
        edges, options["unweighted"] = [(u, v, 1) for u, v, _ in edges], True
    graph = nx.DiGraph() if is_directed else nx.Graph()
    graph.add_nodes_from(nodes)
    graph.add_weighted_edges_from(edges)
    return graph, options
