"""ONNX Runtime with its telemetry off. That must be said before the import, so import it here."""

import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime  # noqa: TID251
from onnxruntime import quantization  # noqa: TID251
from onnxruntime.quantization import qdq_loss_debug  # noqa: TID251

onnxruntime.disable_telemetry_events()

__all__ = ["onnxruntime", "qdq_loss_debug", "quantization"]
