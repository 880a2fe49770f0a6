"""Quantizes the corpus's CNNs for TFLite Micro, and has it judge every tensor."""

from pathlib import Path

import numpy as np

import cli
from judging import assert_every_tensor_agrees
from locations import CORPUS, require
from tflite_file import read_tflite

SCHEMES = ("int8", "int16", "int4")

# The name and shape of each model's input, which is small where the model leaves it free.
SMALL_CNNS = {
    "mnist_cntk": "Input3=1,1,28,28",
    "mnist_dynamo_external": "input=1,1,28,28",
    "flowers_mobilenetv2": "input_1=1,3,128,128",
    "ppocr_cls_mobilenetv3": "x=1,3,48,64",
    "ppocrv3_det": "x=1,3,32,64",
    "ultraface_rfb320": "input=1,3,240,320",
    "selfie_segmentation": "input_1:0=1,144,256,3",
}
LARGE_CNNS = {
    "yolox_nano": "images=1,3,416,416",
    "squeezenet_fp16": "data_0=1,3,224,224",
    "superres_espcn": "input=1,1,224,224",
    "style_transfer": "input.1=1,3,96,64",
}


def corpus_source(name: str) -> Path:
    return require(CORPUS / "onnx" / name / "model.onnx")


def assert_export_equals_micro(source: Path, input_shape: str, scheme: str, folder: Path) -> None:
    samples, path = folder / "x.npy", folder / "a.tflite"
    shape = [int(size) for size in input_shape.split("=")[1].split(",")]
    real = np.random.default_rng(1).uniform(-1, 1, (2, *shape)).astype(np.float32)
    np.save(samples, real)
    options = ["--input-shape", input_shape, "--io-layout", "source", "--target", "micro"]
    options += ["--quantize", scheme, "--calibration", samples]
    # The samples are noise, on which a model's output may be nothing but rounding.
    options += ["--repair", "none", "--min-sqnr=-200"]
    cli.succeed("convert", source, *options, "-o", path)
    file = read_tflite(path)
    assert scheme in {tensor.type for tensor in file.tensors}

    # Half as large again as what it was calibrated on, so that some values saturate.
    (given,) = file.inputs
    assert_every_tensor_agrees(path, {given.name: given.from_real(1.5 * real[:1])})
