"""Times the blur from file to file, as a whole process, beside libvips on the same cores."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import tifffile
from PIL import Image

from harness import Checks, Table, report

ROOT = Path(__file__).parents[1]


def make_inputs(photo: Path, folder: Path) -> dict[str, Path]:
    """Repeats the photograph to fill each file."""
    with Image.open(photo) as image:
        colours = np.asarray(image.convert("RGB"))
    height, width, _ = colours.shape
    large = Image.fromarray(
        np.pad(colours, ((0, 4000), (0, 6000), (0, 0)), "symmetric")[:4000, :6000]
    )
    large.save(folder / "photo.jpg", quality=92)
    large.save(folder / "photo.png")
    counts = np.tile(
        colours[..., 1].astype(np.uint16) * 16, (16384 // height + 1, 32768 // width + 1)
    )
    counts = counts[:16384, :32768]
    tifffile.imwrite(folder / "page.tif", counts)
    tifffile.imwrite(
        folder / "tiles.tif", counts, tile=(256, 256), compression="zlib", predictor=True
    )
    return {
        "JPEG, 24 megapixels": folder / "photo.jpg",
        "PNG, 24 megapixels": folder / "photo.png",
        "TIFF, 1 GB": folder / "page.tif",
        "TIFF, 1 GB in deflated tiles": folder / "tiles.tif",
    }


def measure(command: list[str], output: Path) -> tuple[float, int]:
    """The seconds until the output is on the disk, and the peak memory in MB."""
    output.unlink(missing_ok=True)
    os.sync()
    start = time.perf_counter()
    said = subprocess.run(["time", "-f", "%M", *command], check=True, capture_output=True).stderr
    with output.open("rb") as file:
        os.fsync(file.fileno())
    return time.perf_counter() - start, int(said.split()[-1]) // 1024


def run(table: Table, title: str, source: Path, arguments: argparse.Namespace) -> Checks:
    output = source.with_stem("result")
    saving = {
        "photo.jpg": "[Q=95]",
        "tiles.tif": "[tile,tile-width=256,tile-height=256,compression=deflate,level=1]",
    }
    ours = [
        arguments.kernwell,
        "blur",
        source,
        "-o",
        output,
        "--device",
        "cpu",
        "--sigma",
        arguments.sigma,
    ]
    vips = ["vips", "gaussblur", source, f"{output}{saving.get(source.name, '')}", arguments.sigma]
    commands = {"Kernwell": ours, "libvips": vips}
    runs = [
        {name: measure(list(map(str, command)), output) for name, command in commands.items()}
        for _ in range(arguments.runs)
    ]
    seconds = {name: statistics.median(each[name][0] for each in runs) for name in commands}
    for name in commands:
        table.put(title, name, f"{seconds[name]:.2f} ({runs[0][name][1]} MB)")
    ratio = seconds["libvips"] / seconds["Kernwell"]
    yield f"{title}: {ratio:.2f} times as fast as libvips; at least 1", ratio >= 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photo", type=Path, default=ROOT / "docs/showcase.jpg")
    parser.add_argument("--sigma", type=float, default=3)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--kernwell", type=Path, default=ROOT / "build/bin/kernwell")
    arguments = parser.parse_args()
    table = Table("seconds")
    with tempfile.TemporaryDirectory() as folder:
        inputs = make_inputs(arguments.photo, Path(folder))
        met = [report(run(table, title, path, arguments)) for title, path in inputs.items()]
    table.print()
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
