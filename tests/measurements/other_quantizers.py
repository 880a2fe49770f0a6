"""Measures the output SQNR of default int8 quantization by NNCF, AIMET and AI Edge Quantizer.

    python tests/measurements/other_quantizers.py [--peer NAME]... [--model NAME]...

The peers pin their own runtimes, so install them in an environment of their own:

    pip install nncf==3.4.0 aimet-onnx==2.42.0 ai-edge-quantizer==0.10.0 ai-edge-litert==2.3.0 \\
        onnx==1.24.0 onnxruntime==1.32.0 torch==2.16.0 tflite-micro==0.dev20261023182759 \\
        pillow pytest

Samples, splits and averaging are those of fidelity.py. NNCF and AIMET get the ONNX model with and
without onnxruntime's basic optimizations, which fold batch normalization, and the better figure
counts. Their results run unoptimized, because onnxruntime's fused int8 kernels saturate on x86
without VNNI. AI Edge Quantizer gets Lowerdeck's float .tflite, and its result runs on LiteRT's
reference kernels.

NNCF's default is not all-int8 as TFLite means it: the last layers' results stay float, and some
activations get a scale per channel. Its overflow fix gives the first layer 7-bit weights, so it is
also measured without that.
"""

import argparse
import logging
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import redirect_stdout
from functools import partial
from itertools import product
from pathlib import Path
from unittest.mock import patch

import numpy as np
import onnx

sys.path.extend(map(str, Path(__file__).resolve().parents[1].glob("conformance/support/*")))
os.environ["NNCF_CI"] = "1"  # Turns its telemetry off.

from fidelity import MODELS, Split, first_output, splits_of, with_initializers

import cli
from closeness import sqnr_db
from models import Model
from onnx_runtime import onnxruntime, quantization
from runtimes import run_litert_reference
from tflite_file import read_tflite

NAMES = ("flowers_mobilenetv2", "ppocr_cls_mobilenetv3", "yolox_nano", "selfie_segmentation")


def feeds(model: Model, split: Split) -> list[dict[str, np.ndarray]]:
    return [{model.input_name: sample} for sample in split.calibration]


def onnx_sources(model: Model, folder: Path) -> Iterator[onnx.ModelProto]:
    source, prepared = folder / "source.onnx", folder / "prepared.onnx"
    onnx.save(with_initializers(model), source)
    for skip in (False, True):
        quantization.quant_pre_process(
            source, prepared, skip_optimization=skip, skip_symbolic_shape=True
        )
        yield onnx.load(prepared)


def qdq_output(model: Model, quantized: onnx.ModelProto, split: Split, folder: Path) -> np.ndarray:
    onnx.save(quantized, folder / "qdq.onnx")
    return first_output(model, folder / "qdq.onnx", split.test)


def fold_constant_casts(graph: onnx.GraphProto) -> None:
    """NNCF fails on a Cast of an initializer."""
    constants = {tensor.name: tensor for tensor in graph.initializer}
    for node in [n for n in graph.node if n.op_type == "Cast" and n.input[0] in constants]:
        to = onnx.helper.tensor_dtype_to_np_dtype(onnx.helper.get_node_attr_value(node, "to"))
        values = onnx.numpy_helper.to_array(constants[node.input[0]]).astype(to)
        graph.initializer.append(onnx.numpy_helper.from_array(values, node.output[0]))
        graph.node.remove(node)


def nncf_outputs(
    model: Model, split: Split, folder: Path, overflow_fix: bool = True
) -> Iterator[np.ndarray]:
    import nncf

    full_range = nncf.AdvancedQuantizationParameters(overflow_fix=nncf.OverflowFix.DISABLE)
    settings = {} if overflow_fix else {"advanced_parameters": full_range}

    # Its bias correction runs quantized layers, which must not saturate either.
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession

    def unoptimized(serialized: bytes, _options, **keywords):
        return session(serialized, options, **keywords)

    for source in onnx_sources(model, folder):
        fold_constant_casts(source.graph)
        with patch.object(onnxruntime, "InferenceSession", unoptimized):
            quantized = nncf.quantize(source, nncf.Dataset(feeds(model, split)), **settings)
        yield qdq_output(model, quantized, split, folder)


def aimet_outputs(model: Model, split: Split, folder: Path) -> Iterator[np.ndarray]:
    from aimet_onnx import QuantizationSimModel

    samples = feeds(model, split)
    for source in onnx_sources(model, folder):
        simulation = QuantizationSimModel(
            source, dummy_input=samples[0], session_options_kwargs={"intra_op_num_threads": 1}
        )
        simulation.compute_encodings(samples)
        yield qdq_output(model, simulation.to_onnx_qdq(), split, folder)


def ai_edge_outputs(model: Model, split: Split, folder: Path) -> Iterator[np.ndarray]:
    from ai_edge_quantizer import quantizer, recipe

    source, quantized = folder / "float.tflite", folder / "int8.tflite"
    cli.succeed("convert", *model.float_arguments(), "--io-layout", "source", "-o", source)
    peer = quantizer.Quantizer(str(source), recipe.static_wi8_ai8())
    ranges = peer.calibrate({"serving_default": feeds(model, split)}, num_threads=1)
    quantized.write_bytes(peer.quantize(ranges).quantized_model)
    file = read_tflite(quantized)
    (given,) = file.inputs
    taken = next(tensor for tensor in file.outputs if tensor.name == model.output_names[0])
    outputs = run_litert_reference(quantized, {given.name: given.from_real(split.test)})
    yield taken.to_real(outputs[taken.name])


PEERS = {
    "nncf": nncf_outputs,
    "nncf-no-overflow-fix": partial(nncf_outputs, overflow_fix=False),
    "aimet": aimet_outputs,
    "ai-edge-quantizer": ai_edge_outputs,
}


def peer_figures(peer: str, model: Model, folder: Path) -> np.ndarray:
    """One for each form of the source."""
    figures = []
    for split in splits_of(model):
        expected = first_output(model, model.path, split.test)
        figures.append([sqnr_db(actual, expected) for actual in PEERS[peer](model, split, folder)])
    return np.mean(figures, axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--peer", action="append", choices=PEERS)
    parser.add_argument("--model", action="append", choices=MODELS)
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    onnxruntime.set_default_logger_severity(3)  # Errors only: old exporters draw many warnings.

    for peer, name in product(arguments.peer or PEERS, arguments.model or NAMES):
        with tempfile.TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
            figures = peer_figures(peer, MODELS[name], Path(folder))
        each = ", ".join(f"{figure:.1f}" for figure in figures)
        print(f"{name}: {peer} {max(figures):.1f} dB (best of {each})", flush=True)


if __name__ == "__main__":
    main()
