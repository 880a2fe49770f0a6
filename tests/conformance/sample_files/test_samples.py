"""Samples reach a model as NumPy and Pillow would read them."""

from pathlib import Path

import cv2
import numpy as np
import onnx
import pytest
from numpy.lib import format as npy
from PIL import Image, ImageOps

import cli
from samples import channels_first

FILTERS = {
    "bilinear": Image.Resampling.BILINEAR,
    "nearest": Image.Resampling.NEAREST,
    "bicubic": Image.Resampling.BICUBIC,
}
EXIF_ORIENTATION = 0x0112


@pytest.fixture
def echo(write_onnx, tmp_path):
    """Returns what a model with this input is fed for these samples."""

    def run(shape: tuple[int, ...], samples: Path, *options, element="float") -> np.ndarray:
        port = f"{element}[{','.join(map(str, shape))}]"
        model = write_onnx(
            f'<ir_version: 8, opset_import: ["" : 17]> g ({port} x) => ({port} y)'
            "{ y = Identity(x) }"
        )
        if samples.suffix not in (".npy", ".npz"):
            options = ("--normalize", "pixels", *options) if "--mean" not in options else options
        cli.succeed("run", model, "--inputs", samples, "-o", tmp_path / "fed.npz", *options)
        with np.load(tmp_path / "fed.npz") as fed:
            return fed["y"]

    return run


@pytest.fixture
def folder(tmp_path) -> Path:
    path = tmp_path / "pictures"
    path.mkdir()
    return path


def noise(width: int, height: int, channels: int = 3) -> Image.Image:
    pixels = np.random.default_rng(width).integers(0, 256, (height, width, channels), np.uint8)
    return Image.fromarray(pixels)


def resized(picture: Image.Image, size: tuple[int, int], mode: str, method) -> Image.Image:
    if mode == "crop":
        return ImageOps.fit(picture, size, method)
    if mode == "letterbox":
        return ImageOps.pad(picture, size, method, color=(114,) * 3)
    return picture.resize(size, method)


@pytest.mark.parametrize("interpolation", FILTERS)
@pytest.mark.parametrize("mode", ["stretch", "crop", "letterbox"])
def test_resizing_agrees_with_pillow(echo, folder, mode, interpolation):
    sizes = [(200, 97), (100, 140), (13, 9), (40, 30), (80, 60), (40, 45), (39, 30), (20, 20)]
    pictures = [noise(*size) for size in sizes]
    for index, picture in enumerate(pictures):
        picture.save(folder / f"{index}.png")
    options = ["--resize", mode, "--interpolation", interpolation, "--pad-value", 114]

    fed = echo((1, 30, 40, 3), folder, *options)

    expected = [resized(picture, (40, 30), mode, FILTERS[interpolation]) for picture in pictures]
    assert np.array_equal(fed[:, 0], np.stack(expected))


@pytest.mark.parametrize("interpolation", FILTERS)
def test_a_tall_picture_is_resized_across_and_then_down(echo, folder, interpolation):
    """Pillow 13 goes down first for such a picture, and so rounds differently in between."""
    picture, method = noise(61, 150), FILTERS[interpolation]
    picture.save(folder / "tall.png")

    fed = echo((1, 30, 40, 3), folder / "tall.png", "--interpolation", interpolation)

    assert np.array_equal(fed[0], picture.resize((40, 150), method).resize((40, 30), method))


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize(
    ("mode", "name"),
    [
        ("L", "a.png"),
        ("1", "a.png"),
        ("P", "a.png"),
        ("LA", "a.png"),
        ("RGBA", "a.PNG"),
        ("RGB", "a.bmp"),
        ("RGB", "a.webp"),
        ("RGB", "zwei Wörter 花.JPG"),
        ("L", "a.jpeg"),
        ("CMYK", "a.jpg"),
    ],
)
def test_every_kind_of_picture_agrees_with_pillow(echo, folder, mode, name, channels):
    noise(10, 6, 4).convert(mode).save(folder / name, lossless=True, subsampling=0)

    fed = echo((1, 6, 10, channels), folder / name)

    with Image.open(folder / name) as picture:
        expected = np.asarray(picture.convert("RGBA").convert("L" if channels == 1 else "RGB"))
    assert np.abs(fed - expected.reshape(fed.shape)).max() <= (1 if mode == "CMYK" else 0)


def test_sixteen_bits_have_the_scale_of_eight(echo, folder):
    levels = np.arange(256, dtype=np.uint16).reshape(16, 16)
    Image.fromarray(levels * 257).save(folder / "deep.png")

    assert np.array_equal(echo((1, 1, 16, 16), folder / "deep.png")[0, 0], levels)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("name", ["turned.jpg", "turned.png", "turned.webp"])
def test_exif_orientation_is_applied(echo, folder, name, orientation):
    exif = Image.Exif()
    exif[EXIF_ORIENTATION] = orientation
    noise(16, 8).save(folder / name, exif=exif, subsampling=0, lossless=True)
    with Image.open(folder / name) as picture:
        upright = np.asarray(ImageOps.exif_transpose(picture))

    assert np.array_equal(echo((1, *upright.shape), folder / name)[0], upright)


def test_mean_and_std_are_in_the_models_channel_order(echo, folder):
    picture = noise(5, 4)
    picture.save(folder / "a.png")

    fed = echo((1, 3, 4, 5), folder / "a.png", "--bgr", "--mean", "1,20,300", "--std", "2,4,8")

    expected = (np.float32(picture)[..., ::-1] - [1, 20, 300]) / [2, 4, 8]
    assert np.array_equal(fed[0], channels_first(expected))


ARRAY = np.arange(48).reshape(2, 1, 2, 3, 4)


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("dtype", ["<f2", ">f4", "<f8", ">f8", "i1", "u1", ">i2", "<u4", ">i8"])
def test_arrays_of_any_type_and_order(echo, tmp_path, dtype, order):
    np.save(tmp_path / "x.npy", ARRAY.astype(dtype, order))

    fed = echo((1, 2, 3, 4), tmp_path / "x.npy")

    assert fed.dtype == np.float32
    assert np.array_equal(fed, ARRAY)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)], ids=str)
def test_every_npy_version(echo, tmp_path, version):
    with (tmp_path / "x.npy").open("wb") as file:
        npy.write_array(file, ARRAY, version)

    assert np.array_equal(echo((1, 2, 3, 4), tmp_path / "x.npy"), ARRAY)


@pytest.mark.parametrize(
    ("element", "dtype"), [("int64", np.int64), ("bool", np.bool_), ("float16", np.float16)]
)
def test_compressed_npz_goes_in_and_out_in_the_models_type(echo, tmp_path, element, dtype):
    array = (ARRAY % 3).astype(dtype)
    np.savez_compressed(tmp_path / "x.npz", other=np.zeros(3), x=array)

    fed = echo((1, 2, 3, 4), tmp_path / "x.npz", element=element)

    assert fed.dtype == dtype
    assert np.array_equal(fed, array)


@pytest.mark.parametrize(
    ("given", "expected"), [(ARRAY[0], ARRAY[0]), (ARRAY[:1], ARRAY[:1]), (ARRAY[:, 0], ARRAY)]
)
def test_outputs_are_stacked_when_the_inputs_are(echo, tmp_path, given, expected):
    np.save(tmp_path / "x.npy", given)

    assert np.array_equal(echo((1, 2, 3, 4), tmp_path / "x.npy"), expected)


def test_a_folder_of_arrays_each_of_one_sample_or_more(echo, folder):
    (folder / "später").mkdir()
    np.save(folder / "a.npy", ARRAY[1])
    np.savez(folder / "b.npz", x=ARRAY)
    np.save(folder / "später/c.npy", ARRAY[0, 0].astype(">f8"))
    (folder / "README").write_text("Features of the test set.")

    assert np.array_equal(echo((1, 2, 3, 4), folder), ARRAY[[1, 0, 1, 0]])


def test_a_misfit_in_a_folder_of_arrays_is_named(echo, folder):
    np.save(folder / "a.npy", ARRAY[0])
    np.save(folder / "b.npy", np.zeros(5))

    with pytest.raises(AssertionError, match=r"b\.npy: the array is 5, but input 'x'"):
        echo((1, 2, 3, 4), folder)


@pytest.mark.parametrize("labels", [None, "labels.npy", "labels.csv"])
def test_arrays_in_a_folder_get_their_labels(write_onnx, folder, labels):
    model = write_onnx(
        '<ir_version: 8, opset_import: ["" : 17]> g (float[1,2] x) => (float[1,2] y) { y = Abs(x) }'
    )
    for name, scores in {
        "cat/a": [1, 0],
        "cat/b": [0, 1],
        "dog/c": [0, 1],
        "dog/d": [0, 1],
    }.items():
        (folder / name).parent.mkdir(exist_ok=True)
        np.save(folder / name, np.float32(scores))
    if labels == "labels.npy":
        np.save(folder / labels, [1, 0, 0, 1])
    elif labels:
        (folder / labels).write_text("file,label\nd.npy,1\nc.npy,0\nb.npy,0\na.npy,1\n")
    options = ["--labels", folder / labels] if labels else []

    report = cli.report("compare", model, "--samples", folder, *options)

    assert report["accuracy"]["float"] == (0.25 if labels else 0.75)


@pytest.mark.parametrize("named", [True, False])
def test_onnx_test_data_sets_are_taken_in_their_numbers_order(write_onnx, folder, tmp_path, named):
    model = write_onnx(
        '<ir_version: 8, opset_import: ["" : 17]> g (float[1] a, float[1] b) => (float[1] y)'
        "{ y = Sub(a, b) }"
    )
    for number in range(11):
        data = folder / f"test_data_set_{number}"
        data.mkdir()
        given = [("b", 1), ("a", number)] if named else [("", number), ("", 1)]
        for index, (name, value) in enumerate(given):
            tensor = onnx.numpy_helper.from_array(np.float32([value]), name)
            onnx.save_tensor(tensor, data / f"input_{index}.pb")

    cli.succeed("run", model, "--inputs", folder, "-o", tmp_path / "all.npz")
    cli.succeed("run", model, "--inputs", folder / "test_data_set_7", "-o", tmp_path / "one.npz")

    assert np.load(tmp_path / "all.npz")["y"].ravel().tolist() == list(range(-1, 10))
    assert np.load(tmp_path / "one.npz")["y"].tolist() == [6]


def test_pickled_objects_are_refused_with_a_way_out(echo, tmp_path):
    np.save(tmp_path / "ragged.npy", np.array([[1], [2, 3]], dtype=object))

    with pytest.raises(AssertionError, match=r"ragged\.npy: .*pickled.*np\.stack"):
        echo((1, 2), tmp_path / "ragged.npy")


def test_an_archive_may_hold_names_and_labels_beside_the_samples(write_onnx, tmp_path):
    model = write_onnx(
        '<ir_version: 8, opset_import: ["" : 17]> g (float[1,3] x) => (float[1,3] y) { y = Neg(x) }'
    )
    archive = tmp_path / "set.npz"
    x = np.array([[0, 1, 2], [2, 0, 1]], np.float32)
    np.savez(archive, x=x, names=np.array(["a", "b"]), labels=np.array([0, 2]))

    report = cli.report("compare", model, "--samples", archive, "--labels", archive)

    assert report["accuracy"]["float"] == 0.5
    again = cli.call("compare", model, "--samples", archive, "--labels", archive)
    assert "no better than guessing" in again.stderr


def test_numbered_pictures_out_of_order_get_a_note(write_onnx, folder, tmp_path):
    model = write_onnx(
        '<ir_version: 8, opset_import: ["" : 17]> g (float[1,3,1,1] x) => (float[1,3] y)'
        "{ y = Flatten(x) }"
    )
    for number in (1, 2, 10):
        noise(1, 1).save(folder / f"{number}.png")
    labels = tmp_path / "labels.txt"
    labels.write_text("0\n1\n2\n")

    result = cli.call("compare", model, "--samples", folder, "--labels", labels, "--std", "1")

    assert "the labels can be read in 2 ways" in result.stderr


def test_a_recipe_is_not_saved_over_samples(write_onnx, tmp_path):
    model = write_onnx(
        '<ir_version: 8, opset_import: ["" : 17]> g (float[1,3] x) => (float[1,3] y) { y = Neg(x) }'
    )
    samples, output = tmp_path / "x.npy", tmp_path / "out.tflite"
    np.save(samples, np.ones((1, 3), np.float32))

    result = cli.call("convert", model, "--save-recipe", samples, "-o", output)

    assert result.returncode == 1
    assert np.load(samples).tolist() == [[1, 1, 1]]
    assert not output.exists()


NEGATION = (
    '<ir_version: 8, opset_import: ["" : 17]> g (float[1,2] x) => (float[1,2] y) { y = Neg(x) }'
)


def test_results_are_not_written_over_their_samples(write_onnx, tmp_path):
    samples = tmp_path / "x.npz"
    np.savez(samples, x=np.float32([[1, 2]]))

    result = cli.call("run", write_onnx(NEGATION), "--inputs", samples, "-o", samples)

    assert result.returncode == 1
    assert np.load(samples)["x"].tolist() == [[1, 2]]


def test_labels_as_pandas_writes_them_without_a_name(write_onnx, tmp_path):
    np.save(tmp_path / "x.npy", np.float32([[1, 0], [0, 1], [0, 1], [0, 1]]))
    (tmp_path / "y.csv").write_text(",0\n0,1\n1,0\n2,0\n3,1\n")
    files = ["--samples", tmp_path / "x.npy", "--labels", tmp_path / "y.csv"]

    assert cli.report("compare", write_onnx(NEGATION), *files)["accuracy"]["float"] == 0.75


def test_results_that_are_all_nan_pass_no_gate(write_onnx, tmp_path):
    np.save(tmp_path / "x.npy", np.float32([[1, 0], [np.nan, np.nan]]))

    result = cli.call(
        "compare", write_onnx(NEGATION), "--samples", tmp_path / "x.npy", "--min-sqnr", 30
    )

    assert result.returncode == 1
    assert "x.npy[1]" in result.stderr
    assert "nothing but NaN" in result.stderr


def test_a_sample_whose_nan_no_integer_holds_is_named(write_onnx, tmp_path):
    np.save(tmp_path / "clean.npy", np.float32([[1, 0], [-1, 2]]))
    np.save(tmp_path / "x.npy", np.float32([[1, 0], [0.5, np.nan]]))
    model = write_onnx(NEGATION.replace("Neg", "Tanh"))
    int8 = ["--quantize", "int8", "--calibration", tmp_path / "clean.npy"]

    result = cli.call("compare", model, *int8, "--samples", tmp_path / "x.npy")

    assert result.returncode == 1
    assert "x.npy[1]" in result.stderr
    assert "NaN in output 'y'" in result.stderr


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_may_have_more_after_its_end_but_not_lack_it(echo, tmp_path, progressive):
    path = tmp_path / "photo.jpg"
    # The comment stands for a thumbnail, which has an end marker too.
    noise(64, 64).save(path, progressive=progressive, comment=b"\xff\xd9")
    whole, expected = path.read_bytes(), echo((1, 3, 64, 64), path)

    path.write_bytes(whole + b"a video: \xff\xda")
    np.testing.assert_array_equal(echo((1, 3, 64, 64), path), expected)

    path.write_bytes(whole[: len(whole) // 2])
    with pytest.raises(AssertionError, match=r"photo\.jpg: the picture is cut short"):
        echo((1, 3, 64, 64), path)


@pytest.mark.parametrize("size", [(200, 97), (13, 9), (80, 60), (41, 29)])
def test_opencvs_bilinear_gives_its_pixels(echo, folder, size):
    noise(*size).save(folder / "a.png")

    fed = echo((1, 30, 40, 3), folder, "--interpolation", "opencv")

    cv2.setUseOptimized(False)  # Some processors' own libraries round otherwise.
    np.testing.assert_array_equal(fed[0], cv2.resize(np.array(noise(*size)), (40, 30)))


@pytest.mark.parametrize(("size", "scaled"), [((101, 57), (70, 40)), ((50, 93), (40, 74))])
def test_a_crop_can_be_cut_from_a_larger_size_as_in_torchvision(echo, folder, size, scaled):
    noise(*size).save(folder / "a.png")

    fed = echo((1, 33, 33, 3), folder, "--resize", "crop", "--crop-from", 40)

    left, top = (round((length - 33) / 2) for length in scaled)
    whole = np.array(noise(*size).resize(scaled, Image.Resampling.BILINEAR))
    np.testing.assert_array_equal(fed[0], whole[top : top + 33, left : left + 33])


def test_a_picture_keeps_its_sixteen_bits(echo, folder):
    levels = np.array([[0, 1, 300], [4095, 40000, 65535]], np.uint16)
    Image.fromarray(levels).save(folder / "a.png")

    np.testing.assert_allclose(echo((1, 1, 2, 3), folder)[0, 0], levels / 257, rtol=1e-6)
    np.testing.assert_array_equal(echo((1, 1, 2, 3), folder, element="uint16")[0, 0], levels)
    np.testing.assert_array_equal(
        echo((1, 1, 2, 3), folder, element="uint8")[0, 0], np.round(levels / 257)
    )


def test_each_input_may_have_a_folder(write_onnx, folder, tmp_path):
    model = write_onnx(
        '<ir_version: 8, opset_import: ["" : 17]>'
        "g (float[1,2,2,3] left, float[1,2,2,3] right) => (float[1,2,2,3] y)"
        "{ y = Sub(left, right) }"
    )
    for name, grey in {
        "left/a.png": 9,
        "left/b.png": 50,
        "right/a.bmp": 2,
        "right/b.bmp": 10,
    }.items():
        (folder / name).parent.mkdir(exist_ok=True)
        Image.new("L", (2, 2), grey).save(folder / name)
    run = ["run", model, "--inputs", folder, "--normalize", "pixels", "-o", tmp_path / "y.npz"]

    cli.succeed(*run)

    assert np.load(tmp_path / "y.npz")["y"].mean((1, 2, 3, 4)).tolist() == [7, 40]
    (folder / "right/a.bmp").rename(folder / "right/c.bmp")
    assert "right: it has nothing named like 'a.png'" in cli.refusal(*run)
