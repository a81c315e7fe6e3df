"""A table gets one answer, with the same warnings and errors, in a file and in any data frame."""

import json
import re
import subprocess
import sys
import warnings
from pathlib import Path

import duckdb
import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse

import kernwell
from kernwell._command import PROGRAM

SOURCES, TARGETS = [0, 1, 2, 2, 3, 4, 5], [1, 2, 0, 3, 4, 5, 3]
NAMES = np.array(["Ann", "Bob", "Cy", "Dee", "a name of more than twelve bytes", "Zoë"])
NAMED = {"source": NAMES[SOURCES].tolist(), "target": NAMES[TARGETS].tolist()}

# Each with what must be said of it.
TABLES = {
    "ids first": ({"edge_id": range(7), "source": SOURCES, "target": TARGETS}, ""),
    "names": (NAMED | {"Weight": [1.5] * 7}, ""),
    "loops": ({"from": [*SOURCES, 0], "to": [*TARGETS, 0], "weight": range(1, 9)}, ""),
    "scores": ({"gene1": NAMED["source"], "gene2": NAMED["target"], "score": [0.5] * 7}, ""),
    "no names": ({"column_1": SOURCES, "column_2": TARGETS, "column_3": [0.5, *range(6)]}, ""),
    "spare column": ({"x": SOURCES, "y": TARGETS, "z": [0.5] * 7}, "ignored 'z'"),
    "year first": ({"year": [2019] * 6 + [2020], "x": SOURCES, "y": TARGETS}, "--source 2"),
    "row numbers": ({"index": range(7), "x": SOURCES, "y": TARGETS}, "--source 2"),
    "times": ({"f0": SOURCES, "f1": TARGETS, "f2": [1700000000] * 7}, "Unix times"),
    "rounded": ({"source": [1.29403e18, 2.0], "target": [2.0, 3.0]}, "rounded"),
    "fractions": ({"x": [0.5, 2.0], "y": [2.0, 3.0]}, "no whole number"),
    "negative": ({"source": [1, 2], "target": [2, -1]}, "0 or more"),
    "two spellings": ({"source": ["7", "007"], "target": ["1", "2"]}, "one vertex or two"),
    "missing": ({"source": ["a", "b"], "target": ["b", "#N/A"]}, "lacks an end"),
    "null": ({"source": [1, None], "target": [2, 3]}, "lacks an end"),
    "maybe missing": ({"source": ["a", "b"], "target": ["b", "NA"]}, "'NA', which was taken"),
    "letter case": ({"source": ["Ann", "ann"], "target": ["b", "b"]}, "letter case"),
    "joined files": ({"from": ["a", "from", "b"], "to": ["b", "to", "c"]}, "repeats of the header"),
    "matrix": (dict(zip("abcd", (1 - np.eye(4, dtype=int)).tolist(), strict=True)), "adjacency"),
}


def outcome_of(given):
    """The labels and the modularity, or None if it is refused; and all that was said."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            found = kernwell.louvain(given)
        except kernwell.Error as error:
            return None, [str(error)]
    labels = dict(zip(map(str, found.vertices), found.labels.tolist(), strict=True))
    return (labels, found.modularity), [str(warning.message) for warning in caught]


@pytest.mark.parametrize("name", TABLES)
def test_every_container_agrees_with_the_command(name, tmp_path):
    columns, remark = TABLES[name]
    path = tmp_path / "edges.csv"
    pl.DataFrame(columns, strict=False).write_csv(path)
    done = subprocess.run([PROGRAM, "louvain", path, "--json"], capture_output=True, text=True)
    expected, said = outcome_of(path)
    assert said == re.findall(r"kernwell: (?:warning: )?(.*)", done.stderr)
    assert (expected and expected[1]) == (json.loads(done.stdout or "{}").get("modularity"))
    assert len(said) == bool(remark) and remark in "".join(said)

    frame = pl.DataFrame(columns, strict=False)
    table = frame.to_arrow()
    for given in (
        pd.DataFrame(columns),
        frame,
        table,
        table.to_reader(2),
        duckdb.from_arrow(table),
    ):
        found, said = outcome_of(given)
        assert found == expected, type(given)
        assert len(said) == bool(remark) and remark in "".join(said), type(given)


@pytest.mark.parametrize(
    "kind",
    [
        pa.string(),
        pa.large_string(),
        pa.string_view(),
        pa.dictionary(pa.int8(), pa.string()),
        pa.uint8(),
        pa.float32(),
        pa.decimal128(38, 0),
    ],
)
def test_arrows_types_in_slices_of_several_batches(kind):
    is_text = "string" in str(kind)
    ends = NAMED if is_text else {"source": SOURCES, "target": TARGETS}
    padded = {name: pa.array([None, *values], kind) for name, values in ends.items()}
    table = pa.table(padded | {"when": pa.array([[1]] * 8)})
    found = kernwell.louvain(pa.concat_tables([table.slice(1, 3), table.slice(4)]))
    assert found.vertices.tolist() == sorted(set(ends["source"]))
    assert found.modularity == pytest.approx(5 / 14)
    with pytest.raises(kernwell.UsageError, match="edge 0 lacks an end"):
        kernwell.louvain(table)
    with pytest.raises(kernwell.UsageError, match="'when' holds neither"):
        kernwell.louvain(table, target="when")


def test_categories_and_decimal_weights():
    expected = kernwell.louvain([("a", "b", 1.5), ("b", "c", 0.25), ("c", "d", 2)]).modularity
    query = duckdb.sql(
        "from (values ('a', 'b', 1.5), ('b', 'c', 0.25), ('c', 'd', 2)) t(source, target, weight)"
    )
    categories = query.pl().with_columns(pl.col("source", "target").cast(pl.Categorical))
    assert kernwell.louvain(query).modularity == kernwell.louvain(categories).modularity == expected


def test_an_arrow_table_needs_no_arrow_library():
    job = """import sys; sys.modules["pyarrow"] = sys.modules["pandas"] = None
import kernwell, polars
print(kernwell.louvain(polars.DataFrame({"source": ["a"], "target": ["b"]})).count)"""
    assert subprocess.run([sys.executable, "-c", job], capture_output=True).stdout == b"1\n"


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_matrix_that_is_symmetric_up_to_rounding(dtype):
    random = np.random.default_rng(1)
    signals = np.repeat(random.normal(size=(3, 200)), 10, axis=0) + random.normal(size=(30, 200))
    matrix = abs(np.corrcoef(signals)).astype(dtype)
    matrix[np.triu_indices(30, 1)] *= 1 + 2 * np.finfo(dtype).eps
    found, expected = (
        kernwell.leiden(scipy.sparse.csr_array(each), objective="cpm", resolution=0.1)
        for each in (matrix, (matrix + matrix.T) / 2)
    )
    assert (found.labels == expected.labels).all() and found.count == 3
    assert found.quality == pytest.approx(expected.quality)


def test_loops_and_repeats_count_as_in_networkx():
    edges = [*zip(SOURCES, TARGETS, strict=True), (0, 0), (0, 1), (0, 1), (1, 0), (3, 4)]
    directed = nx.MultiDiGraph(edges)
    for given in (directed, directed.edges, igraph.Graph(edges, directed=True)):
        found = kernwell.louvain(given, directed=False)
        parts = [set(found.vertices[found.labels == label]) for label in range(found.count)]
        assert found.modularity == pytest.approx(
            nx.community.modularity(nx.MultiGraph(edges), parts)
        )


def test_networkxs_own_edge_list(tmp_path):
    graph = nx.les_miserables_graph()
    nx.write_edgelist(graph, tmp_path / "edges")
    for given in (tmp_path / "edges", graph.edges(data=True)):
        assert outcome_of(given) == outcome_of(graph)


def test_a_graph_that_is_truncated_while_mapped_is_named(tmp_path):
    path = tmp_path / "graph.kwg"
    subprocess.run([PROGRAM, "convert", "rmat", "-o", path], check=True)
    # The start's labels are looked at between reading and clustering.
    job = f"""import kernwell, os, numpy
class Start:
    def __array__(self, *_, **__):
        os.truncate({str(path)!r}, 0)
        return numpy.zeros(1024, int)
kernwell.louvain({str(path)!r}, initial=Start())"""
    done = subprocess.run([sys.executable, "-c", job], capture_output=True, text=True)
    assert f"{Path(path).name} was cut short" in done.stderr
