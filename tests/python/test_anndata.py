"""An AnnData as the graph. Where Scanpy is installed, beside its own leiden."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import kernwell

anndata = pytest.importorskip("anndata")


@pytest.fixture
def cells():
    def matrix(cliques):
        ring = nx.ring_of_cliques(cliques, 120 // cliques)
        return scipy.sparse.csr_matrix(nx.to_scipy_sparse_array(ring, range(120), np.float32) * 0.3)

    return anndata.AnnData(
        obs=pd.DataFrame(index=[f"cell{i}" for i in range(120)]),
        obsp={"connectivities": matrix(12), "coarse_connectivities": matrix(3)},
        uns={"neighbors": {}, "coarse": {"connectivities_key": "coarse_connectivities"}},
    )


def test_the_labels_become_a_column_that_can_be_saved(cells, tmp_path):
    found = kernwell.leiden(cells)
    assert (found.labels == kernwell.leiden(cells.obsp["connectivities"]).labels).all()
    assert list(found.vertices) == list(cells.obs_names)
    cells.write_h5ad(tmp_path / "cells.h5ad")
    back = anndata.read_h5ad(tmp_path / "cells.h5ad")
    assert list(back.obs.leiden.cat.categories) == [str(label) for label in range(12)]
    assert list(back.obs.leiden) == [str(label) for label in found.labels]
    assert back.uns["leiden"]["params"]["resolution"] == 1
    assert kernwell.modularity(back, "leiden") == found.modularity


def test_keys_choose_the_graph_and_name_a_sweeps_columns(cells):
    kernwell.louvain(cells, neighbors_key="coarse", key_added="kind", resolution=[0.5, 1])
    assert cells.obs.nunique().to_dict() == {"kind_0.5": 3, "kind_1": 3}


def test_restrict_to_splits_some_groups_and_keeps_the_others(cells):
    kernwell.leiden(cells, neighbors_key="coarse")
    found = kernwell.leiden(cells, restrict_to=("leiden", ["0", "2"]))
    assert len(found.labels) == 80
    assert list(cells.obs.leiden_R.cat.categories) == [*(f"0-2,{i}" for i in range(8)), "1"]
    assert (cells.obs.leiden_R[40:80] == "1").all()
    assert (cells.obs.groupby(np.arange(120) // 10).leiden_R.nunique() == 1).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"neighbors_key": "absent"}, "run scanpy.pp.neighbors"),
        ({"restrict_to": ("absent", ["0"])}, "no column"),
        ({"restrict_to": ("leiden", [])}, "no group"),
        ({"restrict_to": ("leiden", ["99"])}, "no cell has '99'"),
    ],
)
def test_a_refusal_changes_nothing(cells, options, message):
    kernwell.leiden(cells)
    with pytest.raises(kernwell.UsageError, match=message):
        kernwell.leiden(cells, key_added="other", **options)
    assert list(cells.obs) == ["leiden"]
    with pytest.raises(kernwell.UsageError, match="is for an AnnData"):
        kernwell.leiden([(1, 2)], **options)


@pytest.mark.filterwarnings("ignore")
def test_real_cells_are_clustered_as_well_as_by_scanpy():
    scanpy = pytest.importorskip("scanpy")
    ours, theirs = scanpy.datasets.pbmc68k_reduced(), scanpy.datasets.pbmc68k_reduced()
    found = kernwell.leiden(ours)
    scanpy.tl.leiden(theirs, flavor="igraph")
    assert found.modularity >= kernwell.modularity(theirs, "leiden") - 1e-3
    restriction = ("bulk_labels", ["Dendritic", "CD19+ B"])
    kernwell.leiden(ours, restrict_to=restriction)
    scanpy.tl.leiden(theirs, flavor="igraph", restrict_to=restriction)
    groups = [data.obs.leiden_R.str.replace(r",\d+$", "", regex=True) for data in (ours, theirs)]
    assert list(groups[0]) == list(groups[1])
