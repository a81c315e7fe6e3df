"""The command on TIFFs and photographs, beside tifffile, Pillow, ExifTool and libtiff's tools."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import scipy.ndimage
import skimage.filters
import tifffile
from PIL import Image, PngImagePlugin

import kernwell
from kernwell._command import PROGRAM

CASES = Path(__file__).parents[3] / "shared/cases/images"


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def blur(words, status=0):
    """Returns the warnings and errors."""
    command = [PROGRAM, "blur", "--device", "cpu", *str(words).split()]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stderr
    return done.stderr


def tool(name, *arguments):
    if shutil.which(name) is None:
        pytest.skip(f"{name} is not installed")
    return subprocess.run([name, *arguments], capture_output=True, check=True).stdout


def noise(shape, dtype="u2"):
    return np.random.default_rng(0).uniform(0, 120, shape).astype(dtype)


def pixels(path):
    with Image.open(path) as image:
        return np.asarray(image)


def expected(array, sigma, **options):
    return kernwell.gaussian_filter(array, sigma, device="cpu", **options)


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "u4", "i4", "i8", "f2", "f4", "f8"])
@pytest.mark.parametrize(
    "storage",
    [
        {},
        {"byteorder": ">", "rowsperstrip": 7, "compression": "zlib"},
        {"tile": (16, 32), "bigtiff": True},
        {"tile": (32, 16), "planarconfig": "separate", "compression": "zlib"},
    ],
)
def test_every_type_and_storage_keeps_its_form(dtype, storage):
    is_planar = "planarconfig" in storage
    array = noise((2, 5, 45, 50) if is_planar else (2, 45, 50, 5), dtype)
    tifffile.imwrite(
        "a.tif", array, photometric="minisblack", **{"planarconfig": "contig", **storage}
    )
    assert blur("a.tif -o b.tif --sigma 2,1,0.5") == ""
    sigma = (0.5, 0, 1, 2) if is_planar else (0.5, 1, 2, 0)
    with tifffile.TiffFile("a.tif") as source, tifffile.TiffFile("b.tif") as result:
        assert np.abs(result.asarray().astype(float) - expected(array, sigma)).max() <= (
            0.07 if dtype == "f2" else 1e-4 if dtype[0] == "f" else 0.01
        )
        for name in ("dtype", "tile", "planarconfig", "compression"):
            assert getattr(result.pages[1], name) == getattr(source.pages[1], name)
        assert result.is_bigtiff == source.is_bigtiff


@pytest.mark.parametrize("flags", ["-c lzw:2", "-c packbits -p separate", "-c jpeg -r 16", "-t"])
def test_what_libtiff_compresses_is_read_as_libtiff_reads_it(flags):
    tifffile.imwrite("a.tif", noise((70, 90, 3), "u1"))
    tool("tiffcp", *flags.split(), "a.tif", "b.tif")
    tool("tiff2rgba", "-c", "none", "-n", "b.tif", "c.tif")
    blur("b.tif -o d.png --sigma 0")
    assert (pixels("d.png") == tifffile.imread("c.tif")).all()


@pytest.mark.parametrize("storage", [{}, {"truncate": True, "byteorder": ">"}])
def test_a_hyperstack_keeps_imagejs_axes_sizes_and_labels(storage):
    array = noise((3, 6, 2, 20, 30))
    labels = [f"plane {i}" for i in range(36)]
    metadata = {"axes": "TZCYX", "spacing": 0.5, "unit": "um", "Labels": labels, "max": 120.0}
    tifffile.imwrite("a.tif", array, imagej=True, resolution=(4, 8), metadata=metadata, **storage)
    assert blur("a.tif -o b.tif --sigma 2,2,1") == ""
    with tifffile.TiffFile("b.tif") as file:
        assert (file.asarray() == expected(array, (0, 1, 0, 2, 2))).all()
        assert file.series[0].axes == "TZCYX"
        assert file.pages[0].resolution == (4, 8)
        assert {key: file.imagej_metadata[key] for key in ("spacing", "Labels")} == {
            "spacing": 0.5,
            "Labels": labels,
        }
        # ImageJ takes the pages to follow each other.
        assert set(np.diff([page.dataoffsets[0] for page in file.pages])) == {20 * 30 * 2}
    blur("a.tif -o c.tif --sigma 0,0,1,1 --order 0,0,0,1")
    slope = expected(array, (1, 1, 0, 0, 0), order=(1, 0, 0, 0, 0), output="f4")
    with tifffile.TiffFile("c.tif") as file:
        assert (file.asarray() == slope).all()
        assert "max" not in file.imagej_metadata


def test_ome_keeps_its_images_and_names_the_new_type():
    arrays = [noise((2, 5, 20, 30)), noise((7, 3, 16, 16))]
    with tifffile.TiffWriter("a.ome.tif") as file:
        for array, axes in zip(arrays, ("CZYX", "ZTYX"), strict=True):
            sizes = {"PhysicalSizeX": 0.1, "PhysicalSizeZ": 0.4, "axes": axes}
            file.write(array, photometric="minisblack", metadata=sizes)
    blur("a.ome.tif -o b.ome.tif --sigma 1,1,2 --filter laplace")
    with tifffile.TiffFile("b.ome.tif") as file:
        assert 'Type="float"' in file.ome_metadata
        assert 'PhysicalSizeZ="0.4"' in file.ome_metadata
        for series, array, z in zip(file.series, arrays, (1, 0), strict=True):
            exact = scipy.ndimage.gaussian_laplace(array, (2, 1, 1), float, axes=(z, 2, 3))
            assert np.abs(series.asarray() - exact).max() < 1e-4


def test_an_ome_tiff_does_not_lead_back_to_its_original():
    xml = """<OME UUID="urn:uuid:1"><Image ID="i"><Pixels DimensionOrder="XYZCT" Type="uint16"
      SizeX="4" SizeY="4" SizeZ="2" SizeC="1" SizeT="1">{}</Pixels></Image></OME>"""
    plane = '<TiffData IFD="{}" FirstZ="{}"><UUID FileName="a.tif">urn:uuid:{}</UUID></TiffData>'

    def write(*planes):
        text = xml.format("".join(plane.format(*each) for each in planes))
        tifffile.imwrite(
            "a.tif", noise((2, 4, 4)), photometric="minisblack", description=text, metadata=None
        )

    write((0, 0, 1), (1, 1, 1))
    blur("a.tif -o b.tif --sigma 1,1,1")
    assert b"a.tif" not in Path("b.tif").read_bytes()
    write((1, 0, 1), (0, 1, 1))
    assert "not in the order" in blur("a.tif -o b.tif --sigma 1,1,1", 2)
    write((0, 0, 1), (0, 1, 2))
    assert "join those" in blur("a.tif -o set/ --sigma 1,1,1", 2)
    assert "unfiltered ones" in blur("a.tif -o b.tif --sigma 1", 2)
    blur("a.tif -o set/ --sigma 1")


def test_axes_and_a_caption_are_both_kept():
    array = noise((2, 5, 8, 8))
    tifffile.imwrite("a.tif", array, description="Cells <&> Zoe", metadata={"axes": "TZYX"})
    blur("a.tif -o b.tif --sigma 1,1,1")
    assert (tifffile.imread("b.tif") == expected(array, (0, 1, 1, 1))).all()
    assert tool("exiftool", "-b", "-XMP:Description", "b.tif") == b"Cells <&> Zoe"


def test_a_palette_gives_colours_but_imagejs_lookup_table_counts():
    table = np.zeros((3, 256), np.uint16)
    table[[0, 1, 2], [0, 1, 2]] = 65535
    indices = np.repeat([[0, 2]], 4, 1).astype(np.uint8)
    tifffile.imwrite("a.tif", indices, photometric="palette", colormap=table)
    blur("a.tif -o b.tif --sigma 1")
    assert (tifffile.imread("b.tif") == expected(table.T[indices].astype("u1"), (1, 1, 0))).all()
    tifffile.imwrite("a.tif", indices, imagej=True, colormap=table)
    blur("a.tif -o b.tif --sigma 1")
    with tifffile.TiffFile("b.tif") as file:
        assert (file.asarray() == expected(indices, 1)).all()
        assert (file.pages[0].colormap == table).all()
    assert "lookup table" in blur("a.tif -o b.png --sigma 1")


def test_pixels_that_a_file_lacks_are_not_made_up():
    tifffile.imwrite("a.tif", noise((10, 20, 20)), imagej=True, truncate=True)
    Path("b.tif").write_bytes(Path("a.tif").read_bytes()[:-100])
    assert "9 of its 10 pages" in blur("b.tif -o c.tif --sigma 1", 2)
    tifffile.imwrite("a.tif", noise((64, 64), "u1"))
    tool("tiffcp", "-c", "jpeg", "a.tif", "b.tif")
    with tifffile.TiffFile("b.tif", mode="r+") as file:
        file.pages[0].tags["ImageWidth"].overwrite(128)
    assert "damaged" in blur("b.tif -o c.tif --sigma 1", 2)


def test_a_position_that_gdal_or_imagej_copied_goes_too():
    items = '<Item name="EXIF_GPSLatitude">48</Item><Item name="OFFSET" role="offset">5</Item>'
    gdal = [(42112, "s", 0, f"<GDALMetadata>{items}</GDALMetadata>")]
    tifffile.imwrite(
        "a.tif", noise((8, 8)), imagej=True, metadata={"Info": "GPS 48"}, extratags=gdal
    )
    for flags in ("", "--filter gradient"):
        assert "the GPS position" in blur(f"a.tif -o b.tif --sigma 1 {flags}")
        written = Path("b.tif").read_bytes().replace(b"\0", b"")
        assert (b"GPS" in written, b"OFFSET" in written) == (False, not flags)


def test_a_wider_type_keeps_counts_in_a_tiff_and_brightness_in_a_png():
    Image.new("L", (4, 4), 200).save("a.png")
    for name, level in (("b.tif", 200), ("b.png", 200 * 257)):
        blur(f"a.png -o {name} --sigma 1 --type uint16")
        assert (pixels(name) == level).all()


def test_a_sigma_across_pages_needs_an_axis_to_follow():
    tifffile.imwrite("channels.tif", noise((5, 8, 8)), imagej=True, metadata={"axes": "CYX"})
    assert "no axis Z" in blur("channels.tif -o b.tif --sigma 1,1,1", 2)
    tifffile.imwrite("unnamed.tif", noise((2, 5, 8, 8)))
    assert "? = 2, ? = 5" in blur("unnamed.tif -o b.tif --sigma 1,1,1", 2)
    for side in (8, 9):
        tifffile.imwrite("mixed.tif", noise((side, side)), append=True)
    assert "differ in size" in blur("mixed.tif -o b.tif --sigma 1,1,1", 2)
    assert "needs a TIFF" in blur("channels.tif -o b.png --sigma 1,1,1", 2)
    assert not list(Path().glob("b.*"))
    blur("mixed.tif -o b.tif --sigma 1")
    assert (tifffile.imread("b.tif", key=1) == expected(noise((9, 9)), 1)).all()
    assert "first of its 5 pages" in blur("channels.tif -o b.png --sigma 1")


@pytest.mark.parametrize("border", ["reflect", "wrap", "constant"])
@pytest.mark.parametrize(("shape", "sigma"), [((90, 500, 600), "1,1,2"), ((9000, 3000), "1,3")])
def test_slabs_give_the_bytes_of_the_whole(shape, sigma, border):
    array = np.random.default_rng(0).integers(0, 65536, shape, np.uint16)
    tifffile.imwrite("a.tif", array, tile=(256, 256) if border == "wrap" else None)
    blur(f"a.tif -o b.tif --sigma {sigma} --border {border}")
    whole = expected(array, [float(word) for word in sigma.split(",")][::-1], mode=border)
    assert (tifffile.imread("b.tif") == whole).all()


def test_a_stack_is_streamed(python):
    tifffile.imwrite(
        "a.tif", shape=(2400, 512, 512), dtype="u1", imagej=True, metadata={"axes": "ZYX"}
    )
    script = f"""
import resource, subprocess
words = "blur a.tif -o b.tif --sigma 0,0,1 -q --device cpu".split()
subprocess.run(["{PROGRAM}", *words], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss << 10)
"""
    assert int(python(script)) < Path("a.tif").stat().st_size / 4
    for name in ("a.tif", "b.tif"):
        Path(name).unlink()


def test_a_tiff_goes_through_pipes():
    tifffile.imwrite("a.tif", noise((6, 20, 30)))
    command = [PROGRAM, "blur", "-", "-o", "-", "--sigma", "1,1,1", "--verify", "-q"]
    piped = subprocess.run(
        command, input=Path("a.tif").read_bytes(), capture_output=True, check=True
    )
    blur("a.tif -o b.tif --sigma 1,1,1")
    assert piped.stdout == Path("b.tif").read_bytes()


def test_a_stack_that_is_cut_off_loses_no_earlier_output():
    tifffile.imwrite("a.tif", noise((6, 20, 30)), compression="zlib")
    whole = Path("a.tif").read_bytes()
    Path("b.tif").write_text("kept")
    for size in range(20, len(whole), 400):
        Path("a.tif").write_bytes(whole[:size])
        assert "a.tif" in blur("a.tif -o b.tif --sigma 1", 2)
    assert Path("b.tif").read_text() == "kept"


def test_geometry_stays_and_overviews_go():
    tags = [(33550, "d", 3, (30, 30, 0)), (33922, "d", 6, (0, 0, 0, 5e5, 4e6, 0))]
    tags += [(34735, "H", 8, (1, 1, 0, 1, 3072, 0, 1, 32633)), (42113, "s", 0, "-9999")]
    with tifffile.TiffWriter("a.tif", byteorder=">") as file:
        file.write(noise((40, 40), "f4"), extratags=tags, metadata=None)
        file.write(noise((20, 20), "f4"), subfiletype=1, metadata=None)
    said = blur("a.tif -o b.tif --sigma 1")
    assert "reduced copies" in said
    assert "-9999" in said
    with tifffile.TiffFile("b.tif") as file:
        assert len(file.pages) == 1
        assert [file.pages[0].tags[code].value for code, *_ in tags] == [tag[3] for tag in tags]
    assert "geometry" in blur("a.tif -o b.exr --sigma 1")


def test_the_filters_are_those_of_python_and_leave_alpha_alone():
    image = noise((30, 40, 4), "u1")
    Image.fromarray(image).save("a.png")
    colours = image[..., :3]
    for flags, exact in {
        "--order 1,0": scipy.ndimage.gaussian_filter(colours, (2, 2, 0), (0, 1, 0), float),
        "--filter gradient": np.hypot(
            *(
                scipy.ndimage.gaussian_filter(colours, (2, 2, 0), order, float)
                for order in np.eye(2, 3, dtype=int)
            )
        ),
        "--filter difference --high-sigma 5": 255
        * skimage.filters.difference_of_gaussians(colours, 2, 5, channel_axis=2),
        "--filter unsharp --amount 0.5 --type float32": skimage.filters.unsharp_mask(
            colours, 2, 0.5, True, channel_axis=2
        ),
    }.items():
        blur(f"a.png -o b.tif --sigma 2 --verify {flags}")
        result = tifffile.imread("b.tif")
        assert np.abs(result[..., :3] - exact).max() < 1e-4, flags
        assert (result[..., 3] == image[..., 3]).all()
    assert "cut off at 0 and 255" in blur("a.png -o b.png --sigma 2 --filter laplace")
    blur("a.png -o b.png --sigma 2 --border constant --cval 255 --separate-channels")
    assert (pixels("b.png") == expected(image, (2, 2, 0), mode="constant", cval=255)).all()


CREDITS = {
    "EXIF": ["-EXIF:Artist=Zoë", "-EXIF:Copyright=© 2020", "-EXIF:ImageDescription=A <b> & c"],
    "XMP": ["-XMP:Creator=Zoë", "-XMP:Rights=© 2020", "-XMP-dc:Description=A <b> & c"],
    "IPTC": [
        "-codedcharacterset=utf8",
        "-IPTC:By-line=Zoë",
        "-IPTC:CopyrightNotice=© 2020",
        "-IPTC:Caption-Abstract=A <b> & c",
    ],
}


@pytest.mark.parametrize(
    ("kind", "block"),
    [(kind, block) for kind in ("jpg", "png", "tif", "webp") for block in ("EXIF", "XMP")]
    + [("jpg", "IPTC"), ("tif", "IPTC")],
)
def test_credits_survive_but_no_position_or_preview(kind, block):
    Image.fromarray(noise((8, 8, 3), "u1")).save("preview.jpg")
    Image.fromarray(noise((30, 40, 3), "u1")).save(f"a.{kind}", dpi=(300, 150))
    secrets = ["-GPSLatitude=48.1", "-GPSLongitude=11.5", "-XMP:GPSLatitude=48.1"]
    secrets += ["-ThumbnailImage<=preview.jpg"] * (kind == "jpg")
    tool("exiftool", "-overwrite_original", *CREDITS[block], *secrets, f"a.{kind}")
    for name in ("b.jpg", "b.png", "b.tif", "b.webp", "b.exr"):
        assert "the GPS position" in blur(f"a.{kind} -o {name} --sigma 1")
        assert Path("preview.jpg").read_bytes() not in Path(name).read_bytes()
    blur("b.exr -o b.exr.png --sigma 0")
    for found in json.loads(
        tool("exiftool", "-json", "b.jpg", "b.png", "b.tif", "b.webp", "b.exr.png")
    ):
        assert {"Zoë", "© 2020", "A <b> & c"} <= set(map(str, found.values())), found
        assert not [key for key in found if "GPS" in key or "Thumbnail" in key]
        if kind != "webp":
            dots = found.get("YResolution") or found["PixelsPerUnitY"] * 0.0254
            assert round(dots * (2.54 if found.get("ResolutionUnit") == "cm" else 1)) == 150
    assert "the artist, the copyright" in blur(f"a.{kind} -o b.ppm --sigma 1")


def test_a_pngs_texts_are_kept_in_their_encoding():
    texts = PngImagePlugin.PngInfo()
    for key, text in {"Title": "Größe", "Comment": "大小", "Location": "here"}.items():
        texts.add_text(key, text, zip=True)
    Image.new("L", (4, 4)).save("a.png", pnginfo=texts)
    assert "other texts" in blur("a.png -o b.png --sigma 1")
    with Image.open("b.png") as image:
        assert image.text == {"Title": "Größe", "Comment": "大小"}


@pytest.mark.parametrize("kind", ["png", "webp"])
def test_the_frames_that_are_left_out_are_named(kind):
    first, *others = (Image.new("RGB", (9, 9), (level, 0, 0)) for level in (10, 100, 200))
    first.save(f"a.{kind}", save_all=True, append_images=others, lossless=True)
    assert "first of its 3 frames" in blur(f"a.{kind} -o b.png --sigma 1")
    assert (pixels("b.png")[..., 0] == 10).all()


@pytest.mark.parametrize("channels", [3, 4])
def test_a_webp_is_read_as_pillow_reads_it_and_stays_lossless(channels):
    image = noise((30, 40, channels), "u1")
    Image.fromarray(image).save("lossy.webp")
    blur("lossy.webp -o a.png --sigma 0")
    assert (pixels("a.png") == pixels("lossy.webp")).all()
    Image.fromarray(image).save("exact.webp", lossless=True, exact=True)
    blur("exact.webp -o b.webp --sigma 1 --separate-channels")
    assert (pixels("b.webp") == expected(image, (1, 1, 0))).all()


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
def test_a_jpeg_in_strips_has_the_pixels_of_one_piece(mode):
    image = Image.frombytes(mode, (1501, 4003), noise((4003, 1501, len(mode)), "u1").tobytes())
    image.save("a.jpg")
    blur("a.jpg -o b.jpg --sigma 0")
    with Image.open("a.jpg") as source:
        source.save("c.jpg", quality=95, subsampling=0)
        blur("a.jpg -o b.png --sigma 0")
        assert (
            np.abs(
                pixels("b.png") - np.asarray(source.convert(mode[:3].replace("CMY", "RGB")), int)
            ).max()
            <= 1
        )
    assert (pixels("b.jpg") == pixels("c.jpg")).all()


def test_counts_keep_their_maxval():
    Path("a.pgm").write_text("P2 2 1 4095 1000 1000")
    blur("a.pgm -o b.pgm --sigma 1")
    assert Path("b.pgm").read_bytes() == b"P5\n2 1\n4095\n\x03\xe8\x03\xe8"
    blur("a.pgm -o b.tif --sigma 1")
    blur("a.pgm -o b.png --sigma 1")
    assert (tifffile.imread("b.tif")[0, 0], pixels("b.png")[0, 0]) == (1000, 16004)


def test_bytes_before_a_jpegs_end_are_named():
    Image.fromarray(noise((30, 40, 3), "u1")).save("a.jpg")
    Path("b.jpg").write_bytes(Path("a.jpg").read_bytes()[:-2] + bytes(20) + b"\xff\xd9")
    assert "padding" in blur("b.jpg -o b.png --sigma 0")
    assert (pixels("b.png") == pixels("a.jpg")).all()


@pytest.mark.skipif(not CASES.is_dir(), reason="../shared is absent")
@pytest.mark.parametrize(("name", "channel"), [("layers", "ViewLayer.Depth.Z"), ("rgbz", "Z")])
def test_an_exr_keeps_every_channel(name, channel):
    assert blur(f"{CASES / name}.exr -o b.exr --sigma 1") == ""
    source, result = (path.read_bytes() for path in (CASES / f"{name}.exr", Path("b.exr")))
    assert source[: source.index(b"compression")] == result[: result.index(b"compression")]
    assert f"the channels {channel}" in blur("b.exr -o b.png --sigma 0")
