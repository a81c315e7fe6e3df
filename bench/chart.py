"""Draws the benchmark's times, with a panel for each graph."""

from pathlib import Path

from runners import Result


def draw(results: dict[str, dict[str, Result]], title: str, path: Path) -> None:
    import matplotlib.pyplot as plt

    rows = list(next(iter(results.values())))
    figure, panels = plt.subplots(
        1,
        len(results),
        figsize=(2 + 3.2 * len(results), 1.2 + 0.3 * len(rows)),
        sharex=True,
        sharey=True,
        squeeze=False,
        layout="constrained",
    )
    colours = [
        "#1f6fb2" if found.labels_digest else "#999999"
        for found in next(iter(results.values())).values()
    ]
    times = [found.cluster_seconds for shape in results.values() for found in shape.values()]
    for panel, (shape, found) in zip(panels[0], results.items(), strict=True):
        bars = panel.barh(rows, [found[row].cluster_seconds for row in rows], color=colours)
        panel.bar_label(bars, [f"{found[row].modularity:.4f}" for row in rows], padding=3, size=8)
        panel.set(
            title=shape, xscale="log", xlabel="seconds", xlim=(min(times) / 2, max(times) * 12)
        )
        panel.spines[["top", "right"]].set_visible(False)
    panels[0][0].invert_yaxis()
    figure.suptitle(f"Time to cluster, with the modularity reached: {title}")
    with plt.rc_context({"svg.fonttype": "none", "svg.hashsalt": "kernwell"}):
        figure.savefig(path, metadata={"Date": None})
