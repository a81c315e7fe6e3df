"""Every kind of graph gives the labels that the command gives for the same graph in a file."""

import io
import json
import subprocess
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

import kernwell
from kernwell import _core
from kernwell._command import PROGRAM
from kernwell._graphs import Loader
from kernwell._listener import Listener

SHARED_GRAPHS = Path(__file__).parents[3] / "shared/data/graphs"


def expect_the_commands_result(found, path, *flags, method="louvain", first_vertex=0):
    output = path.name + ".labels"
    done = subprocess.run(
        [PROGRAM, method, path, "-o", output, "--json", *flags], capture_output=True, check=True
    )
    rows = pd.read_csv(output, sep="\t", dtype={"vertex": str}, keep_default_na=False)
    names = found.vertices + first_vertex if first_vertex else found.vertices
    assert dict(zip(map(str, names), found.labels, strict=True)) == dict(rows.to_numpy())
    summary = json.loads(done.stdout)
    assert (found.modularity, found.count, found.levels) == (
        summary["modularity"],
        summary["communities"],
        summary["levels"],
    )


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def random_edges(seed, vertices=120, count=500):
    """With repeats, reversed pairs, loops and unused numbers."""
    random = np.random.default_rng(seed)
    sources = random.integers(vertices, size=count)
    targets = (sources + random.integers(-8, 9, count)) % vertices
    return sources, targets, random.integers(0, 40, count) / 8


def saved(matrix, field="real"):
    path = Path("graph.mtx")
    scipy.io.mmwrite(path, matrix.astype(float), field=field, symmetry="general", precision=17)
    return path


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("form", ["csr", "csc", "coo", "lil", "bsr"])
@pytest.mark.parametrize("is_symmetric", [True, False])
def test_a_matrix(seed, form, is_symmetric):
    sources, targets, weights = random_edges(seed)
    matrix = scipy.sparse.csr_array((weights + 1, (sources, targets)), shape=(125, 125))
    matrix = matrix + matrix.T if is_symmetric else matrix
    if seed != 0:
        matrix.setdiag(0)
        matrix.eliminate_zeros()
    given = matrix.asformat(form)
    expect_the_commands_result(kernwell.louvain(given), saved(matrix), first_vertex=1)
    found = kernwell.leiden(given, remove_self_loops=True, seed=5)
    flags = ["--remove-self-loops", "--seed=5"]
    expect_the_commands_result(found, saved(matrix), *flags, method="leiden", first_vertex=1)
    for pattern in (kernwell.louvain(given, unweighted=True), kernwell.louvain(given.astype(bool))):
        expect_the_commands_result(pattern, saved(matrix, "pattern"), first_vertex=1)


@pytest.mark.parametrize("values", [np.float64, np.float32, np.int64, np.int16, np.uint8])
@pytest.mark.parametrize("indices", [np.int32, np.int64])
def test_a_matrix_of_any_types_with_unsorted_and_repeated_entries(values, indices):
    sources, targets, weights = random_edges(7)
    order = np.argsort(sources, kind="stable")
    matrix = scipy.sparse.csr_array((120, 120), dtype=values)
    matrix.data, matrix.indices = weights[order].astype(values), targets[order].astype(indices)
    matrix.indptr = np.searchsorted(sources[order], np.arange(121)).astype(indices)
    found = kernwell.louvain(matrix)
    assert (matrix.indices == targets[order]).all()
    expect_the_commands_result(found, saved(matrix.tocoo()), first_vertex=1)


@pytest.mark.parametrize("is_symmetric", [True, False])
def test_a_matrix_of_ones_has_weights(is_symmetric):
    graph = nx.gnp_random_graph(80, 0.1, seed=1, directed=not is_symmetric)
    matrix = nx.to_scipy_sparse_array(graph, dtype=float)
    expect_the_commands_result(kernwell.louvain(matrix), saved(matrix), first_vertex=1)


def test_a_plain_matrix_is_not_copied():
    matrix = nx.to_scipy_sparse_array(nx.karate_club_graph(), dtype=float)
    matrix.indices = matrix.indices.astype(np.int32)
    graph = Loader(_core.ReadOptions(), Listener()).load(matrix)
    assert graph.native.is_in_place()
    matrix.data[0] = -1
    job = _core.ClusterJob(False, _core.ClusterOptions(), [1], False)
    with pytest.raises(kernwell.UsageError, match="weight -1"):
        _core.cluster(graph.native, job, None, "cpu", 1, Listener())


NAMINGS = {
    "numbers": lambda ids: ids,
    "sparse numbers": lambda ids: ids * 10**15 + 1,
    "huge numbers": lambda ids: ids.astype(np.uint64) + np.uint64(2**63),
    "numbers as text": lambda ids: ids.astype(str),
    "names": lambda ids: np.array([f"{'aZé😀'[i % 4]} {i}" for i in ids]),
}


@pytest.mark.parametrize("naming", NAMINGS)
@pytest.mark.parametrize("is_weighted", [True, False])
def test_edges_as_a_table_a_list_or_a_path(naming, is_weighted):
    sources, targets, weights = random_edges(1)
    table = pd.DataFrame({"To": NAMINGS[naming](targets), "From": NAMINGS[naming](sources)})
    table["Weight" if is_weighted else "year"] = weights
    path = Path("graph.csv")
    table.to_csv(path, index=False)
    rows = list(table.iloc[:, : 3 if is_weighted else 2].itertuples(index=False))
    for given in (table, table.convert_dtypes(), rows, path, str(path)):
        expect_the_commands_result(kernwell.louvain(given), path)


@pytest.mark.parametrize("columns", [2, 3])
def test_an_array_of_edges(columns):
    edges = np.column_stack(random_edges(2, vertices=400)[:columns])
    path = Path("graph.txt")
    np.savetxt(path, edges, ["%d", "%d", "%g"][:columns])
    for given in (edges, np.asfortranarray(edges), pd.read_csv(path, sep=" ", header=None)):
        found = kernwell.louvain(given)
        assert found.vertices.dtype == np.int64
        expect_the_commands_result(found, path)


def through_csv(table, **options):
    return pd.read_csv(io.StringIO(table.to_csv()), **options)


@pytest.mark.filterwarnings("error")
def test_the_same_edges_in_any_container():
    graph = nx.gnp_random_graph(60, 0.1, seed=1)
    table = pd.DataFrame(graph.edges, columns=["x", "y"])
    unlabelled = pd.DataFrame([("note", *edge) for edge in graph.edges])
    named = table.set_axis(["source", "target"], axis=1).assign(score=2)
    expected = kernwell.louvain(list(graph.edges)).labels
    for found in (
        kernwell.louvain(graph.edges),
        kernwell.louvain(set(graph.edges)),
        kernwell.louvain(zip(table.x, table.y, strict=True)),
        kernwell.louvain(table, source=None, target=None),
        kernwell.louvain(through_csv(table)),
        kernwell.louvain(table.set_axis(["source", "target"], axis=1).reset_index()),
        kernwell.louvain(unlabelled, source=1, target=2),
        kernwell.louvain(unlabelled.set_axis([3, 0, 1], axis=1), source=0, target=1),
        kernwell.louvain(table.assign(**{"1": 0, "2020": 1}), source="x", target=2, weight=2020),
        kernwell.louvain(named.set_index("source")),
        kernwell.louvain(named.groupby(["source", "target"]).score.agg(["sum", "count"])),
        kernwell.louvain(table.set_index("x"), source="x", target="y"),
        kernwell.louvain(nx.MultiGraph(2 * list(graph.edges)).edges),
    ):
        assert (found.labels == expected).all()


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (pd.DataFrame(np.eye(5, 4) * [1, 1, 0.5, 0.5], columns=list("pqrs")), "ignored 'r', 's'"),
        (list(nx.MultiGraph([(0, 1), (1, 2), (2, 3), (2, 3)]).edges), "multigraph's keys"),
    ],
)
def test_a_doubtful_reading_is_a_warning(graph, message):
    with pytest.warns(kernwell.KernwellWarning, match=message):
        kernwell.louvain(graph)


def test_a_stored_zero_is_an_edge_without_weights():
    matrix = scipy.sparse.csr_array(([0.0, 0.0], ([0, 1], [1, 0])))
    for form in ("csr", "lil"):
        assert kernwell.louvain(matrix.asformat(form), unweighted=True).count == 1


def test_columns_are_chosen_as_in_a_file():
    sources, targets, weights = random_edges(3)
    table = pd.DataFrame({"score": weights, "a": sources, "note": "x", "b": targets})
    path = Path("graph.csv")
    table.to_csv(path, index=False)
    found = kernwell.louvain(table, source="a", target=4, weight="score")
    expect_the_commands_result(found, path, "--source=a", "--target=4", "--weight=score")
    assert any("ignored 'note'" in note for note in found.notes)


def test_a_named_index_leaves_a_headerless_table_its_weights():
    table = pd.DataFrame(zip(*random_edges(4), strict=True))
    found = kernwell.louvain(table.rename_axis("id"), source=0, target=1)
    assert found.modularity == kernwell.louvain(table).modularity


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
@pytest.mark.parametrize("naming", ["numbers", "names"])
def test_graphs_of_networkx_and_igraph_keep_their_order(kind, naming):
    sources, targets, weights = random_edges(4)
    graph = kind()
    graph.add_weighted_edges_from(
        zip(*(NAMINGS[naming](ends).tolist() for ends in (sources, targets)), weights, strict=True)
    )
    path = Path("graph.csv")
    nx.to_pandas_edgelist(graph).to_csv(path, index=False)
    for given in (graph, igraph.Graph.from_networkx(graph, vertex_attr_hashable="name")):
        found = kernwell.louvain(given)
        assert found.vertices.tolist() == list(graph)
        flags = ["--directed"] if graph.is_directed() else []
        expect_the_commands_result(found, path, *flags)
        plain = kernwell.louvain(given, weight=None)
        expect_the_commands_result(plain, path, "--unweighted", *flags)
        expect_the_commands_result(kernwell.louvain(given, directed=False), path)


def test_parallel_edges_and_any_nodes_count_as_in_networkx():
    graph = nx.MultiGraph(nx.grid_2d_graph(6, 6))
    graph.add_edges_from([*list(graph.edges())[::3], ("lone", "lone"), (0.5, frozenset())])
    found = kernwell.leiden(graph)
    parts = [set(found.vertices[found.labels == label]) for label in range(found.count)]
    assert found.modularity == pytest.approx(nx.community.modularity(graph, parts), abs=1e-12)


@pytest.mark.skipif(not SHARED_GRAPHS.is_dir(), reason="no published graphs")
def test_published_matrices():
    paths = [path for path in sorted(SHARED_GRAPHS.rglob("*.mtx*")) if path.stat().st_size < 2e6]
    assert paths
    for path in paths:
        found = kernwell.louvain(scipy.sparse.csr_array(scipy.io.mmread(path)), unweighted=True)
        expect_the_commands_result(found, path, "--unweighted", first_vertex=1)


@pytest.mark.parametrize(
    "empty", [[], np.empty((0, 2)), nx.Graph(), igraph.Graph(), scipy.sparse.csr_array((0, 0))]
)
def test_an_empty_graph_has_no_labels(empty):
    found = kernwell.leiden(empty)
    assert (found.labels.shape, found.vertices.shape, found.count) == ((0,), (0,), 0)


def damaged(**arrays):
    matrix = scipy.sparse.csr_array([[0, 1.0], [1.0, 0]])
    vars(matrix).update({name: np.array(values) for name, values in arrays.items()})
    return matrix


@pytest.mark.parametrize(
    ("graph", "options", "message"),
    [
        (scipy.sparse.csr_array((2, 3)), {}, "must be square"),
        (scipy.sparse.coo_array((2**31, 2**31)), {}, "the limit is"),
        (damaged(indices=[1, 2**32]), {}, "neighbour|outside"),
        (damaged(indices=[-1, 1]), {}, "neighbour|outside"),
        (damaged(indptr=[0, 3, 2]), {}, "indptr"),
        (damaged(data=[1.0]), {}, "as many values"),
        (damaged(data=[1j, 1j]), {}, "complex"),
        (damaged(data=[np.nan, np.nan]), {}, "finite"),
        (damaged(), {"source": "a"}, "no columns"),
        (np.zeros((2, 9)), {}, "transpose"),
        (np.ones((3, 3)), {}, "three edges or a matrix"),
        (np.array([[0.5, 1]]), {}, "edge 0 has the end 0.5"),
        (np.array([[1, 2.0**53]]), {}, "whole number"),
        (np.array([[0, 1], [2, -1]]), {}, "0 or more"),
        ([(0, 1, -2)], {}, "weight -2"),
        ([(0, 1, "heavy")], {}, "not a number"),
        ([(0, 1, None)], {}, "finite"),
        ([(0, 1), (1, 2, 3)], {}, "a pair for each"),
        (["ab", "bc"], {}, "a pair for each"),
        ([(1, "1")], {}, "both numbers and text"),
        (pd.DataFrame({"source": ["a", None], "target": ["b", "c"]}), {}, "edge 1 lacks an end"),
        (pd.DataFrame({"source": [1, 2], "target": [None, 3]}, dtype="Int64"), {}, "edge 0 lacks"),
        (pd.DataFrame({"source": [1], "target": [2]}), {"weight": "w"}, "none of the"),
        (nx.to_pandas_adjacency(nx.path_graph(5)), {}, "adjacency matrix"),
        (through_csv(nx.to_pandas_adjacency(nx.path_graph(5))), {}, "adjacency matrix"),
        (through_csv(nx.to_pandas_adjacency(nx.path_graph(5)), index_col=0), {}, "adjacency"),
        (pd.DataFrame({"x": [5, 5], "y": [6, 7]}).reset_index(), {}, "columns 'index' and 'x', or"),
        (pd.DataFrame([(1, 2)]), {"target": 2}, "no column 2"),
        (pd.DataFrame({"x": [5], "y": [6], "z": [7]}).set_index("x"), {}, "the index 'x' could"),
        (pd.DataFrame({"weight": [5], "y": [6], "z": [7]}), {}, "columns 'weight' and 'y', or"),
        ([{"source": 0, "target": 1}], {}, "dictionaries"),
        (np.ma.masked_equal([(0, 1), (1, 9)], 9), {}, "masked"),
        ([[0, 1, 1], [1, 0, 0], [1, 0, 0]], {}, "three edges or a matrix"),
        ([("a", pd.NA)], {}, "edge 0 lacks an end"),
        ([(0, 1)], {"weight": np.ones(1)}, "names a column"),
        (nx.path_graph(3), {"weight": "wieght"}, "no edge has the attribute"),
    ],
)
def test_a_bad_graph_is_refused_by_its_cause(graph, options, message):
    with pytest.raises(kernwell.UsageError, match=message):
        kernwell.louvain(graph, **options)


@pytest.mark.parametrize("content", [b"1 2 3\n4 5 \xff\n6 7 8\n", b"", None])
def test_a_bad_file_gives_the_commands_message(content):
    if content is not None:
        Path("bad.txt").write_bytes(content)
    with pytest.raises(kernwell.FileError) as raised:
        kernwell.louvain("bad.txt")
    done = subprocess.run([PROGRAM, "louvain", "bad.txt"], capture_output=True)
    assert done.stderr.decode(errors="replace") == f"kernwell: {raised.value}\n"


@pytest.mark.parametrize(
    "last_edges",
    [
        [(2990, 2500, 50), (2500, 2990, 50)],
        [(2990, 2500, 50)],
        [(2990, 2500, 1)],
        [(2999, 2999, 1)],
    ],
)
def test_what_only_a_large_matrixs_last_rows_show_still_counts(last_edges):
    ring = [(v, (v + step) % 3000, 1) for v in range(3000) for step in (1, -1)]
    sources, targets, weights = np.array(ring + last_edges).T
    by_entries = scipy.sparse.coo_array((weights.astype(float), (sources, targets)))
    found, expected = kernwell.louvain(by_entries.tocsr()), kernwell.louvain(by_entries)
    assert found.modularity == expected.modularity


@pytest.mark.parametrize(
    "ordered",
    [["2", "9", "10"], ["10", "9", "B", "a"], ["-3", "10", "9"], ["007", "10", "7"]],
    ids=["numbers", "names", "negative", "two spellings"],
)
def test_the_names_of_a_graph_object_are_ordered_as_in_a_file_or_else_as_text(ordered):
    for given in (ordered, ordered[::-1]):
        assert kernwell._vertices.in_file_order(given, 1) == ordered
