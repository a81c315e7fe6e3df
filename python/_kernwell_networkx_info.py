"""Describes the back end to NetworkX, which asks at each import; so this is outside the package."""

from typing import Any


def get_info() -> dict[str, Any]:
    details = {
        "additional_docs": "For undirected graphs. Every device gives the same result.",
        "additional_parameters": {"device : str, optional": "As in ``kernwell.louvain``."},
    }
    return {
        "backend_name": "kernwell",
        "project": "kernwell",
        "package": "kernwell",
        "short_summary": "Louvain and Leiden on CUDA, OpenCL or the CPU.",
        "functions": {
            f"{method}_{result}": details
            for method in ("louvain", "leiden")
            for result in ("communities", "partitions")
        },
    }
