"""Which operators and tensors an exported file holds."""

from collections import Counter

import numpy as np
import onnx
import pytest

from models import FASHION, FLOWERS, MODELS
from tflite_file import read_tflite

WEIGHT_CHANNEL_AXES = {"CONV_2D": 0, "DEPTHWISE_CONV_2D": 3, "FULLY_CONNECTED": 0}

each_model = pytest.mark.parametrize("model", MODELS, ids=str)


def count_source_nodes(model, op_type: str) -> int:
    return sum(node.op_type == op_type for node in model.graph.node)


@each_model
@pytest.mark.parametrize("target", [(), ("--target", "micro")], ids=["litert", "micro"])
def test_only_exp_stays_float_without_repairs(conversions, model, target):
    file = read_tflite(conversions.int8_tflite(model, *target, "--repair", "none"))

    touching_float = Counter(
        operator.name
        for operator in file.operators
        if any(tensor.type == "float32" for tensor in operator.inputs + operator.outputs)
    )

    exps = count_source_nodes(model, "Exp")
    float_inputs = sum(tensor.type == "float32" for tensor in file.inputs)
    float_outputs = sum(tensor.type == "float32" for tensor in file.outputs)
    assert touching_float == Counter(
        EXP=exps, QUANTIZE=exps + float_inputs, DEQUANTIZE=exps + float_outputs
    )


@each_model
def test_weights_are_symmetric_per_channel_with_int32_bias(conversions, model):
    layers = read_tflite(conversions.int8_tflite(model)).named(*WEIGHT_CHANNEL_AXES)

    assert len(layers) >= count_source_nodes(model, "Conv")
    for layer in layers:
        activations, weights, bias = layer.inputs
        axis = WEIGHT_CHANNEL_AXES[layer.name]
        assert (activations.type, weights.type, bias.type) == ("int8", "int8", "int32")
        assert (weights.axis, weights.scales.size) == (axis, weights.shape[axis]), weights.name
        assert weights.zero_points.tolist() == [0] * weights.scales.size, weights.name
        assert weights.values().min() >= -127, weights.name
        assert bias.zero_points.tolist() == [0] * weights.scales.size, bias.name
        np.testing.assert_allclose(
            bias.scales, activations.scales * weights.scales, rtol=1e-6, err_msg=bias.name
        )


@each_model
def test_activations_have_one_scale(conversions, model):
    file = read_tflite(conversions.int8_tflite(model))

    activations = [t for t in file.tensors if t.type == "int8" and not t.data]

    assert activations
    for tensor in activations:
        assert (tensor.scales.size, tensor.zero_points.size) == (1, 1), tensor.name
        assert 0 < tensor.scales.item() < np.inf, tensor.name
        assert -128 <= tensor.zero_points.item() <= 127, tensor.name


@pytest.mark.parametrize("model", [FASHION, FLOWERS], ids=str)
@pytest.mark.parametrize("quantized", [False, True], ids=["float", "int8"])
def test_no_transpose_cast_or_normalization_is_left(conversions, model, quantized):
    convert = conversions.int8_tflite if quantized else conversions.float_tflite

    file = read_tflite(convert(model))

    assert len(file.named("CONV_2D", "DEPTHWISE_CONV_2D")) == count_source_nodes(model, "Conv")
    assert [op.name for op in file.named("TRANSPOSE", "CAST", "MUL", "DIV", "SUB", "RELU6")] == []
    assert [t.name for add in file.named("ADD") for t in add.inputs if t.data] == []


def test_onnx_export_is_fused(conversions):
    graph = onnx.load(conversions.float_onnx(FASHION)).graph

    op_types = Counter(node.op_type for node in graph.node)

    assert op_types["Conv"] == count_source_nodes(FASHION, "Conv")
    assert not op_types.keys() & {"BatchNormalization", "Cast", "Transpose"}
