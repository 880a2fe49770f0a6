"""Converts between ONNX, TFLite and MNN, quantizes, and measures what that costs.

result = lowerdeck.convert("model.onnx", quantize="int8", calibration=loader)
print(result.compare(samples=test_loader))
result.save("model.tflite")
"""

from lowerdeck import _native, _programs
from lowerdeck._conversion import Conversion, convert, options
from lowerdeck._graph import Graph, Node, Step, Tensor
from lowerdeck._metric import Metric, Predictions
from lowerdeck._native import Error, FloorError, OverwriteError
from lowerdeck._report import Report, Score

__all__ = [
    "Conversion",
    "Error",
    "FloorError",
    "Graph",
    "Metric",
    "Node",
    "OverwriteError",
    "Predictions",
    "Report",
    "Score",
    "Step",
    "Tensor",
    "convert",
    "options",
]
__version__ = _native.version

_native.use_own_picture_plugins(_programs.PREFIX)
for _error in (Error, FloorError, OverwriteError):
    _error.__module__ = __name__
