"""Graph files that other Python libraries write, and that those libraries read here."""

import os
from typing import Any

from kernwell._errors import FileError


def load(path: bytes) -> Any:
    """A SciPy matrix or a PyArrow table; or None, for a file that Kernwell reads itself."""
    name = os.fsdecode(path)
    suffix = os.path.splitext(name)[1].lower()
    if suffix == ".h5ad":
        raise FileError(
            f"{name}: pass anndata.read_h5ad(path), so that the labels have a place to go"
        )
    if suffix not in (".npz", ".parquet", ".pq"):
        return None
    if not os.path.exists(name):
        raise FileError(f"cannot read {name}: No such file or directory")
    library = "SciPy" if suffix == ".npz" else "PyArrow"
    try:
        return _load_matrix(name) if suffix == ".npz" else _load_table(name)
    except ImportError:
        raise FileError(
            f"{name}: reading it needs {library}; pip install {library.lower()}"
        ) from None
    except MemoryError:
        raise
    except Exception as error:  # Damage shows as any of a dozen types.
        raise FileError(f"{name}: {library} cannot read it as a graph: {error}") from error


def _load_matrix(name: str) -> Any:
    import scipy.sparse

    with open(name, "rb") as file:
        if file.peek(2)[:2] != b"PK":  # NumPy would take it for a pickle, and advise loading that.
            raise ValueError("it is no zip archive")
        matrix = scipy.sparse.load_npz(file)
    if hasattr(matrix, "check_format"):
        matrix.check_format()
    return matrix


def _load_table(name: str) -> Any:
    import pyarrow.parquet

    # An absolute path, since PyArrow would fetch a URL.
    return pyarrow.parquet.read_table(os.path.abspath(name))
