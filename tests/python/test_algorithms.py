"""Traversal, ranking and structure, against NetworkX and igraph."""

import subprocess
import threading
import warnings
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import kernwell
from kernwell._command import PROGRAM
from published_graphs import FOLDER, published_graph


def random_graph(seed):
    """With names out of order, isolated vertices, self-loops and weights of 0."""
    rng = np.random.default_rng(seed)
    graph = nx.DiGraph() if seed % 2 else nx.Graph()
    names = [f"v{i}" for i in rng.permutation(60)]
    graph.add_nodes_from(names)
    for u, v in rng.integers(0, 55, (rng.integers(40, 300), 2)):
        graph.add_edge(names[u], names[v], weight=max(rng.normal(2, 1.5), 0))
    return graph


def assert_close(found, expected):
    expected = np.asarray(expected, float)
    assert np.abs(found - expected).max() <= 1e-6 * expected.max()


def as_sets(vertices, labels):
    return {
        frozenset(vertices[part].tolist())
        for part in pd.Series(labels).groupby(labels).indices.values()
    }


def check_paths(kept, graph, start):
    for found, expected in (
        (kept.bfs(start, parents=True), nx.single_source_shortest_path_length(graph, start)),
        (kept.sssp(start, parents=True), nx.single_source_dijkstra_path_length(graph, start)),
    ):
        assert found.distances.tolist() == [expected.get(v, np.inf) for v in kept.vertices]
        assert ((found.parents >= 0) == np.isfinite(found.distances)).all()
    for v, parent in zip(kept.vertices, found.parents, strict=True):
        if parent >= 0 and v != start:
            u = kept.vertices[parent]
            assert expected[u] + graph[u][v].get("weight", 1) == expected[v]


def check_ranks(kept, graph, twin):
    vertices = kept.vertices.tolist()
    weights = "weight" if "weight" in twin.es.attributes() else None
    for restarts in (None, dict.fromkeys(vertices[:3], 2)):
        expected = nx.pagerank(graph, personalization=restarts, tol=1e-15, max_iter=999)
        assert_close(kept.pagerank(personalization=restarts).scores, [*map(expected.get, vertices)])
    if nx.number_of_selfloops(graph) == 0:  # igraph counts an undirected one twice.
        assert_close(kept.pagerank().scores, twin.pagerank(weights=weights))

    # Where singular values tie, any mixture of their vectors is as right as another.
    matrix = nx.to_scipy_sparse_array(graph, vertices, dtype=float)
    second, first = np.sort(scipy.sparse.linalg.svds(matrix, 2, random_state=1)[1])
    found = kept.hits()
    assert_close(matrix @ (matrix.T @ found.hubs) / first**2, found.hubs)
    if second < first * (1 - 1e-6):
        hubs, authorities = nx.hits(graph, max_iter=9999, tol=1e-13)
        assert_close(found.hubs, [*map(hubs.get, vertices)])
        assert_close(found.authorities, [*map(authorities.get, vertices)])

    if len(graph) <= 5000:
        assert_close(kept.betweenness(normalized=False).scores, twin.betweenness())
    else:
        some = range(0, len(graph), 500)
        found = kept.betweenness(starts=kept.vertices[some], normalized=False)
        assert_close(found.scores, twin.betweenness(sources=some))
    if len(graph) <= 200:
        assert_close(
            kept.betweenness().scores, [*map(nx.betweenness_centrality(graph).get, vertices)]
        )


def check_structure(kept, graph, twin):
    simple = nx.Graph(graph)
    simple.remove_edges_from(list(nx.selfloop_edges(simple)))
    weak, strong = kept.components(), kept.components(strong=True)
    assert as_sets(kept.vertices, weak.labels) == set(
        map(frozenset, nx.connected_components(simple))
    )
    expected = np.array(twin.connected_components("strong").membership)
    assert as_sets(kept.vertices, strong.labels) == as_sets(kept.vertices, expected)
    assert strong.sizes.tolist() == sorted(np.bincount(expected), reverse=True)
    assert (strong.sizes == np.bincount(strong.labels)).all()

    twin = twin.as_undirected().simplify()
    cores, found = kept.kcore().numbers.tolist(), kept.triangles()
    assert cores == twin.coreness() == [*map(nx.core_number(simple).get, kept.vertices)]
    assert found.counts.tolist() == [*map(nx.triangles(simple).get, kept.vertices)]
    assert found.total == found.counts.sum() // 3
    assert np.allclose(found.clustering, twin.transitivity_local_undirected(mode="zero"), 1e-12, 0)


def check_all(kept, graph):
    assert kept.vertices.tolist() == list(graph)
    twin = igraph.Graph.from_networkx(graph)
    check_paths(kept, graph, max(graph, key=graph.degree))
    check_ranks(kept, graph, twin)
    check_structure(kept, graph, twin)


@pytest.mark.parametrize("seed", range(12))
def test_a_random_graph_agrees_with_networkx_and_igraph(seed):
    graph = random_graph(seed)
    check_all(kernwell.Graph(graph), graph)


@pytest.mark.skipif(not FOLDER.is_dir(), reason="the published graphs are not here")
@pytest.mark.parametrize("name", sorted({path.name for path in FOLDER.glob("*")} - {"INDEX.tsv"}))
def test_a_published_graph_agrees_with_networkx_and_igraph(name):
    graph, options = published_graph(FOLDER / name)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", kernwell.KernwellWarning)
        kept = kernwell.Graph(FOLDER / name, **options)
    assert kept.directed == graph.is_directed()
    check_all(kept, graph)


def test_a_graph_stays_on_its_device_and_gives_the_cpus_bytes(device):
    graph = random_graph(1)
    kept, start = kernwell.Graph(graph, device=device), next(iter(graph))
    for method, arguments, name in [
        ("bfs", [start], "distances"),
        ("sssp", [start], "distances"),
        ("pagerank", [], "scores"),
        ("hits", [], "hubs"),
        ("sssp", [start], "distances"),
        ("components", [], "labels"),
        ("kcore", [], "numbers"),
        ("triangles", [], "clustering"),
        ("betweenness", [], "scores"),
        ("leiden", [], "labels"),
    ]:
        found = getattr(kept, method)(*arguments)
        expected = getattr(kernwell, method)(graph, *arguments, device="cpu", threads=3)
        assert found.device == device
        assert getattr(found, name).tobytes() == getattr(expected, name).tobytes(), method


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "lil"])
def test_a_matrix_has_a_row_for_the_arcs_that_leave(form):
    matrix = scipy.sparse.coo_array(([2.0, 0.5], ([0, 1], [1, 2])), (3, 3)).asformat(form)
    assert kernwell.sssp(matrix, 1).distances.tolist() == [np.inf, 0, 0.5]
    assert kernwell.sssp(matrix, 1, directed=False).distances.tolist() == [2, 0, 0.5]
    assert not kernwell.Graph((matrix + matrix.T).asformat(form)).directed


def test_a_list_of_edges_does_not_say_its_direction(tmp_path):
    (tmp_path / "edges.txt").write_text("1 2\n2 3\n")
    for edges in ([(1, 2), (2, 3)], tmp_path / "edges.txt"):
        for call in (kernwell.pagerank, kernwell.Graph):
            with pytest.raises(kernwell.Error, match="directed=True or False"):
                call(edges)
        assert kernwell.bfs(edges, 2, directed=True).distances.tolist() == [np.inf, 0, 1]
        assert kernwell.components(edges).count == 1
    assert kernwell.bfs([(1, 2), (2, 1)], 2).distances.tolist() == [1, 0]


def test_parallel_edges_add_up_except_on_a_path():
    graph = nx.MultiDiGraph([(0, 1, {"weight": 5}), (0, 1, {"weight": 2}), (0, 2), (2, 0), (1, 0)])
    kept = kernwell.Graph(graph)
    assert kept.sssp(0).distances.tolist() == [0, 2, 1]
    assert_close(kept.pagerank().scores, [*nx.pagerank(graph, tol=1e-12, max_iter=999).values()])
    assert kernwell.sssp(nx.MultiGraph([(0, 1), (0, 1)]), 0).distances.tolist() == [0, 1]


def test_a_graph_does_not_see_later_changes():
    matrix = scipy.sparse.csr_array(np.array([[0, 1.5], [0, 0]]))
    kept = kernwell.Graph(matrix)
    matrix.data[:], matrix.indices[:] = 7, 10**6
    assert kept.sssp(0).distances.tolist() == [0, 1.5]


def test_threads_may_share_a_graph():
    kept = kernwell.Graph(random_graph(3))
    results = []
    threads = [
        threading.Thread(target=lambda: results.append(kept.hits().hubs.tobytes()))
        for _ in range(6)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == [kept.hits().hubs.tobytes()] * 6


def test_a_personalisation_comes_in_any_form():
    kept = kernwell.Graph(random_graph(1))
    by_name = {kept.vertices[4]: 1, kept.vertices[9]: 3}
    expected = kept.pagerank(personalization=by_name).scores
    for given in (pd.Series(by_name), [by_name.get(v, 0) for v in kept.vertices]):
        assert (kept.pagerank(personalization=given).scores == expected).all()


def test_what_is_wrong_is_named():
    kept = kernwell.Graph(nx.path_graph(3))
    for call, words in [
        (lambda: kept.bfs("Zoe"), "no vertex 'Zoe'"),
        (lambda: kept.bfs(3), "no vertex 3"),
        (lambda: kept.pagerank(personalization={7: 1}), "no vertex 7"),
        (lambda: kept.pagerank(personalization=[1, 2]), "each of 3"),
        (lambda: kept.pagerank(personalization=[1, -1, 1]), "not negative"),
        (lambda: kept.pagerank(damping=1), "not converged"),
        (lambda: kept.kcore(device="cpu"), "settled"),
        (lambda: kernwell.sssp([(0, 1, -2.5)], 0, directed=True), "-2.5"),
        (lambda: kernwell.betweenness(nx.path_graph(3), weight="length"), "no part"),
    ]:
        with pytest.raises(kernwell.UsageError, match=words):
            call()
    with pytest.warns(kernwell.KernwellWarning, match="not converged"):
        assert not kept.pagerank(max_iters=2).converged


def test_only_graph_objects_get_directed_modularity_by_default():
    graph = random_graph(5)
    twin = igraph.Graph.from_networkx(graph)
    for given in (graph, twin, kernwell.Graph(graph)):
        found = kernwell.leiden(given)
        parts = as_sets(np.array(list(graph)), found.labels)
        assert found.modularity == pytest.approx(nx.community.modularity(graph, parts), abs=1e-12)
        assert found.modularity == pytest.approx(twin.modularity(found.labels, "weight"), abs=1e-12)
        assert kernwell.modularity(given, found) == found.modularity
        assert kernwell.modularity(given, found, directed=False) < found.modularity
    matrix = nx.to_scipy_sparse_array(graph)
    both_ways = kernwell.modularity(graph, found.labels, directed=False)
    for given in (matrix, kernwell.Graph(matrix)):
        assert kernwell.modularity(given, found.labels) == pytest.approx(both_ways)
        assert kernwell.modularity(given, found.labels, directed=True) == pytest.approx(
            found.modularity
        )


def test_the_command_gives_the_same_numbers_and_networkx_reads_them(tmp_path):
    graph = random_graph(1)
    nx.write_graphml(graph, tmp_path / "in.graphml")
    expected = dict(zip(graph, kernwell.pagerank(graph).scores.tolist(), strict=True))
    for name, read in (("out.graphml", nx.read_graphml), ("out.gexf", nx.read_gexf)):
        subprocess.run(
            [Path(PROGRAM), "pr", "in.graphml", "-q", "-o", name], cwd=tmp_path, check=True
        )
        written = read(tmp_path / name)
        assert written.is_directed() and set(written.edges) == set(graph.edges)
        assert nx.get_node_attributes(written, "pagerank") == expected
