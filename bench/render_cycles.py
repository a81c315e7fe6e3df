"""Runs inside Blender: renders a job with Cycles, unbiased and not denoised, for two seeds."""

import json
import math
import sys
import time
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Vector


def make_matte(material: Any) -> None:
    """The principled shader is slower, and glows from both sides."""
    nodes, links = material.node_tree.nodes, material.node_tree.links
    principled = nodes["Principled BSDF"].inputs
    diffuse, emission, both = (
        nodes.new(f"ShaderNode{kind}") for kind in ("BsdfDiffuse", "Emission", "AddShader")
    )
    diffuse.inputs["Color"].default_value = principled["Base Color"].default_value
    emission.inputs["Color"].default_value = principled["Emission"].default_value
    strength = principled["Emission Strength"].default_value
    shader = diffuse
    if strength * max(principled["Emission"].default_value[:3]) > 0:
        front = nodes.new("ShaderNodeMapRange")
        links.new(nodes.new("ShaderNodeNewGeometry").outputs["Backfacing"], front.inputs["Value"])
        front.inputs["To Min"].default_value, front.inputs["To Max"].default_value = strength, 0
        links.new(front.outputs[0], emission.inputs["Strength"])
        links.new(diffuse.outputs[0], both.inputs[0])
        links.new(emission.outputs[0], both.inputs[1])
        shader = both
    links.new(shader.outputs[0], nodes["Material Output"].inputs["Surface"])


def set_sky(scene: Any, path: str) -> None:
    scene.world = bpy.data.worlds.new("sky")
    scene.world.use_nodes = True
    nodes, links = scene.world.node_tree.nodes, scene.world.node_tree.links
    nodes["Background"].inputs["Color"].default_value = (0, 0, 0, 1)
    if path:
        panorama = nodes.new("ShaderNodeTexEnvironment")
        panorama.image = bpy.data.images.load(path)
        panorama.texture_mapping.rotation = (0, 0, -math.pi / 2)
        links.new(panorama.outputs[0], nodes["Background"].inputs["Color"])


def set_camera(scene: Any, job: Any) -> None:
    eye, target = (Vector((x, -z, y)) for x, y, z in (job["eye"], job["target"]))
    scene.camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
    scene.collection.objects.link(scene.camera)
    scene.camera.location = eye
    scene.camera.rotation_euler = (target - eye).to_track_quat("-Z", "Y").to_euler()
    scene.camera.data.clip_start = 1e-4
    scene.camera.data.sensor_fit = "VERTICAL"
    scene.camera.data.angle_y = math.radians(job["degrees"])
    scene.render.resolution_x, scene.render.resolution_y = job["size"]


def set_integrator(scene: Any) -> None:
    scene.render.engine = "CYCLES"
    scene.render.use_persistent_data = True
    scene.render.image_settings.file_format = "OPEN_EXR"
    cycles = scene.cycles
    cycles.use_denoising = cycles.use_adaptive_sampling = False
    cycles.sample_clamp_indirect = cycles.blur_glossy = 0
    cycles.pixel_filter_type = "BOX"
    for kind in ("max", "diffuse", "glossy", "transmission", "transparent_max"):
        setattr(cycles, f"{kind}_bounces", 128)


def timed_render(scene: Any, samples: int, seed: int) -> float:
    scene.cycles.samples, scene.cycles.seed = samples, seed
    scene.update_tag()
    start = time.perf_counter()
    bpy.ops.render.render()
    return time.perf_counter() - start


def main() -> None:
    folder = Path(sys.argv[-1])
    job = json.loads((folder / "job.json").read_text())
    bpy.ops.wm.read_factory_settings(use_empty=True)
    vars(np).setdefault("bool", bool)  # Debian's importer is older than its NumPy.
    importer = bpy.ops.wm.obj_import if job["path"].endswith(".obj") else bpy.ops.import_scene.gltf
    importer(filepath=job["path"])
    for material in bpy.data.materials if job["is_matte"] else []:
        make_matte(material)
    scene = bpy.context.scene
    set_sky(scene, job["sky"])
    set_camera(scene, job)
    set_integrator(scene)
    timed_render(scene, 1, 0)  # Builds the scene, which later renders keep.
    seconds = []
    for seed in (1, 2):
        seconds.append(timed_render(scene, job["samples"], seed))
        bpy.data.images["Render Result"].save_render(str(exr := folder / f"cycles{seed}.exr"))
        pixels = np.array(bpy.data.images.load(str(exr)).pixels).reshape(*job["size"][::-1], 4)
        np.save(folder / f"cycles{seed}.npy", pixels[::-1, :, :3])
    (folder / "seconds.json").write_text(json.dumps(min(seconds)))


main()
