"""A .tflite from any converter opens, runs, compares and converts."""

import zipfile
from pathlib import Path

import numpy as np
import onnx
import pytest
from ai_edge_litert import schema_py_generated as schema
from flatbuffers import flexbuffers

import cli
from closeness import assert_close_to_largest, sqnr_db
from handmade_tflite import Handmade, load, table
from locations import CORPUS, require
from models import FASHION
from runtimes import run_litert_reference, run_micro, run_onnx_runtime
from tflite_file import read_tflite

WHOLE_MODELS = [
    "blazeface_fp16",
    "dtln_dynamic_range",
    "kws_dscnn_int8",
    "micro_speech_int8",
    "mnist_lstm_int8",
    "mobilenetv1_025_uint8",
    "person_detect_int8",
    "resnet8_cifar10_float",
    "resnet8_cifar10_int8",
    "seanet_conv0",
    "vww_mobilenetv1_int16x8",
]
WEIGHTS = np.float32([[1, 0, 0, 0], [0, 0, 0, 0], [0, 0, -2, 3], [0, 0, 0, 0.5]])


def corpus_file(name: str) -> Path:
    return require(CORPUS / "tflite" / name / "model.tflite")


def seeded_inputs(path: Path, count: int = 2) -> dict[str, np.ndarray]:
    random = np.random.default_rng(4)
    return {
        tensor.name: tensor.from_real(random.uniform(0, 1, (count, *tensor.shape)))
        for tensor in read_tflite(path).inputs
    }


def saved(inputs: dict[str, np.ndarray], folder: Path) -> Path:
    np.savez(folder / "samples.npz", **inputs)
    return folder / "samples.npz"


def converted(source: Path, output: Path, *options) -> Path:
    cli.succeed("convert", source, *options, "-o", output)
    return output


def test_no_operator_of_the_corpus_is_unknown():
    files = sorted(require(CORPUS / "tflite").glob("*/model.tflite"))
    nodes = [node for file in files for node in cli.report("inspect", file)["nodes"]]

    assert len(files) >= 27
    assert [node for node in nodes if "not_run" in node] == []


@pytest.mark.parametrize("name", sorted(set(WHOLE_MODELS) - {"person_detect_int8"}))
def test_without_options_a_file_is_written_back_as_it_was(name, tmp_path):
    source = corpus_file(name)

    assert converted(source, tmp_path / "m.tflite").read_bytes() == source.read_bytes()


def test_the_odd_bias_axis_is_put_right_so_that_litert_loads_the_file(tmp_path):
    source = corpus_file("person_detect_int8")
    inputs = seeded_inputs(source)

    actual = run_litert_reference(converted(source, tmp_path / "m.tflite"), inputs)

    assert_close_to_largest(actual, run_micro(source, inputs), 0)


@pytest.mark.parametrize("name", [*WHOLE_MODELS, "vww_mobilenetv1_float"])
def test_converts_to_onnx(name, tmp_path):
    source = converted(corpus_file(name), tmp_path / "m.tflite")
    inputs = seeded_inputs(source, count=1)  # LiteRT carries an LSTM's state to the next sample.
    expected = run_litert_reference(source, inputs)

    path = converted(source, tmp_path / "m.onnx")

    onnx.checker.check_model(path, full_check=True)
    actual = run_onnx_runtime(path, inputs)
    for tensor in read_tflite(source).outputs:
        ours, theirs = tensor.to_real(actual[tensor.name]), tensor.to_real(expected[tensor.name])
        # Integer kernels round in other places than QDQ does, and dynamic range rounds its inputs.
        share = 1e-4 if name.endswith(("fp16", "float")) else 0.1
        assert np.abs(ours - theirs).max() <= share * np.abs(theirs).max()


@pytest.mark.parametrize("name", WHOLE_MODELS)
def test_compare_says_what_the_reference_is(name, tmp_path):
    source = corpus_file(name)

    report = cli.report("compare", source, "--samples", saved(seeded_inputs(source), tmp_path))

    assert report["reference"] == ("source" if name.endswith("float") else "dequantized")
    assert report["flash_bytes"] == source.stat().st_size
    assert min(layer["local_sqnr_db"] for layer in report["layers"]) > 5
    assert max(layer["local_sqnr_db"] for layer in report["layers"]) > 25


def test_the_dequantized_model_is_the_one_that_the_file_stands_for(tmp_path):
    file = Handmade()

    def scaled(scale, zero_point):
        return table("QuantizationParameters", scale=[scale], zeroPoint=[zero_point])

    x = file.tensor("x", [1, 2], "int8", quantization=scaled(0.5, 1))
    y = file.tensor("y", [1, 2], "int8", quantization=scaled(6 / 255, -128))
    weights = file.constant(np.int8([[7, 1], [-3, 2]]), quantization=scaled(0.1, 0))
    file.operator("FULLY_CONNECTED", [x, weights, -1], [y], table("FullyConnectedOptions"), 4)
    source = file.save(tmp_path / "m.tflite", [x], [y])
    codes = np.int8([[[5, 9]], [[40, -3]], [[2, 31]]])
    # The range of the codes stands for a Relu6.
    expected = np.clip((codes - 1) * 0.5 @ np.float32([[0.7, -0.3], [0.1, 0.2]]), 0, 6)
    actual = (run_micro(source, {"x": codes})["y"] + 128.0) * 6 / 255
    arguments = ["compare", source, "--samples", saved({"x": codes}, tmp_path)]

    (output,) = cli.report(*arguments)["outputs"]

    assert output["sqnr_db"] == pytest.approx(sqnr_db(actual, expected), abs=0.01)
    assert "against the dequantized model" in cli.succeed(*arguments)


@pytest.mark.parametrize(
    ("name", "scheme", "weights"),
    [
        ("resnet8_cifar10_float", "int8", "int8"),
        ("resnet8_cifar10_float", "int16", "int8"),
        ("resnet8_cifar10_float", "int4", "int4"),
        ("resnet8_cifar10_float", "dynamic", "int8"),
        ("resnet8_cifar10_float", "fp16", "float16"),
        ("blazeface_fp16", "int8", "int8"),
        ("dtln_dynamic_range", "int16", "int8"),
    ],
)
def test_a_float_file_is_quantized_and_compare_gives_the_runtime_s_error(
    name, scheme, weights, tmp_path
):
    source = corpus_file(name)
    inputs = seeded_inputs(source)
    options = ["--quantize", scheme, "--calibration", saved(inputs, tmp_path)]
    run = run_litert_reference
    if scheme == "int4":  # LiteRT's dense layer is only within a step of the device engine's.
        options, run = [*options, "--target", "micro", "--io-type", "float"], run_micro
    floats = run_onnx_runtime(converted(source, tmp_path / "m.onnx"), inputs)

    path = converted(source, tmp_path / "m.tflite", *options)
    report = cli.report("compare", source, *options)

    constants = [tensor for tensor in read_tflite(path).tensors if tensor.data]
    assert max(constants, key=lambda tensor: len(tensor.data)).type == weights
    actual = run(path, inputs)
    for output in report["outputs"]:
        expected = sqnr_db(actual[output["name"]], floats[output["name"]])
        assert output["sqnr_db"] == pytest.approx(expected, abs=0.05)
    layers = {layer["name"]: layer["local_sqnr_db"] for layer in report["layers"]}
    heaviest = max(
        read_tflite(source).named("CONV_2D", "FULLY_CONNECTED"),
        key=lambda operator: np.prod(operator.inputs[1].shape),
    )
    assert 5 < layers[heaviest.outputs[0].name] < 100


def test_a_neuropilot_export_compares_and_opens_again(tmp_path):
    samples = saved({"image": FASHION.probe_inputs[:2]}, tmp_path)
    options = ["--quantize", "int4", "--target", "neuropilot", "--calibration", samples]
    path = converted(FASHION.path, tmp_path / "m.tflite", *options)
    (tmp_path / "own").mkdir()

    against_source = cli.report("compare", FASHION.path, *options)
    alone = cli.report("compare", path, "--samples", saved(seeded_inputs(path), tmp_path / "own"))

    custom = [n["name"] for n in cli.report("inspect", path)["nodes"] if n["op"].startswith("MTK")]
    assert custom
    assert set(custom) <= {layer["name"] for layer in alone["layers"]}
    assert min(layer["local_sqnr_db"] for layer in against_source["layers"]) > 10
    assert (alone["reference"], alone["arena"]) == ("dequantized", None)


def test_a_neuropilot_file_has_what_mediatek_asks_for(tmp_path):
    samples = saved({"image": FASHION.probe_inputs[:2]}, tmp_path)
    options = ["--quantize", "int4", "--target", "neuropilot", "--calibration", samples]

    model = load(converted(FASHION.path, tmp_path / "m.tflite", *options))

    (graph,) = model.subgraphs
    conv = next(o for o in graph.operators if isinstance(o.builtinOptions, schema.Conv2DOptionsT))
    custom = next(o for o in graph.operators if o.customOptions is not None)
    assert conv.builtinOptions.quantizedBiasType == schema.TensorType.INT32
    assert model.operatorCodes[custom.opcodeIndex].customCode == b"MTKEXT_FULLY_CONNECTED"
    assert flexbuffers.Loads(custom.customOptions.tobytes()) == {
        "fused_activation_function": schema.ActivationFunctionType.RELU6,
        "keep_num_dims": True,
    }
    channels = graph.tensors[custom.inputs[1]].quantization
    for ends, code in (channels.min, -8), (channels.max, 7):
        np.testing.assert_allclose(ends, channels.scale * (code - channels.zeroPoint), rtol=1e-6)


def dense_layer(file: Handmade, weights: int | None = None) -> tuple[int, int]:
    x, y = file.tensor("x", [1, 4]), file.tensor("y", [1, 4])
    weights = file.constant(WEIGHTS) if weights is None else weights
    file.operator("FULLY_CONNECTED", [x, weights, -1], [y], table("FullyConnectedOptions"))
    return x, y


def sparse_file(path: Path, blocks: bool, last_index: int | None = None, width: int = 4) -> Path:
    """WEIGHTS in compressed rows, of single elements or of pairs."""

    def level(size):
        return table("DimensionMetadata", denseSize=size)

    if blocks:
        values, segments, indices = [1, 0, -2, 3, 0, 0.5], [0, 1, 1, 2, 3], [0, 1, last_index or 1]
    else:
        values, segments, indices = [1, -2, 3, 0.5], [0, 1, 1, 3, 4], [0, 2, 3, last_index or 3]
    columns = table(
        "DimensionMetadata",
        format=schema.DimensionType.SPARSE_CSR,
        arraySegmentsType=schema.SparseIndexVector.Int32Vector,
        arraySegments=table("Int32Vector", values=segments),
        arrayIndicesType=schema.SparseIndexVector.Uint8Vector,
        arrayIndices=table("Uint8Vector", values=indices),
    )
    sparsity = table(
        "SparsityParameters",
        traversalOrder=[0, 1, 2] if blocks else [0, 1],
        blockMap=[1] if blocks else None,
        dimMetadata=[level(4), columns, level(2)] if blocks else [level(4), columns],
    )
    file = Handmade()
    dense = file.tensor("dense", [4, 4])
    file.operator(
        "DENSIFY", [file.constant(np.float32(values), [4, width], sparsity=sparsity)], [dense]
    )
    x, y = dense_layer(file, dense)
    return file.save(path, [x], [y])


@pytest.mark.parametrize("blocks", [False, True])
def test_sparse_weights_run_compare_and_quantize(blocks, tmp_path):
    source = sparse_file(tmp_path / "sparse.tflite", blocks)
    inputs = seeded_inputs(source)
    expected = {"y": inputs["x"] @ WEIGHTS.T}

    halved = converted(source, tmp_path / "m.tflite", "--quantize", "fp16")

    assert_close_to_largest(run_litert_reference(source, inputs), expected, 1e-6)
    assert_close_to_largest(cli.run_model(source, inputs), expected, 1e-6)
    assert_close_to_largest(run_litert_reference(halved, inputs), expected, 1e-6)
    (layer,) = cli.report("compare", source, "--samples", saved(inputs, tmp_path))["layers"]
    assert layer["local_sqnr_db"] > 120


def test_a_sparse_index_outside_the_tensor_is_refused(tmp_path):
    result = cli.call("inspect", sparse_file(tmp_path / "m.tflite", False, last_index=4))

    assert result.returncode == 1
    assert "sparse index 4 is outside an axis of 4" in result.stderr


def test_a_sparse_tensor_of_gigabytes_is_refused(tmp_path):
    result = cli.call("inspect", sparse_file(tmp_path / "m.tflite", False, width=1 << 27))

    assert result.returncode == 1
    assert "more than 1 GB when filled in" in result.stderr


def test_shape_arithmetic_and_movers_run_and_survive_rewriting(tmp_path):
    file = Handmade()
    x, y = dense_layer(file)

    def add(name, inputs, shapes, options=None, dtype="float32"):
        outputs = [file.tensor(f"{name}{i}", shape, dtype) for i, shape in enumerate(shapes)]
        numbered = [each if isinstance(each, int) else file.constant(each) for each in inputs]
        file.operator(name, numbered, outputs, options)
        return outputs

    two = table("SplitVOptions", numSplits=2)
    _, rest = add("SPLIT_V", [y, np.int32([1, -1]), np.int32(-1)], [[1, 1], [1, 3]], two)
    (wide,) = add("EXPAND_DIMS", [rest, np.int32(-1)], [[1, 3, 1]])
    (part,) = add("SLICE", [wide, np.int32([0, 1, 0]), np.int32([1, -1, 1])], [[1, 2, 1]])
    (flat,) = add("SQUEEZE", [part], [[2, 1]], table("SqueezeOptions", squeezeDims=[0]))
    rows = add("UNPACK", [flat], [[1], [1]], table("UnpackOptions", num=2, axis=-2))
    (packed,) = add("PACK", rows[::-1], [[1, 2]], table("PackOptions", valuesCount=2, axis=-1))
    (shape,) = add("SHAPE", [flat], [[2]], table("ShapeOptions", outType=2), "int32")
    outputs = add("RESHAPE", [packed, shape], [[2, 1]])
    source = file.save(tmp_path / "source.tflite", [x], outputs)
    inputs = seeded_inputs(source)
    expected = run_litert_reference(source, inputs)

    halved = converted(source, tmp_path / "m.tflite", "--quantize", "fp16")
    spelled = converted(source, tmp_path / "m.onnx")

    assert_close_to_largest(cli.run_model(source, inputs), expected, 1e-6)
    assert_close_to_largest(run_litert_reference(halved, inputs), expected, 1e-6)
    assert_close_to_largest(run_onnx_runtime(spelled, inputs), expected, 1e-6)


def file_with_unknown_operators(path: Path, subgraphs: int = 1) -> Path:
    file = Handmade()
    x, y = dense_layer(file)
    image, normal, z = (file.tensor(name, [1, 1, 1, 4]) for name in ("image", "normal", "z"))
    file.operator("RESHAPE", [y, file.constant(np.int32([1, 1, 1, 4]))], [image])
    options = table("LocalResponseNormalizationOptions", radius=2, bias=1.5, alpha=0.25, beta=0.75)
    file.operator("LOCAL_RESPONSE_NORMALIZATION", [image], [normal], options)
    state = file.tensor("state", [4], isVariable=True)
    file.operator("Mystery", [normal, -1, state], [z], version=7, customOptions=[9, 0, 255])
    file.model.metadata = [table("Metadata", name="author", buffer=file.buffer(b"Ada"))]
    given, taken = ([table("TensorMap", name=n, tensorIndex=i)] for n, i in (("in", x), ("out", z)))
    file.model.signatureDefs = [
        table("SignatureDef", signatureKey="go", inputs=given, outputs=taken)
    ]
    file.model.subgraphs *= subgraphs
    file.save(path, [x], [z])
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("labels.txt", "cat\ndog\n")
        archive.writestr("more.txt", "bird\n")
    return path


def test_unknown_operators_are_shown_and_not_run(tmp_path):
    source = file_with_unknown_operators(tmp_path / "source.tflite")

    nodes = cli.report("inspect", source)["nodes"]
    run = cli.call(
        "run", source, "--inputs", saved(seeded_inputs(source), tmp_path), "-o", tmp_path / "y.npz"
    )
    micro = cli.call("convert", source, "--target", "micro", "-o", tmp_path / "m.tflite")

    assert [n["op"] for n in nodes if "not_run" in n] == ["LOCAL_RESPONSE_NORMALIZATION", "Mystery"]
    assert (run.returncode, micro.returncode) == (1, 1)
    assert "LOCAL_RESPONSE_NORMALIZATION" in run.stderr
    assert "Mystery" in micro.stderr


def test_what_lowerdeck_does_not_know_survives_quantization(tmp_path):
    source = file_with_unknown_operators(tmp_path / "source.tflite")

    path = converted(source, tmp_path / "m.tflite", "--quantize", "fp16")

    model = load(path)
    (graph,), (metadata,), (signature,) = model.subgraphs, model.metadata, model.signatureDefs
    *_, normalization, mystery = graph.operators
    code = model.operatorCodes[mystery.opcodeIndex]
    assert read_tflite(path).named("DEQUANTIZE")
    assert vars(normalization.builtinOptions) == {
        "radius": 2,
        "bias": 1.5,
        "alpha": 0.25,
        "beta": 0.75,
    }
    assert (code.customCode, code.version, list(mystery.customOptions)) == (
        b"Mystery",
        7,
        [9, 0, 255],
    )
    assert mystery.inputs[1] == -1
    assert graph.tensors[mystery.inputs[2]].isVariable
    assert (metadata.name, model.buffers[metadata.buffer].data.tobytes()) == (b"author", b"Ada")
    assert signature.signatureKey == b"go"
    assert [(each.name, each.tensorIndex) for each in signature.inputs + signature.outputs] == [
        (b"in", graph.inputs[0]),
        (b"out", graph.outputs[0]),
    ]
    with zipfile.ZipFile(path) as archive:
        assert [archive.read(name) for name in archive.namelist()] == [b"cat\ndog\n", b"bird\n"]


def test_a_subgraph_that_nothing_calls_goes_only_from_a_changed_file(tmp_path):
    source = file_with_unknown_operators(tmp_path / "source.tflite", subgraphs=2)

    cli.succeed("convert", source, "--quantize", "fp16", "-o", changed := tmp_path / "half.tflite")

    assert converted(source, tmp_path / "m.tflite").read_bytes() == source.read_bytes()
    assert schema.Model.GetRootAs(changed.read_bytes()).SubgraphsLength() == 1
