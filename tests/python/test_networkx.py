import os
import re
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest

HAS_ITS_OWN_LEIDEN = hasattr(nx.community, "constant_potts_model")  # From version 3.7.

# docs/python.md says how each depends on NetworkX's shuffle.
ASSUME_ITS_ORDER = {
    "test_louvain": {
        "test_directed_partition",
        "test_karate_club_partition",
        "test_multigraph",
        "test_none_weight_param",
        "test_undirected_selfloops",
    },
    "test_leiden": set(),
}
if HAS_ITS_OWN_LEIDEN:
    ASSUME_ITS_ORDER["test_louvain"].add("test_petersen")
    ASSUME_ITS_ORDER["test_leiden"] = {
        "test_cpm_node_weights_on_G",
        "test_directed_selfloops",
        "test_directed_weights_matter[modularity]",
        "test_expected_stable_across_code_changes_cpm",
        "test_undirected_selfloops[cpm]",
        "test_weights_matter[modularity]",
    }


def failures_in(module, folder):
    # What the back end declines falls back to NetworkX's own code.
    variables = {"NETWORKX_TEST_BACKEND": "kernwell", "NETWORKX_FALLBACK_TO_NX": "1"}
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-rA",
        "-p",
        "no:cacheprovider",
        "--pyargs",
        f"networkx.algorithms.{module}",
    ]
    output = subprocess.run(
        command, cwd=folder, env=os.environ | variables, capture_output=True, text=True
    ).stdout
    assert len(re.findall(r"^PASSED", output, re.MULTILINE)) >= 5, output
    return set(re.findall(r"^(?:FAILED|ERROR|SKIPPED|XFAIL) (?:\S*::)?(\S+)", output, re.MULTILINE))


@pytest.mark.parametrize("module", ASSUME_ITS_ORDER)
def test_networkxs_own_tests(module, tmp_path):
    assert failures_in(f"community.tests.{module}", tmp_path) == ASSUME_ITS_ORDER[module]


# docs/python.md explains these too.
@pytest.mark.parametrize(
    ("module", "failures"),
    [
        ("centrality.tests.test_betweenness_centrality", set()),
        ("components.tests.test_connected", set()),
        ("components.tests.test_strongly_connected", {"test_condensation_mapping_and_members"}),
        ("components.tests.test_weakly_connected", set()),
        ("link_analysis.tests.test_hits", {"test_hits_not_convergent"}),
        ("link_analysis.tests.test_pagerank", set()),
        ("shortest_paths.tests.test_unweighted", set()),
        ("shortest_paths.tests.test_weighted", set()),
        ("tests.test_cluster", set()),
        ("tests.test_core", set()),
    ],
)
def test_networkxs_own_tests_of_the_other_algorithms(module, failures, tmp_path):
    assert failures_in(module, tmp_path) == failures


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("function", "is_directed", "options"),
    [
        (nx.betweenness_centrality, True, {"k": 9, "seed": 1}),
        (nx.betweenness_centrality, False, {"k": 9, "seed": 1, "normalized": False}),
        (nx.clustering, False, {"nodes": [3, 1]}),
        (nx.core_number, False, {}),
        (nx.pagerank, True, {"tol": 1e-12, "max_iter": 999, "dangling": {1: 2, "absent": 1}}),
        (nx.single_source_dijkstra_path_length, True, {"source": 2, "cutoff": 3}),
        (nx.single_source_shortest_path_length, True, {"source": 2, "cutoff": 2}),
        (nx.triangles, False, {"nodes": 4}),
    ],
)
def test_the_back_end_itself_gives_what_networkx_gives(function, is_directed, options):
    graph = nx.gnm_random_graph(40, 110, seed=1, directed=is_directed)
    expected = function(graph, **options)
    for _ in range(2):
        assert function(graph, backend="kernwell", **options) == pytest.approx(expected, abs=1e-8)


def test_leiden_optimises_the_metric_that_is_named():
    graph = nx.barbell_graph(4, 0)

    def count(**options):
        return len(nx.community.leiden_communities(graph, backend="kernwell", **options))

    # Under CPM two cliques with one edge between them join below a density of 1/16.
    assert count(metric="cpm", resolution=0.06, theta=0.1) == 1
    assert count(metric="cpm", resolution=0.07) == 2
    assert count(metric="cpm", resolution=1.1) == 8
    assert count(metric="modularity", resolution=1.1) == 2
    assert count(resolution=1.1) == (8 if HAS_ITS_OWN_LEIDEN else 2)
    with pytest.raises(nx.NetworkXError):
        count(metric="surprise")


@pytest.mark.skipif(not HAS_ITS_OWN_LEIDEN, reason="needs NetworkX 3.7")
@pytest.mark.parametrize(("weight", "seed"), [("weight", 3), (None, 170)])
def test_leiden_is_as_good_as_networkxs_under_cpm(weight, seed):
    graph = nx.karate_club_graph()

    def quality(backend):
        options = {"weight": weight, "resolution": 0.2}
        found = nx.community.leiden_communities(graph, seed=seed, backend=backend, **options)
        return nx.community.constant_potts_model(graph, found, **options)

    assert quality("kernwell") >= quality("networkx")


def louvain(graph, **options):
    return {frozenset(part) for part in nx.community.louvain_communities(graph, **options)}


def test_what_the_tests_that_assume_its_order_are_about():
    graph = nx.karate_club_graph()
    plain = louvain(graph, weight=None, seed=2, backend="kernwell")
    theirs = louvain(graph, weight=None, seed=2)
    assert nx.community.modularity(graph, plain, None) >= nx.community.modularity(
        graph, theirs, None
    )

    nx.set_edge_attributes(graph, {edge: i * i for i, edge in enumerate(graph.edges)}, "other")
    by_other = louvain(graph, weight="other", seed=2, backend="kernwell")
    assert by_other not in (plain, louvain(graph, seed=2, backend="kernwell"))

    graph.add_weighted_edges_from((i, i, i * 1000) for i in range(9))
    assert louvain(graph, seed=2, backend="kernwell") != plain


def test_a_multigraph_is_the_graph_of_its_summed_weights():
    summed = nx.karate_club_graph()
    multigraph = nx.MultiGraph(summed)
    multigraph.add_edge(0, 1, weight=9)
    multigraph.add_edge(0, 9, other=20)
    summed[0][1]["weight"] += 9
    summed.add_edge(0, 9)
    ours = louvain(multigraph, seed=1234, backend="kernwell")
    assert ours == louvain(summed, seed=1234, backend="kernwell")
    theirs = louvain(multigraph, seed=1234)
    assert nx.community.modularity(multigraph, ours) >= nx.community.modularity(multigraph, theirs)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", [3, np.random.RandomState(3), np.random.default_rng(3), None])
def test_a_weight_that_was_changed_in_place_counts(seed):
    graph = nx.cycle_graph(4)
    for heavy, expected in ((0, [{0, 1}, {2, 3}]), (1, [{0, 3}, {1, 2}])):
        for u, v in graph.edges:
            graph[u][v]["weight"] = 9 if (u + v in (1, 5)) != heavy else 1
        found = nx.community.leiden_communities(
            graph, metric="modularity", seed=seed, backend="kernwell", device="cpu"
        )
        assert found == expected


def test_a_directed_graph_gets_directed_modularity():
    graph = nx.gnm_random_graph(60, 200, seed=1, directed=True)
    ours, theirs = (louvain(graph, seed=1, backend=name) for name in ("kernwell", "networkx"))
    assert nx.community.modularity(graph, ours) >= nx.community.modularity(graph, theirs)


@pytest.mark.parametrize(("weight", "resolution"), [(-1, 1), (1, -1)])
def test_what_only_networkx_can_do_is_declined(weight, resolution):
    graph = nx.Graph([(0, 1, {"w": weight})])
    with pytest.raises(NotImplementedError):
        nx.community.louvain_communities(graph, "w", resolution, backend="kernwell")


def test_importing_networkx_does_not_load_kernwell(python):
    assert python("import sys, networkx; print('kernwell' in sys.modules)") == "False\n"
