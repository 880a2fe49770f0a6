"""What Lowerdeck writes as .mnn is right in MNN's runtime."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest

import cli
import test_cases
from closeness import assert_float_close, sqnr_db
from exports import export
from locations import CORPUS, require
from mnn_files import mnist, worst_db
from mnn_runtime import dump_mnn, run_mnn
from models import FASHION
from runtimes import run_litert_reference, run_onnx_runtime
from test_corpus import FLOAT, FLOAT16, QUANTIZED
from test_node_tests import check_output, load_node_tests
from tflite_file import read_tflite


@pytest.mark.parametrize("name", test_cases.NAMES)
def test_each_case_gives_the_expected_outputs(name, tmp_path):
    expected = test_cases.arrays_of(name, "expected")
    path = export(test_cases.model_of(name), tmp_path / "m.mnn", *test_cases.options_of(name))

    actual = run_mnn(path, test_cases.arrays_of(name, "inputs"), expected)

    assert_float_close({key: actual[key].astype(expected[key].dtype) for key in actual}, expected)


@pytest.mark.parametrize("subject", [*FLOAT, FLOAT16], ids=str)
def test_float_models(subject, tmp_path):
    expected = subject.expected()
    cli.succeed("convert", subject.path, *subject.options(), "-o", tmp_path / "m.mnn")

    actual = run_mnn(tmp_path / "m.mnn", subject.inputs(), expected)

    assert worst_db(actual, expected) >= 60


@pytest.mark.parametrize("subject", QUANTIZED, ids=str)
def test_quantized_models_stay_int8_and_agree_with_litert(subject, tmp_path):
    """Without VNNI, ONNX Runtime saturates on these. Other tests judge the .tflite by its steps."""
    expected = run_litert_reference(export(subject.path, tmp_path / "m.tflite"), subject.inputs())
    path = export(subject.path, tmp_path / "m.mnn")

    actual = run_mnn(path, subject.inputs(), expected)

    assert path.stat().st_size < 1.1 * subject.path.stat().st_size
    assert worst_db(actual, expected) > 15
    assert [each.argmax() for each in actual.values()] == [
        each.argmax() for each in expected.values()
    ]


def test_a_tflite_converts(conversions, tmp_path):
    for tflite, least_db in ((conversions.float_tflite, 80), (conversions.int8_tflite, 30)):
        source = tflite(FASHION)
        inputs = {"image": np.moveaxis(FASHION.probe_inputs, 2, -1)}
        expected = run_litert_reference(source, inputs)

        actual = run_mnn(export(source, tmp_path / "m.mnn"), inputs, expected)

        assert worst_db(actual, expected) > least_db


def test_inputs_keep_their_names_and_are_tagged_nchw(tmp_path):
    cli.succeed("convert", FASHION.path, "-o", tmp_path / "m.mnn")

    net = dump_mnn(tmp_path / "m.mnn")

    (port,) = (each for each in net["oplists"] if each["type"] == "Input")
    assert (port["name"], port["main"]["dformat"]) == ("image", "NCHW")
    assert port["main"]["dims"] == list(FASHION.input_shape)
    assert net["outputName"] == FASHION.output_names


def fashion_db(path) -> float:
    inputs = {"image": FASHION.test_inputs}
    expected = run_onnx_runtime(FASHION.path, inputs)
    return worst_db(run_mnn(path, inputs, expected), expected)


@pytest.mark.parametrize(
    "scheme",
    [
        "fp16",
        "int8",
        "int4",
        "dynamic",
        "dynamic --weight-bits 3",
        "dynamic --weight-bits 4 --weight-block 16",
        "dynamic --weight-bits 6 --weight-symmetry symmetric --weight-block 16",
        "dynamic --weight-bits 7 --weight-symmetry symmetric --weight-scales per-tensor",
    ],
)
def test_compare_says_what_the_runtime_gives(scheme, tmp_path):
    samples = FASHION.samples
    options = [FASHION.path, "--quantize", *scheme.split(), *samples.calibration_options()]
    cli.succeed("convert", *options, "-o", tmp_path / "m.mnn")

    report = cli.report("compare", *options, "--target", "mnn", *samples.test_options())

    assert fashion_db(tmp_path / "m.mnn") == pytest.approx(report["outputs"][0]["sqnr_db"], abs=0.3)


def test_each_bit_adds_its_share_of_the_size(tmp_path):
    weights = sum(np.prod(each.dims) for each in FASHION.graph.initializer if len(each.dims) > 1)
    sizes = []
    for bits in range(2, 7):
        options = ["--quantize", "dynamic", "--weight-bits", bits]
        sizes.append(export(FASHION.path, tmp_path / "m.mnn", *options).stat().st_size)

    np.testing.assert_allclose(np.diff(sizes), weights / 8, rtol=0.2)


def test_samples_make_four_bits_better(tmp_path):
    options = ["--quantize", "dynamic", "--weight-bits", "4", "--weight-block", "16"]
    blind = export(FASHION.path, tmp_path / "blind.mnn", *options)
    options += FASHION.samples.calibration_options()

    assert fashion_db(export(FASHION.path, tmp_path / "m.mnn", *options)) > fashion_db(blind) + 3


def test_a_tuned_recipe_writes_a_file_that_is_no_worse(tmp_path):
    options = ["--target", "mnn", "--quantize", "int8", *FASHION.samples.calibration_options()]
    plain = export(FASHION.path, tmp_path / "plain.mnn", *options, "--repair", "none")

    cli.succeed("tune", FASHION.path, *options, "-o", tmp_path / "tuned.json")

    cli.succeed("convert", tmp_path / "tuned.json", "-o", tmp_path / "tuned.mnn")
    assert fashion_db(tmp_path / "tuned.mnn") > fashion_db(plain)


def test_a_float_mnn_is_quantized(tmp_path):
    file = mnist("w8_asym")
    samples = require(CORPUS / "samples/digits/calibration_x.npy")
    options = ["--quantize", "int8", "--calibration", samples]

    path = export(file.path, tmp_path / "m.mnn", *options)
    tflite = export(file.path, tmp_path / "m.tflite", *options)

    expected = file.arrays("expected")
    assert dump_mnn(path)["extraTensorDescribe"]
    assert worst_db(run_mnn(path, file.arrays("inputs"), expected), expected) > 25
    assert {op.inputs[0].type for op in read_tflite(tflite).named("CONV_2D")} == {"int8"}


@pytest.mark.parametrize(
    ("options", "name", "message"),
    [
        ("--target micro", "m.mnn", "whose files end in .tflite"),
        ("--target mnn", "m.tflite", "whose files end in .mnn"),
        ("--quantize dynamic --weight-bits 3", "m.tflite", "the bits are 4"),
        ("--quantize int16", "m.mnn", "MNN has no int16"),
        ("--weight-bits 4", "m.mnn", "Add --quantize dynamic"),
        ("--quantize dynamic --io-type quantized", "m.mnn", "only floats"),
    ],
)
def test_options_that_do_not_fit_are_refused(options, name, message, tmp_path):
    assert message in cli.refusal("convert", FASHION.path, *options.split(), "-o", tmp_path / name)


@pytest.mark.parametrize("command", ["convert", "compare"])
def test_an_output_of_constant_strings_is_refused(command, tmp_path):
    labels = ", ".join(['"label"'] * 2000)
    text = f"""<ir_version: 8, opset_import: ["" : 17]>
        g (float[1,4] x) => (float[1,4] y, string[2000] names)
        <string[2000] names = {{{labels}}}> {{ y = Tanh(x) }}"""
    onnx.save(onnx.parser.parse_model(text), tmp_path / "m.onnx")
    np.save(tmp_path / "x.npy", np.eye(4, dtype=np.float32))
    options = ["-o", "m.mnn"] if command == "convert" else ["--samples", "x.npy"]

    message = cli.refusal(command, "m.onnx", "--target", "mnn", *options, cwd=tmp_path)

    assert "'names': MNN has no str tensors" in message


# Each reads {x} and gives {y}, of 8 channels on 8 × 8 pixels, and may read {z} too.
BLOCKS = [
    "{y} = Conv({x}, w, b)",
    "{y}0 = Conv<group=8, pads=[1,1,1,1]>({x}, d, b) {y} = Clip({y}0, zero, six)",
    "{y}0 = Conv<group=2, pads=[0,0,1,1]>({x}, g) {y} = Relu({y}0)",
    "{y} = MaxPool<kernel_shape=[3,3], pads=[1,1,1,1]>({x})",
    "{y} = AveragePool<kernel_shape=[3,3], pads=[1,1,1,1]>({x})",
    '{y}0 = MaxPool<kernel_shape=[2,2], strides=[2,2]>({x}) {y} = Resize<mode="linear">({y}0,,two)',
    "{y}0 = GlobalAveragePool({z}) {y}1 = HardSigmoid({y}0) {y} = Mul({x}, {y}1)",
    "{y}0 = ReduceMean<axes=[3]>({z}) {y} = Add({x}, {y}0)",
    "{y}0 = Concat<axis=1>({x}, {z}) {y} = Conv({y}0, wide)",
    "{y}0 = Add({x}, {z}) {y} = Relu({y}0)",
    "{y}0 = Pad({x}, rim, one) {y} = MaxPool<kernel_shape=[3,3]>({y}0)",
    "{y} = Sub({x}, {z})",
    "{y} = Mul({x}, b)",
    "{y} = Transpose<perm=[0,2,1,3]>({x})",
    "{y} = HardSwish({x})",
    "{y}0 = Sigmoid({x}) {y} = Mul({x}, {y}0)",
    "{y} = PRelu({x}, slopes)",
    "{y} = LayerNormalization({x}, b)",
    "{y}0 = Softmax({z}) {y} = MatMul({y}0, {x})",
]


def random_model(random: np.random.Generator) -> onnx.ModelProto:
    names, lines = ["x"], []
    for index in random.integers(len(BLOCKS), size=7):
        names.append(f"t{len(names)}_")
        lines.append(BLOCKS[index].format(x=names[-2], y=names[-1], z=random.choice(names[:-1])))
    model = onnx.parser.parse_model(
        f"""<ir_version: 8, opset_import: ["" : 17]> g (float[1,8,8,8] x) => (float[1,8,8,8] y)
        <float zero = {{0}}, float six = {{6}}, float one = {{1}},
         float[4] two = {{1, 1, 2, 2}}, int64[8] rim = {{0, 0, 1, 1, 0, 0, 1, 1}}>
        {{ {" ".join(lines)} last = Add({names[-1]}, x) y = Conv(last, w) }}"""
    )
    shapes = {"w": (8, 8, 1, 1), "b": (8,), "d": (8, 1, 3, 3), "g": (8, 4, 2, 2)}
    for name, shape in (shapes | {"wide": (8, 16, 1, 1), "slopes": (8, 1, 1)}).items():
        values = random.normal(0, 0.5, shape).astype(np.float32)
        model.graph.initializer.append(onnx.numpy_helper.from_array(values, name))
    for index, node in enumerate(model.graph.node):
        node.name = f"node{index}"
    return model


@pytest.mark.parametrize("seed", range(int(os.environ.get("LOWERDECK_SEEDS", "24"))))
def test_the_runtime_keeps_our_mix_of_int8_and_float(seed, tmp_path):
    """It chooses by itself what runs in int8, from the scales that it finds and spreads."""
    random = np.random.default_rng(seed)
    model, source = random_model(random), tmp_path / "source.onnx"
    onnx.save(model, source)
    inputs = {"x": random.normal(0.3, 1, (16, 1, 8, 8, 8)).astype(np.float32)}
    np.savez(tmp_path / "x.npz", **inputs)
    options = ["--quantize", "int8", "--repair", "none", "--calibration", tmp_path / "x.npz"]
    for node in model.graph.node:
        if random.random() < 0.25:
            options += ["--layer-activations", f"{node.name}=float", "--skip-unmatched"]
    expected = run_onnx_runtime(source, inputs)

    floats = run_mnn(export(source, tmp_path / "float.mnn"), inputs, ["y"])
    mixed = run_mnn(
        export(source, tmp_path / "mixed.mnn", *options, "--min-sqnr=-99"), inputs, ["y"]
    )

    report = cli.report("compare", source, "--target", "mnn", "--io-layout", "source", *options)
    promised = report["outputs"][0]["sqnr_db"]
    assert worst_db(floats, expected) > 70
    assert sqnr_db(mixed["y"], expected["y"]) > min(promised, 70) - 0.5


@pytest.mark.skipif(
    os.environ.get("LOWERDECK_ALL_NODE_TESTS") != "1", reason="needs LOWERDECK_ALL_NODE_TESTS=1"
)
def test_none_of_the_usual_node_tests_is_wrong(tmp_path):
    def fault_of(test) -> str | None:
        source, path = (tmp_path / f"{test.name}.{suffix}" for suffix in ("onnx", "mnn"))
        onnx.save(test.model, source)
        call = cli.call("convert", source, "-o", path)
        if call.returncode != 0:
            return None if call.returncode == 1 and "Internal" not in call.stderr else call.stderr
        try:
            inputs = {name: values[None] for name, values in test.inputs.items()}
            for name, (actual,) in run_mnn(path, inputs, test.expected).items():
                check_output(np.asarray(actual, test.expected[name].dtype), test.expected[name])
        except AssertionError as error:
            return str(error)
        return ""

    tests = [
        each.with_constant_parameters() for each in load_node_tests() if each.is_usual_float32()
    ]
    # MNN's Python module cannot hand over an empty result.
    tests = [test for test in tests if all(each.size for each in test.expected.values())]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        faults = dict(zip((test.name for test in tests), pool.map(fault_of, tests), strict=True))

    assert not (wrong := {name: fault for name, fault in faults.items() if fault}), f"{wrong}"
    assert list(faults.values()).count("") >= 472
