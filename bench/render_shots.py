"""What the renderers are compared on, and how Kernwell is run."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from harness import KERNWELL
from render_scenes import Floats, Scene, write_glb


@dataclass
class Shot:
    name: str
    path: Path
    view: Scene  # Its camera counts; its parts are the file's only if the project made that.
    sky: Path | None = None

    def render(self, folder: Path, size: tuple[int, int], *flags: object) -> tuple[Floats, Any]:
        camera = ",".join(map(str, [*self.view.eye, *self.view.target, self.view.degrees]))
        output = folder / "kernwell.pfm"
        command: list[Any] = [KERNWELL, "render", self.path, "-o", output, f"--camera={camera}"]
        command += ["--size", "{}x{}".format(*size), "--env", self.sky or "0", *map(str, flags)]
        report = json.loads(subprocess.check_output([*command, "--json", "--quiet"]))
        pixels = np.frombuffer(output.read_bytes().split(b"\n", 3)[3], "<f4")
        return pixels.reshape(size[1], size[0], 3)[::-1].astype(float), report


def made_shot(name: str, scene: Scene, folder: Path, sky: Path | None = None) -> Shot:
    return Shot(name, write_glb(scene, folder / f"{name}.glb"), scene, sky)


def cornell_box(data: Path) -> Shot:
    return Shot("Cornell box", data / "CornellBox-Original.obj", Scene((0, 1, 3.4), (0, 1, 0), 42))
