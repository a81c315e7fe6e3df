"""Sparse matrices of CuPy and PyTorch that are on a GPU, where their labels then stay."""

import dataclasses
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from kernwell import _core
from kernwell._arrays import DLPACK_NO_SYNCHRONISATION, CudaArrays, arrays_like
from kernwell._graphs import csr_parts, is_a, is_sparse_tensor
from kernwell._listener import Listener
from kernwell._results import Communities

MAX_INDEX = 2**31 - 1


@dataclass
class GpuMatrix:
    given: Any
    arrays: CudaArrays

    def cluster(
        self, jobs: list[_core.ClusterJob], reading: _core.ReadOptions
    ) -> list[Communities] | None:
        """None if the matrix or the options need the host, which then reports any fault."""
        names_columns = reading.source_column or reading.target_column or reading.weight_column
        results = []
        with self.arrays.scope():
            shape, offsets, targets, values = csr_parts(self.given)
            if names_columns or shape != (shape[0],) * 2 or not 0 < len(targets) <= MAX_INDEX:
                return None
            if "complex" in str(values.dtype):
                return None
            weights = None if reading.unweighted else self._floats(values)
            matrix = [self._indices(offsets), self._indices(targets), weights]
            for job in jobs:
                vertices = self.arrays.arange(shape[0])
                labels = self.arrays.packed(vertices, np.dtype(np.int32))
                self.arrays.synchronise()
                capsules = [_lent(array) for array in (*matrix, labels)]
                found = _core.cluster_on_cuda(
                    capsules[0],
                    capsules[1],
                    capsules[2],
                    capsules[3],
                    job,
                    reading.remove_self_loops,
                    self.arrays.listener,
                )
                if found is None:
                    return None
                found.update(labels=labels, summary=None)
                results.append(Communities(vertices=vertices, notes=[], **found))
        return results

    def from_host(self, found: Communities) -> Communities:
        with self.arrays.scope():
            return dataclasses.replace(
                found,
                labels=self.arrays.from_host(found.labels),
                vertices=self.arrays.arange(len(found.labels)),
                finer_levels=[self.arrays.from_host(level) for level in found.finer_levels],
                notes=[*found.notes, "copied the matrix to the host, which it or the options need"],
            )

    def _indices(self, array: Any) -> Any:
        # Saturates, so that an index that does not fit stays out of range.
        is_narrow = str(array.dtype).endswith("int32")
        return self.arrays.packed(
            array if is_narrow else array.clip(-1, MAX_INDEX), np.dtype(np.int32)
        )

    def _floats(self, array: Any) -> Any:
        is_single = str(array.dtype).endswith("float32")
        return self.arrays.packed(array, np.dtype(np.float32 if is_single else np.float64))


def gpu_matrix(given: Any, device: str | int | None, listener: Listener) -> GpuMatrix | None:
    if is_a(given, "cupyx.scipy.sparse", "spmatrix"):
        sample = given.data
    elif is_sparse_tensor(given) and given.is_cuda:
        sample = sys.modules["torch"].empty(0, device=given.device)
    else:
        return None
    arrays = arrays_like(sample, device, 0, listener)
    return GpuMatrix(given, arrays) if isinstance(arrays, CudaArrays) else None


def on_host(labels: Any) -> Any:
    if is_a(labels, "cupy", "ndarray"):
        return labels.get()
    return labels.cpu().numpy() if is_a(labels, "torch", "Tensor") else labels


def _lent(array: Any) -> object:
    return None if array is None else array.__dlpack__(stream=DLPACK_NO_SYNCHRONISATION)
