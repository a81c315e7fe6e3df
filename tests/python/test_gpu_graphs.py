"""CuPy's and PyTorch's sparse matrices, against the same in SciPy."""

import numpy as np
import pytest
import scipy.sparse

import kernwell


def symmetric(weigh, dtype):
    rng = np.random.default_rng(1)
    ends = rng.integers(0, 50, (2, 20_000)) + 50 * rng.integers(0, 60, 20_000)
    ends[1, :3000] = rng.integers(0, 3000, 3000)
    upper = scipy.sparse.csr_matrix((np.ones(20_000), np.sort(ends, axis=0)), (3007, 3007))
    upper.data = weigh(rng, upper.nnz).astype(dtype)
    return (upper + scipy.sparse.triu(upper, 1).T).tocsr().sorted_indices()


MATRICES = {
    "ones": symmetric(lambda _, n: np.ones(n), np.float32),
    "counts": symmetric(lambda rng, n: rng.integers(1, 9, n), np.float64),
    "floats": symmetric(lambda rng, n: rng.random(n), np.float32),
    "doubles": symmetric(lambda rng, n: rng.lognormal(0, 3, n), np.float64),
}


def as_tensor(torch, matrix):
    rows = [torch.from_numpy(part).long() for part in (matrix.indptr, matrix.indices)]
    return torch.sparse_csr_tensor(*rows, torch.from_numpy(matrix.data), matrix.shape)


@pytest.fixture(params=["cupy", "torch"])
def library(request):
    """How to copy a matrix to the GPU, and labels back. The latter fails for labels on the host."""
    module = pytest.importorskip(request.param)
    if not module.cuda.is_available():
        pytest.skip(f"{request.param} has no GPU")
    if request.param == "cupy":
        return pytest.importorskip("cupyx.scipy.sparse").csr_matrix, lambda labels: labels.get()

    def download(labels):
        assert labels.is_cuda
        return labels.cpu().numpy()

    return lambda matrix: as_tensor(module, matrix).cuda(), download


pytestmark = pytest.mark.filterwarnings("ignore:Sparse", "ignore:kept .* components")


@pytest.mark.parametrize("kind", MATRICES)
@pytest.mark.parametrize("method", [kernwell.louvain, kernwell.leiden])
def test_a_plain_matrix_stays_on_the_gpu_and_gets_the_hosts_labels(library, kind, method):
    upload, download = library
    sweep = method(upload(MATRICES[kind]), resolution=[1, 3])
    for found, expected in zip(sweep, method(MATRICES[kind], resolution=[1, 3]), strict=True):
        assert (download(found.labels) == expected.labels).all()
        assert (found.modularity, found.count) == (expected.modularity, expected.count)
        assert (found.device, found.notes) == ("cuda:0", [])
    assert kernwell.modularity(upload(MATRICES[kind]), sweep[0]) == sweep[0].modularity


@pytest.mark.parametrize(
    ("matrix", "options"),
    [
        (scipy.sparse.triu(MATRICES["floats"], format="csr"), {}),
        (MATRICES["ones"], {"remove_self_loops": True}),
        (MATRICES["ones"], {"min_size": 80, "hierarchy": True, "summary": True}),
        (MATRICES["counts"], {"objective": "cpm", "resolution": 0.1}),
    ],
)
def test_others_go_through_the_host_and_say_so(library, matrix, options):
    upload, download = library
    found = kernwell.louvain(upload(matrix), **options)
    assert (download(found.labels) == kernwell.louvain(matrix, **options).labels).all()
    assert "copied the matrix to the host" in found.notes[-1]


def test_labels_on_the_gpu_are_a_start(library):
    upload, download = library
    first = kernwell.louvain(upload(MATRICES["ones"]), resolution=3)
    found = kernwell.leiden(upload(MATRICES["ones"]), initial=first.labels)
    expected = kernwell.leiden(MATRICES["ones"], initial=download(first.labels))
    assert (download(found.labels) == expected.labels).all()


def test_a_faulty_matrix_is_refused_as_on_the_host(library):
    upload, _ = library
    with pytest.raises(kernwell.UsageError, match="not negative"):
        kernwell.louvain(upload(-MATRICES["floats"]))
    with pytest.raises(kernwell.UsageError, match="square"):
        kernwell.louvain(upload(MATRICES["ones"][:100]))
    with pytest.raises(kernwell.UsageError, match="is on cuda:0"):
        kernwell.louvain(upload(MATRICES["ones"]), device="cpu")


def test_a_sparse_tensor_on_the_host_is_a_graph():
    tensor = as_tensor(pytest.importorskip("torch"), MATRICES["floats"])
    expected = kernwell.louvain(MATRICES["floats"]).labels
    for given in (tensor, tensor.to_sparse_coo()):
        assert (kernwell.louvain(given).labels == expected).all()
