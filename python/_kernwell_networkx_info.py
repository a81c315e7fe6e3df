"""Describes the back end to NetworkX, which asks at each import; so this is outside the package."""

from typing import Any

FUNCTIONS = (
    "betweenness_centrality",
    "clustering",
    "connected_components",
    "core_number",
    "hits",
    "leiden_communities",
    "leiden_partitions",
    "louvain_communities",
    "louvain_partitions",
    "pagerank",
    "single_source_dijkstra_path_length",
    "single_source_shortest_path_length",
    "strongly_connected_components",
    "triangles",
    "weakly_connected_components",
)


def get_info() -> dict[str, Any]:
    details = {
        "additional_docs": "Every device gives the same result.",
        "additional_parameters": {"device : str, optional": "As in ``kernwell.louvain``."},
    }
    return {
        "backend_name": "kernwell",
        "project": "kernwell",
        "package": "kernwell",
        "short_summary": "Communities, paths, ranks and structure on CUDA, OpenCL or the CPU.",
        "functions": dict.fromkeys(FUNCTIONS, details),
    }
