"""Judges the conversion of an already quantized model one operator at a time.

A code that rounds the other way changes everything after it. So the source is cut at each quantized
tensor, and every piece is given the codes that LiteRT computed for its inputs.
"""

from pathlib import Path

import numpy as np
import onnx

from runtimes import Named, litert_activations, run_onnx_runtime
from samples import channels_first


def _outputs_of(model: onnx.ModelProto, names, inputs: Named, path: Path) -> Named:
    del model.graph.output[:]
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    onnx.save(model, path)
    return run_onnx_runtime(path, inputs)


def _give_unsigned_layers_unsigned_weights(graph: onnx.GraphProto) -> None:
    """Without VNNI, ONNX Runtime saturates sums of uint8 × int8 products, but not of uint8 × uint8.

    Adding 128 to the codes and to the zero point leaves the real weights as they are.
    """
    constants = {tensor.name: tensor for tensor in graph.initializer}
    for node in graph.node:
        if node.op_type not in ("QLinearConv", "QLinearMatMul", "QGemm"):
            continue
        types = [constants[node.input[slot]].data_type for slot in (2, 5)]  # Of the zero points.
        if types != [onnx.TensorProto.UINT8, onnx.TensorProto.INT8]:
            continue
        for slot in (3, 5):
            signed = onnx.numpy_helper.to_array(constants[node.input[slot]])
            node.input[slot] = f"unsigned {slot} of {node.output[0]}"
            unsigned = np.asarray(signed.astype(int) + 128, np.uint8)
            graph.initializer.append(onnx.numpy_helper.from_array(unsigned, node.input[slot]))


def _like_source(codes: np.ndarray, source: np.ndarray) -> np.ndarray:
    is_image = codes.ndim == 5 and channels_first(codes).shape == source.shape
    codes = channels_first(codes) if is_image else codes.reshape(source.shape)
    return (codes.astype(int) + (128 if source.dtype == np.uint8 else 0)).astype(source.dtype)


def assert_within_one_step(source: Path, tflite: Path, inputs: Named) -> None:
    model = onnx.load(source)
    _give_unsigned_layers_unsigned_weights(model.graph)
    scratch = tflite.with_suffix(".cut.onnx")
    written = [name for node in model.graph.node for name in node.output]
    values = _outputs_of(model, written, inputs, scratch)
    quantized = [name for name in written if values[name].dtype in (np.int8, np.uint8)]
    activations = litert_activations(tflite, inputs)
    assert quantized
    assert set(quantized) <= set(activations)
    codes = {name: _like_source(activations[name], values[name]) for name in quantized}

    for node in model.graph.node:
        node.input[:] = [f"given {name}" if name in codes else name for name in node.input]
    for name, array in codes.items():
        element = onnx.helper.np_dtype_to_tensor_dtype(array.dtype)
        model.graph.input.append(onnx.helper.make_tensor_value_info(f"given {name}", element, None))
    given = {f"given {name}": array for name, array in codes.items()}
    ends = [output.name for output in onnx.load(source).graph.output]
    expected = _outputs_of(model, quantized + ends, inputs | given, scratch)

    steps = {name: np.abs(codes[name].astype(int) - expected[name]).max() for name in codes}
    assert {name: count for name, count in steps.items() if count > 1} == {}
    for name in ends:
        np.testing.assert_allclose(activations[name], expected[name], rtol=1e-6, err_msg=name)
