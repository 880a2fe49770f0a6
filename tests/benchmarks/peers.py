"""What a user of ONNX Runtime's tools would run. Each call is one process, to be timed whole."""

import sys
import time
from pathlib import Path

import numpy as np
import onnx

sys.path.extend(map(str, Path(__file__).resolve().parents[1].glob("conformance/support/*")))


class Samples:
    """Serves as a CalibrationDataReader."""

    def __init__(self, model: str, path: str) -> None:
        graph = onnx.load(model).graph
        weights = {tensor.name for tensor in graph.initializer}
        (name,) = [port.name for port in graph.input if port.name not in weights]
        self.rest = ({name: sample} for sample in np.load(path))

    def get_next(self) -> dict | None:
        return next(self.rest, None)

    def __iter__(self):
        return self.rest


def quantize(model: str, samples: str, prepared: str, quantized: str) -> None:
    from onnx_runtime import quantization

    # Its symbolic shape inference gives up on some models, and fixed shapes do not need it.
    quantization.quant_pre_process(model, prepared, skip_symbolic_shape=True)
    opset = max(each.version for each in onnx.load(prepared).opset_import if not each.domain)
    quantization.quantize_static(
        prepared,
        quantized,
        Samples(prepared, samples),
        calibrate_method=quantization.CalibrationMethod.MinMax,
        per_channel=opset >= 13,
    )


def layer_errors(prepared: str, quantized: str, samples: str) -> None:
    from onnx_runtime import qdq_loss_debug as debug

    def activations(model: str) -> dict:
        opened = str(Path(model).with_suffix(".opened.onnx"))
        debug.modify_model_output_intermediate_tensors(model, opened)
        return debug.collect_activations(opened, Samples(model, samples))

    pairs = debug.create_activation_matching(activations(quantized), activations(prepared))
    assert debug.compute_activation_error(pairs)


def load(model: str) -> None:
    """Prints the time of the one call."""
    start = time.perf_counter()
    loaded = onnx.load(model)
    print(time.perf_counter() - start)
    assert loaded.graph.initializer


if __name__ == "__main__":
    {"quantize": quantize, "layer-errors": layer_errors, "load": load}[sys.argv[1]](*sys.argv[2:])
