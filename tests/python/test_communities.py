import itertools
import logging

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import kernwell

GRAPH = nx.relaxed_caveman_graph(30, 8, 0.3, seed=1)
GRAPH.remove_edges_from(list(nx.selfloop_edges(GRAPH)))


@pytest.mark.parametrize("method", [kernwell.louvain, kernwell.leiden])
@pytest.mark.parametrize("resolution", [0.5, 1, 3])
def test_the_modularity_is_igraphs(method, resolution):
    graph = igraph.Graph.from_networkx(GRAPH)
    found = method(graph, resolution=resolution)
    expected = graph.modularity(found.labels.tolist(), resolution=resolution)
    assert found.modularity == pytest.approx(expected, abs=1e-12)
    assert (np.diff(np.bincount(found.labels)) <= 0).all()


def test_every_device_gives_the_same_labels(device):
    found = kernwell.louvain(GRAPH, device=device)
    assert found.device == device
    assert (found.labels == kernwell.louvain(GRAPH, device="cpu", threads=3).labels).all()


def test_levels_are_nested_in_the_callers_order():
    found = kernwell.louvain(
        nx.path_graph(np.random.default_rng(0).permutation(300).tolist()), hierarchy=True
    )
    levels = [*found.finer_levels, found.labels]
    assert len(levels) == found.levels > 2
    for fine, coarse in itertools.pairwise(levels):
        assert len(set(zip(fine, coarse, strict=True))) == fine.max() + 1
    assert np.count_nonzero(np.diff(found.labels)) == found.count - 1


def test_initial_labels_of_any_kind_are_the_start():
    graph = nx.relabel_nodes(GRAPH, lambda node: -node)
    best = kernwell.leiden(graph)
    names = [f"group {label}" for label in best.labels]
    hasty = {"max_passes": 1, "max_iters": 1}
    assert kernwell.louvain(graph, **hasty).modularity < best.modularity
    assert kernwell.louvain(graph, initial=names, **hasty).modularity >= best.modularity

    expected = kernwell.louvain(graph, initial=names, **hasty).labels
    by_vertex = pd.Series(names, best.vertices).sample(frac=1, random_state=1)
    by_place = pd.Series(names, [f"cell {i}" for i in range(len(names))], "category")
    for initial in (by_vertex, by_vertex.to_dict(), by_place, pd.Series(names)):
        assert (kernwell.louvain(graph, initial=initial, **hasty).labels == expected).all()


@pytest.mark.parametrize(
    ("initial", "message"),
    [
        (["a", None, "b"], "no label for the vertex 0"),
        (np.array([1, 1, np.nan]), "no label for the vertex 1"),
        ({0: "a", 1: "b"}, "no label for the vertex 2"),
        (pd.Series([5, 5, 6]), "vertices or their places"),
        ([{0}, {1}, {2}], "not a list of groups"),
    ],
)
def test_initial_labels_that_could_be_misread_are_refused(initial, message):
    with pytest.raises(kernwell.UsageError, match=message):
        kernwell.louvain(nx.Graph([(2, 0), (0, 1)]), initial=initial)


def test_cpm_splits_what_is_sparser_than_the_resolution():
    found = kernwell.leiden(
        nx.ring_of_cliques(40, 4), objective="CPM", resolution=0.5, iterations=2
    )
    assert found.count == 40
    assert found.quality == pytest.approx(40 * (6 - 0.5 * 16 / 2) / 280)


def test_warnings_and_notes_reach_python(caplog):
    edges = [(0, 1, 1e30), (2, 3, 1e-30), (4, 4, 1)]
    with (
        caplog.at_level(logging.INFO),
        pytest.warns(kernwell.KernwellWarning, match="lose 1 edge") as caught,
    ):
        found = kernwell.louvain(edges, remove_self_loops=True)
    assert caught[0].filename == __file__
    assert "dropped 1 self-loop" in found.notes
    assert "dropped 1 self-loop" in caplog.messages


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"resolution": -1}, ValueError, "resolution"),
        ({"seed": -1}, ValueError, "whole number from 0"),
        ({"threads": 10**6}, ValueError, "the limit is"),
        ({"objective": "best"}, ValueError, "modularity.cpm"),
        ({"initial": [0, 1]}, ValueError, "each of 240"),
        ({"resolutoin": 2}, TypeError, "resolutoin"),
        ({"device": "no such GPU"}, kernwell.DeviceError, "no usable device matches"),
    ],
)
def test_a_bad_option_is_named(options, error, message):
    with pytest.raises(error, match=message):
        kernwell.louvain(GRAPH, **options)


def test_a_sweep_is_a_list_of_what_separate_calls_give():
    sweep = kernwell.leiden(GRAPH, resolution=np.array([3, 0.2]))
    for found, resolution in zip(sweep, (3, 0.2), strict=True):
        assert found.resolution == resolution
        assert (found.labels == kernwell.leiden(GRAPH, resolution=resolution).labels).all()
    for odd in ({"resolution": []}, {"resolution": [1, 1]}, {"resolution": 1, "communities": 3}):
        with pytest.raises(kernwell.UsageError):
            kernwell.leiden(GRAPH, **odd)


def test_sizes_can_be_steered():
    assert kernwell.louvain(GRAPH, communities=6).count == pytest.approx(6, abs=1)
    assert np.bincount(kernwell.louvain(GRAPH, min_size=30).labels).min() >= 30


def test_any_partition_gets_networkxs_modularity():
    labels = {vertex: f"group {vertex % 7}" for vertex in GRAPH}
    groups = nx.utils.groups(labels).values()
    expected = pytest.approx(nx.community.modularity(GRAPH, groups, resolution=2))
    assert kernwell.modularity(GRAPH, labels, resolution=2) == expected
    half = scipy.sparse.triu(nx.to_scipy_sparse_array(GRAPH), format="csr")
    assert kernwell.modularity(half, list(labels.values()), resolution=2) == expected
    found = kernwell.leiden(GRAPH, objective="cpm", resolution=0.1)
    assert kernwell.modularity(GRAPH, found, objective="cpm", resolution=0.1) == found.quality
    backwards = nx.Graph(reversed(list(GRAPH.edges)))
    assert kernwell.modularity(backwards, found) == found.modularity
    with pytest.raises(kernwell.UsageError, match="not a list of groups"):
        kernwell.modularity(GRAPH, list(groups))
    with pytest.raises(kernwell.UsageError, match="the partition needs a label for each"):
        kernwell.modularity(GRAPH, [0, 1])


def test_scipys_and_pyarrows_files_are_read_by_them(tmp_path):
    matrix, table = nx.to_scipy_sparse_array(GRAPH), nx.to_pandas_edgelist(GRAPH)[3:]
    scipy.sparse.save_npz(tmp_path / "g.npz", matrix)
    table.sample(frac=1, random_state=1).to_parquet(tmp_path / "g.Parquet")
    for name, graph in (("g.npz", matrix), ("g.Parquet", table)):
        path = tmp_path / name
        assert (kernwell.louvain(path).labels == kernwell.louvain(graph).labels).all()
        path.write_bytes(path.read_bytes()[:-40])
        with pytest.raises(kernwell.FileError, match=f"{name}: .* cannot read it"):
            kernwell.louvain(path)
