"""The Python package of the build, and the demo's pictures as a data loader would give them."""

import functools
import os
import sys

import numpy as np
import pytest
from PIL import Image

from locations import BIN, DEMO

PACKAGE_PATH = BIN.parent / "python"
if not (PACKAGE_PATH / "lowerdeck").exists() and os.environ.get("CI") != "true":
    pytest.skip("needs a build with -DLOWERDECK_PYTHON=ON", allow_module_level=True)
sys.path.insert(0, str(PACKAGE_PATH))

import lowerdeck  # noqa: E402

__all__ = ["MODEL", "PACKAGE_PATH", "RECIPE", "batches", "demo_arrays", "lowerdeck"]

MODEL = DEMO / "fashion.onnx"
RECIPE = DEMO / "fashion.recipe.json"


@functools.cache
def demo_arrays(folder: str) -> tuple[np.ndarray, np.ndarray]:
    """N×1×28×28 from -1 to 1, and the labels."""
    files = sorted((DEMO / folder).glob("*/*.png"))
    pixels = np.stack([np.asarray(Image.open(file), np.float32)[None] for file in files])
    _, labels = np.unique([file.parent.name for file in files], return_inverse=True)
    return (pixels - 127.5) / 127.5, labels


def batches(folder: str, size: int = 33) -> list[list[np.ndarray]]:
    """Of the 100 calibration pictures, the last batch has one."""
    pictures, labels = demo_arrays(folder)
    return [[pictures[i : i + size], labels[i : i + size]] for i in range(0, len(labels), size)]
