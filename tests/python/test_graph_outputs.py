"""The command's files, as the programs that they are for read them."""

import csv
import itertools
import math
import subprocess
import xml.etree.ElementTree as ET

import igraph
import networkx as nx
import pandas as pd
import pytest

import kernwell
from kernwell._command import PROGRAM

ODD_NAMES = ['a"b', "<b>&amp;</b>", "x,y", "]]>", "=1+1", " é\t日本", "#tag", "it's"]
SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def leiden(*words, status=0):
        done = subprocess.run([PROGRAM, "leiden", *words], capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done.stdout + done.stderr

    return leiden


@pytest.fixture
def graph(run):
    """Saved as in.graphml. The hubs have odd names."""
    graph = nx.les_miserables_graph()
    hubs = sorted(graph, key=graph.degree, reverse=True)
    graph = nx.relabel_nodes(graph, dict(zip(hubs, ODD_NAMES, strict=False)))
    graph.add_node("alone")
    graph.add_edge("Myriel", "Myriel", weight=0.25)
    nx.write_graphml(graph, "in.graphml")
    return graph


def labels_of(graph):
    found = kernwell.leiden(graph)
    return dict(zip(found.vertices, found.labels.tolist(), strict=True))


def edges_of(graph):
    return {frozenset(ends): weight for *ends, weight in graph.edges(data="weight")}


@pytest.mark.parametrize(
    ("name", "read"), [("o.GraphML", nx.read_graphml), ("o.gexf", nx.read_gexf)]
)
def test_networkx_reads_the_graph_with_its_labels(run, graph, name, read):
    run("in.graphml", "-o", name)
    back = read(name)
    assert not back.is_directed()
    assert edges_of(back) == edges_of(graph)
    assert dict(back.nodes(data="community")) == labels_of(graph)
    assert labels_of(name) == labels_of(graph)


def test_igraph_reads_a_sweeps_graphml_and_writes_what_kernwell_reads(run):
    zachary = igraph.Graph.Famous("Zachary")
    zachary.es["weight"] = [1 + i % 3 for i in range(zachary.ecount())]
    zachary.write_graphml("in.graphml")
    run("in.graphml", "--resolution", "0.5,2", "--hierarchy", "-o", "o.graphml")
    back = igraph.Graph.Read_GraphML("o.graphml")
    labels = [int(label) for label in back.vs["community_2"]]
    expected = kernwell.leiden("in.graphml", resolution=2).modularity
    assert back.modularity(labels, weights="weight", resolution=2) == pytest.approx(expected)
    assert sum(back.es["weight"]) == sum(zachary.es["weight"])


def test_nodes_own_labels_are_shown_and_written_again(run):
    named = igraph.Graph.TupleList([("Ann", "Bo <3"), ("Bo <3", "Cy")])
    named.write_graphml("in.graphml")  # The ids are n0, n1 and n2.
    assert "Bo <3, Ann, Cy" in run("in.graphml", "-o", "o.gexf")
    assert "Bo <3\tAnn\tCy" in run("o.gexf", "-o", "o.graphml", "--summary", "-")
    back = nx.read_graphml("o.graphml")
    assert dict(back.nodes(data="label")) == {"n0": "Ann", "n1": "Bo <3", "n2": "Cy"}
    assert "not from XML" in run("o.gexf", "--initial", "o.graphml", status=2)


def test_networkxs_gexf_is_read(graph):
    nx.write_gexf(graph, "in.gexf")
    assert labels_of("in.gexf") == labels_of(graph)


@pytest.mark.parametrize(("name", "separator"), [("o.CSV", ","), ("o.tsv", "\t"), ("o.txt", "\t")])
def test_the_extension_chooses_the_separator(run, graph, name, separator):
    run("in.graphml", "-o", name)
    table = pd.read_csv(name, sep=separator)
    assert dict(zip(table.vertex, table.community, strict=True)) == labels_of(graph)
    scored = subprocess.check_output([PROGRAM, "modularity", "-q", "in.graphml", name])
    assert float(scored) == pytest.approx(kernwell.leiden(graph).modularity, abs=1e-6)


def test_the_summary_has_networkxs_figures_and_pythons_columns(run, graph):
    graph.remove_edge("Myriel", "Myriel")  # NetworkX's volume counts a loop once.
    nx.write_graphml(graph, "in.graphml")
    shown = run("in.graphml", "--summary", "s.csv")
    table, labels = pd.read_csv("s.csv"), labels_of(graph)
    for row in table[table["size"] > 1].itertuples():
        inner = graph.subgraph(v for v in graph if labels[v] == row.community)
        assert (row.size, row.inner_weight) == (len(inner), inner.size("weight"))
        assert row.cut_weight == nx.cut_size(graph, inner, weight="weight")
        assert row.conductance == pytest.approx(nx.conductance(graph, inner, weight="weight"), 1e-5)
        strongest = row.member_1.removeprefix("'")
        assert inner.degree(strongest, "weight") == max(d for _, d in inner.degree(weight="weight"))
    assert table.member_2.isna().tolist() == (table["size"] < 2).tolist()
    assert f"{table.conductance[0]:.3f}" in shown
    columns = pd.DataFrame(kernwell.leiden(graph, summary=True).summary).fillna("")
    expected = table.replace("^'=", "=", regex=True).fillna("")
    pd.testing.assert_frame_equal(columns, expected, check_dtype=False)


def test_no_name_in_a_summary_is_a_formula(run, tmp_path):
    (tmp_path / "in.tsv").write_text("=A1\t@b\n@b\t+c\n+c\t=A1\n")
    run("in.tsv", "--header=false", "--resolution", "0.5,1", "--summary", "s.tsv")
    rows = list(csv.DictReader((tmp_path / "s.tsv").read_text().splitlines(), delimiter="\t"))
    assert [row["resolution"] for row in rows] == ["0.5", "1"]
    assert [rows[0][f"member_{i}"] for i in (1, 2, 3)] == ["'+c", "'=A1", "'@b"]


def circles_of(path):
    """Those of communities, after checking that they are apart and on the page."""
    root = ET.parse(path).getroot()
    circles = [c for c in root.iter(f"{SVG}circle") if c[0].text.startswith("community")]
    discs = [[float(circle.get(key)) for key in ("cx", "cy", "r")] for circle in circles]
    for x, y, r in discs:
        assert r < x < float(root.get("width")) - r
        assert r < y < float(root.get("height")) - r
    for a, b in itertools.combinations(discs, 2):
        assert math.dist(a[:2], b[:2]) > a[2] + b[2]
    return circles


def test_a_plot_sizes_circles_by_area_and_keeps_names_text(run, graph):
    run("in.graphml", "--plot", "p.svg")
    summary, circles = kernwell.leiden(graph, summary=True).summary, circles_of("p.svg")
    assert len(circles) == len(summary["size"])
    areas = [float(circle.get("r")) ** 2 for circle in circles]
    assert areas[0] / areas[3] == pytest.approx(summary["size"][0] / summary["size"][3], 0.02)
    assert set(summary["member_1"]) <= {text.text for text in ET.parse("p.svg").iter(f"{SVG}text")}


@pytest.mark.parametrize("count", [1, 2, 30, 100_000])
def test_a_plot_stays_small_for_any_number_of_communities(run, tmp_path, count):
    name = b"\xff\x01" + 20 * b"W"
    rows = (b"%s%d b%d\n" % (name, i, i) for i in range(count))
    (tmp_path / "in").write_bytes(b"".join(rows))
    run("in", "--header=false", "--plot", "p.svg", "-q")
    assert len(circles_of("p.svg")) == min(count, 30)
    assert f">{count:,} communit" in (tmp_path / "p.svg").read_text()
    assert (tmp_path / "p.svg").stat().st_size < 50_000


@pytest.mark.parametrize("resolutions", [[4, 0, 1], [0.001, 1, 1000]])
def test_a_sweeps_plot_has_each_count_and_quality(run, graph, resolutions):
    run("in.graphml", "--resolution", ",".join(map(str, resolutions)), "--plot", "p.svg")
    sweep = kernwell.leiden(graph, resolution=sorted(resolutions))
    expected = [f"{found.resolution:g}: {found.count}" for found in sweep]
    expected += [f"{found.resolution:g}: {found.quality:.6g}" for found in sweep]
    assert [title.text for title in ET.parse("p.svg").iter(f"{SVG}title")] == expected


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--plot kept.png", "only SVG"),
        ("--summary kept.xlsx", ".tsv or .csv"),
        ("--summary in", "names the input"),
        ("--summary kept -o ./kept", "name one file"),
        ("--summary - --plot -", "standard output"),
        ("--summary kept --plot absent/p.svg", "cannot write"),
        ("--summary kept --communities 2 --resolution 1", "excludes"),
        ("--summary kept -o kept.gexf", "XML cannot hold"),
    ],
)
def test_a_refusal_writes_nothing(run, tmp_path, words, message):
    (tmp_path / "in").write_bytes(b"1 2\n2 caf\xe9\n")
    done = subprocess.run([PROGRAM, "leiden", "in", *words.split()], capture_output=True)
    assert (done.returncode, message.encode() in done.stderr) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["in"]
