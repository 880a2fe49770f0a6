"""Channel shuffles and tokens leave few TRANSPOSEs, and the results stay right."""

import itertools

import numpy as np
import pytest

import cli
from any_size import assert_converts, assert_quantizes, save_weighted
from hard_cases import HardCase
from shuffle_net import save_shuffle_net
from test_corpus import ALL
from tflite_file import read_tflite

RANDOM = np.random.default_rng(0)


def feeds(count: int, *shape: int) -> list[dict]:
    return [{"x": RANDOM.standard_normal(shape, np.float32)} for _ in range(count)]


def converted(source, *options):
    cli.succeed("convert", source, *options, "-o", path := source.with_name("nhwc.tflite"))
    return read_tflite(path)


@pytest.mark.parametrize(("kind", "half"), itertools.product(["halves", "even"], [12, 7]))
def test_shuffles_fold_into_the_weights(kind, half, tmp_path):
    source = save_shuffle_net(tmp_path / "m.onnx", kind, half)

    assert_converts(source, feeds(1, 1, 3, 6, 6))
    assert_quantizes(source, feeds(20, 1, 3, 6, 6), 20)

    file = converted(source, "--edit", '{"edit": "skip-pass", "pass": "accelerate"}')
    assert not file.named("TRANSPOSE", "GATHER", "RESHAPE")
    assert all((op.inputs[3].values() == 1).all() for op in file.named("STRIDED_SLICE"))


def test_a_shuffle_that_an_output_shows_is_one_transpose(tmp_path):
    source = save_shuffle_net(tmp_path / "m.onnx", "halves", units=2, head="output")

    assert_converts(source, feeds(1, 1, 3, 6, 6))

    assert len(converted(source).named("TRANSPOSE")) <= 3


def test_a_swap_of_channels_behind_a_move_of_pixels_is_left_alone(tmp_path):
    text = """g (float[1, 3, 4, 4] x) => (float[] y) <int64[3] bgr = {2, 1, 0}> {
      swapped = Gather <axis = 1> (x, bgr)
      turned = Transpose <perm = [0, 1, 3, 2]> (swapped)
      both = Concat <axis = 1> (turned, x)
      y = Conv(both, w)
    }"""
    assert_converts(save_weighted(tmp_path / "m.onnx", text, w=(2, 6, 1, 1)), feeds(1, 1, 3, 4, 4))


@pytest.mark.parametrize("seed", range(12))
def test_a_chain_of_reshapes_and_transposes_keeps_its_meaning(seed, tmp_path):
    random = np.random.default_rng(seed)
    shapes = [(2, 3, 4, 6), (6, 4, 6), (4, 6, 6), (2, 12, 3, 2), (24, 1, 6), (2, 3, 2, 2, 6)]
    lines, sizes = ["t0 = Tanh(x)"], {}
    for step in range(3):
        sizes[f"s{step}"] = shape = np.int64(shapes[random.integers(len(shapes))])
        order = random.permutation(len(shape)).tolist()
        lines += [f"r{step} = Reshape(t{step}, s{step})"]
        lines += [f"t{step + 1} = Transpose <perm = {order}> (r{step})"]
    text = f"g (float[144] x) => (float[] y) {{ {' '.join(lines)} y = Relu(t3) }}"

    assert_converts(save_weighted(tmp_path / "m.onnx", text, **sizes), feeds(1, 144))


def test_tokens_keep_their_features_last(tmp_path):
    case = HardCase("layout-patch-tokens")
    file = read_tflite(case.convert(tmp_path))
    assert len(file.named("TRANSPOSE")) <= case.check["max_transposes"]


def test_scales_add_little_to_an_unrolled_model(tmp_path):
    subject = next(each for each in ALL if each.name == "lisennet")
    np.savez(tmp_path / "x.npz", **subject.inputs())
    int8 = ["--quantize", "int8", "--calibration", tmp_path / "x.npz", "--repair", "none"]

    for name, options in (("float", []), ("int8", [*int8, "--min-sqnr=-999"])):
        cli.succeed("convert", subject.path, *options, "-o", tmp_path / f"{name}.tflite")

    floats, codes = ((tmp_path / f"{name}.tflite").stat().st_size for name in ("float", "int8"))
    assert codes < 1.05 * floats


@pytest.mark.parametrize(("name", "most"), [("vittrack", 9), ("shufflenetv2_int8_qoperator", 16)])
def test_the_corpus_keeps_few_transposes(name, most, tmp_path):
    subject = next(each for each in ALL if each.name == name)
    cli.succeed("convert", subject.path, *subject.options(), "-o", tmp_path / "m.tflite")
    assert len(read_tflite(tmp_path / "m.tflite").named("TRANSPOSE")) <= most
