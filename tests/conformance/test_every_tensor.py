"""Every tensor inside whole models equals a real runtime's."""

import numpy as np
import onnx
import pytest

import cli
from judging import assert_every_tensor_agrees, trying_inputs
from locations import CORPUS, require
from runtimes import run_litert_reference, run_micro
from tflite_file import read_tflite

FILES = CORPUS / "tflite"

JUDGES = {
    "resnet8_cifar10_int8": run_micro,
    "kws_dscnn_int8": run_micro,
    "person_detect_int8": run_micro,
    "micro_speech_int8": run_micro,
    "mnist_lstm_int8": run_micro,
    "vww_mobilenetv1_int16x8": run_micro,
    "mobilenetv1_025_uint8": run_litert_reference,
    "deeplabv3_mnv2_uint8": run_litert_reference,
    "dtln_dynamic_range": run_litert_reference,
    "blazeface_fp16": run_litert_reference,
}

# The corpus's CNNs, small where their size is free.
CNNS = {
    "mnist_cntk": (1, 1, 28, 28),
    "mnist_dynamo_external": (1, 1, 28, 28),
    "flowers_mobilenetv2": (1, 3, 128, 128),
    "ppocr_cls_mobilenetv3": (1, 3, 48, 64),
    "ppocrv3_det": (1, 3, 32, 64),
    "ultraface_rfb320": (1, 3, 240, 320),
    "selfie_segmentation": (1, 144, 256, 3),
    "yolox_nano": (1, 3, 416, 416),
    "squeezenet_fp16": (1, 3, 224, 224),
    "superres_espcn": (1, 1, 224, 224),
}

SEANET_LAYERS = [
    *("add0", "add5", "sub0", "leaky_relu0", "leaky_relu12", "pad0", "quantize0", "strided_slice0"),
    *("conv0", "conv2", "conv4", "conv13", "transpose_conv0", "transpose_conv2", "transpose_conv4"),
]


@pytest.mark.parametrize("name", JUDGES)
def test_file_of_another_converter(name):
    path = require(FILES / name / "model.tflite")
    inputs = trying_inputs(path, np.random.default_rng(1), ordinary=2)
    if name.startswith("deeplab"):  # One sample of it is 50 million values.
        inputs = {input_name: samples[:1] for input_name, samples in inputs.items()}
    assert_every_tensor_agrees(path, inputs, JUDGES[name])


@pytest.mark.parametrize("layer", SEANET_LAYERS)
def test_seanet_layer_matches_its_golden_file(layer):
    path = require(FILES / f"seanet_{layer}" / "model.tflite")

    def stored(role, tensor):
        text = path.with_name(f"{layer}_{role}_{tensor.type}.csv").read_text()
        return np.array(text.replace(",", " ").split(), tensor.type).reshape(1, *tensor.shape)

    file = read_tflite(path)
    inputs = {tensor.name: stored(f"input{i}", tensor) for i, tensor in enumerate(file.inputs)}

    (output,) = cli.run_model(path, inputs).values()

    np.testing.assert_array_equal(output, stored("golden", file.outputs[0]), strict=True)


@pytest.mark.parametrize("scheme", ["int8", "int16", "int4"])
@pytest.mark.parametrize("name", CNNS)
def test_our_export(name, scheme, tmp_path):
    source = require(CORPUS / "onnx" / name / "model.onnx")
    samples, path = tmp_path / "x.npy", tmp_path / "a.tflite"
    real = np.random.default_rng(1).uniform(-1, 1, (2, *CNNS[name])).astype(np.float32)
    np.save(samples, real)
    shape = f"{onnx.load(source).graph.input[0].name}={','.join(map(str, CNNS[name]))}"
    options = ["--input-shape", shape, "--io-layout", "source", "--target", "micro"]
    cli.succeed(
        "convert", source, *options, "--quantize", scheme, "--calibration", samples, "-o", path
    )
    file = read_tflite(path)
    assert scheme in {tensor.type for tensor in file.tensors}

    # Half as large again as what it was calibrated on, so that some values saturate.
    (given,) = file.inputs
    assert_every_tensor_agrees(path, {given.name: given.from_real(1.5 * real[:1])})
