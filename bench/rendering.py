"""The path tracer: its rays a second, its time to Cycles' error, and its agreement with Mitsuba."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import render_scenes
from harness import KERNWELL, Checks, Table, device_title, report, timed_devices
from render_scenes import Floats, Scene
from render_shots import Shot, cornell_box, made_shot

RATES, TIMES = Table("million rays a second"), Table("seconds")


def speed(folder: Path, seconds: float, devices: list[str]) -> Checks:
    hall = made_shot("hall", render_scenes.hall(), folder)
    rates = {}
    for device in devices or timed_devices(KERNWELL):
        kernels = ("mega",) if device == "cpu" else ("mega", "split")
        for kernel in ("auto", *kernels):
            flags = ["--device", device, "--kernel", kernel]
            # The first run also fills the caches of compiled kernels.
            flags += ["--samples", "1"] if kernel == "auto" else ["--time", str(seconds)]
            _, run = hall.render(folder, (1920, 1080), *flags)
            if kernel == "auto":
                chosen = run["kernel"]
                continue
            rates[device, kernel] = run["rays"] / run["seconds"]["render"]
            RATES.put(device_title(device), f"`{kernel}`", f"{rates[device, kernel] / 1e6:,.1f}")
        best = max(rates[device, kernel] for kernel in kernels)
        yield f"{device}: auto is within 5% of the faster", rates[device, chosen] >= 0.95 * best
        rates[device, "auto"] = rates[device, chosen]
    print(f"{run['seconds']['read']:.2f} s to read the hall and build its BVH")
    size = run["scene_bytes"] / run["triangles"]
    yield f"{size:.0f} bytes for each of {run['triangles']} triangles, of 200", size <= 200
    if ("cuda:0", "auto") in rates:
        yield "CUDA: 1.8 billion rays a second", rates["cuda:0", "auto"] >= 1.8e9
    if {("cuda:0", "auto"), ("opencl:0", "auto")} <= rates.keys():
        yield "OpenCL within 1.5 times", 1.5 * rates["opencl:0", "auto"] >= rates["cuda:0", "auto"]


def relative_error(first: Floats, second: Floats) -> float:
    """From two seeds, so that a difference of material models does not count."""
    mean = (first + second) / 2
    return float(np.sqrt(np.mean((first - second) ** 2 / 2 / (mean**2 + 0.01))))


def against_cycles(shot: Shot, is_matte: bool, folder: Path) -> Checks:
    size = (192, 144)
    job = {"path": str(shot.path), "sky": str(shot.sky or ""), "size": size, "samples": 64}
    job |= {"eye": shot.view.eye, "target": shot.view.target, "degrees": shot.view.degrees}
    (folder / "job.json").write_text(json.dumps(job | {"is_matte": is_matte}))
    script = Path(__file__).with_name("render_cycles.py")
    command = ["blender", "--background", "--python-exit-code", "1", "--python", str(script)]
    subprocess.run([*command, "--", folder], check=True, stdout=subprocess.DEVNULL)
    theirs = [np.load(folder / f"cycles{seed}.npy") for seed in (1, 2)]
    their_seconds = json.loads((folder / "seconds.json").read_text())
    goal = relative_error(*theirs)

    errors: list[float] = []
    seconds: list[float] = []
    while not errors or (errors[-1] > goal and seconds[-1] < their_seconds):
        flags = ["--device", "cpu", "--samples", str(16 << len(errors))]
        runs = [shot.render(folder, size, *flags, "--seed", seed) for seed in (1, 2)]
        errors.append(relative_error(runs[0][0], runs[1][0]))
        seconds.append(min(run["seconds"]["render"] for _, run in runs))
    ours = np.exp(np.interp(-np.log(goal), -np.log(errors), np.log(seconds), right=np.inf))
    TIMES.put("Kernwell", shot.name, f"{ours:.1f}")
    TIMES.put("Cycles", shot.name, f"{their_seconds:.1f}")
    brightness = runs[0][0].mean() / theirs[0].mean()
    text = f"{shot.name}: {ours:.2f} s to an error of {goal:.3f}, and Cycles {their_seconds:.2f} s"
    lead = 1.5 if shot.name == "hall" else 1
    yield f"{text}; {brightness:.3f} times as bright", lead * ours <= their_seconds


def against_mitsuba(shot: Shot, with_disneys: bool, folder: Path) -> Checks:
    import render_mitsuba

    side, regions, samples = 64, 4, 4096

    def means(picture: Floats) -> Floats:
        blocks = picture.reshape(regions, side // regions, regions, side // regions, 3)
        return np.asarray(blocks.mean(axis=(1, 3)))

    ours, _ = shot.render(folder, (side, side), "--samples", samples)

    def difference(is_disneys: bool) -> float:
        theirs = means(render_mitsuba.render(shot, (side, side), samples, is_disneys))
        # A colour that is all but absent from a region is mostly noise, in either renderer.
        return float(np.abs(means(ours) / theirs - 1)[theirs > 0.002].max())

    worst = difference(is_disneys=False)
    text = f"{shot.name}: the worst colour of {regions**2} regions is {worst:.2%} from Mitsuba's"
    if with_disneys:
        text += f", and {difference(is_disneys=True):.2%} with Disney's materials"
    yield text, worst <= 0.01


def comparisons(parts: list[str], data: Path | None, folder: Path) -> Checks:
    car_park = made_shot("car park", render_scenes.car_park(), folder)
    cycles = [(made_shot("hall", render_scenes.hall(), folder), True), (car_park, True)]
    mitsuba: list[Shot] = []
    if data:
        sky = data / "venice.hdr"
        wicker = Scene((0, 0.5, 2), (0, 0, 0), 30)
        glossy = made_shot("glossy knots", render_scenes.glossy_knots(), folder, sky)
        coated = made_shot("coated knots", render_scenes.coated_knots(), folder, sky)
        matte = made_shot("matte knots", render_scenes.matte_knots(), folder, sky)
        cycles += [
            (cornell_box(data), True),
            (Shot("wicker", data / "ClearcoatWicker.glb", wicker, sky), False),
            (made_shot("showcase", render_scenes.showcase(), folder, sky), False),
        ]
        # With all the lights, or with any in view, Mitsuba's own seeds differ by over 1%.
        downwards = Scene((0, 2.8, 8), (0, 0, 1), 40, render_scenes.car_park(6).parts)
        fewer = made_shot("car park of 36 lights", downwards, folder)
        mitsuba += [cornell_box(data), fewer, matte, glossy, coated]
    for shot, is_matte in cycles if "cycles" in parts else []:
        yield from against_cycles(shot, is_matte, folder)
    for shot in (mitsuba or [cycles[0][0]]) if "mitsuba" in parts else []:
        yield from against_mitsuba(shot, shot.name == "glossy knots", folder)


def main() -> None:
    parts = ["speed", "cycles", "mitsuba"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--devices", nargs="+", default=[], help="default: the GPUs and the CPU")
    parser.add_argument("--seconds", type=float, default=10, help="of each run for speed")
    parser.add_argument(
        "--scenes",
        type=Path,
        help="a folder with CornellBox-Original.obj, ClearcoatWicker.glb and venice.hdr",
    )
    options = parser.parse_args()
    data = options.scenes.resolve() if options.scenes else None
    with tempfile.TemporaryDirectory() as name:
        is_fast = "speed" not in options.parts or report(
            speed(Path(name), options.seconds, options.devices)
        )
        agrees = report(comparisons(options.parts, data, Path(name)))
    RATES.print()
    TIMES.print()
    sys.exit(0 if agrees and is_fast else 1)


if __name__ == "__main__":
    main()
