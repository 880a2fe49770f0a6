"""Exports ResNet-50 and ViT-base from PyTorch, converts them and compares LiteRT with ONNX Runtime.

It downloads 450 MB of weights, so it is not part of CI. docs/measurements.md has the command.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
import timm
import torch
import transformers
from ai_edge_litert.interpreter import Interpreter
from PIL import Image

sys.path.extend(map(str, Path(__file__).resolve().parents[1].glob("conformance/support/*")))

from onnx_runtime import onnxruntime

SIZE = 224
TOLERANCE = 1e-3  # Of the largest logit.
PICTURE_COUNT = 4


class Logits(torch.nn.Module):
    """A Transformers classifier that returns a plain tensor."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.classifier = transformers.AutoModelForImageClassification.from_pretrained(name)

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        return self.classifier(pixel_values=image).logits


LOADERS: dict[str, Callable[[str], torch.nn.Module]] = {
    "timm/resnet50.a1_in1k": lambda name: timm.create_model(f"hf_hub:{name}", pretrained=True),
    "google/vit-base-patch16-224": Logits,
}


def load_pictures(folder: Path) -> list[np.ndarray]:
    """Returns 1xHxWx3 arrays in [-1, 1]."""
    paths = sorted(path for path in folder.rglob("*") if path.suffix in (".jpg", ".png"))
    if not paths:
        sys.exit(f"{folder} has no .jpg or .png pictures.")
    pictures = (
        Image.open(path).convert("RGB").resize((SIZE, SIZE)) for path in paths[:PICTURE_COUNT]
    )
    return [np.asarray(picture, np.float32)[None] / 127.5 - 1 for picture in pictures]


def export(name: str, path: Path) -> None:
    torch.onnx.export(
        LOADERS[name](name).eval(),
        (torch.zeros(1, 3, SIZE, SIZE),),
        path,
        input_names=["image"],
        output_names=["logits"],
        verbose=False,
    )


def largest_error(source: Path, converted: Path, pictures: list[np.ndarray]) -> float:
    session = onnxruntime.InferenceSession(source)
    runner = Interpreter(str(converted)).get_signature_runner("serving_default")
    errors = []
    for picture in pictures:
        (expected,) = session.run(None, {"image": picture.transpose(0, 3, 1, 2)})
        actual = runner(image=picture)["logits"]
        errors.append(np.abs(actual - expected).max() / np.abs(expected).max())
    return float(np.max(errors))


def count_verdicts(cli: Path, source: Path) -> Counter[str]:
    result = subprocess.run([cli, "steps", source, "--check", "--json"], stdout=subprocess.PIPE)
    passes = json.loads(result.stdout)["passes"]
    return Counter(step["check"] for each in passes for step in each["steps"])


def check(name: str, cli: Path, pictures: list[np.ndarray]) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        source, converted = Path(folder, "model.onnx"), Path(folder, "model.tflite")
        export(name, source)
        start = time.monotonic()
        subprocess.run([cli, "convert", source, "-o", converted], check=True)
        seconds = time.monotonic() - start
        error = largest_error(source, converted, pictures)
        verdicts = count_verdicts(cli, source)
    print(
        f"{name}: converted in {seconds:.1f} s, error {error:.1e}, steps {dict(verdicts)}",
        flush=True,
    )
    return error <= TOLERANCE and verdicts["failed"] == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path, help="a folder of photos")
    parser.add_argument("--cli", type=Path, default=Path("build/bin/lowerdeck-cli"))
    arguments = parser.parse_args()
    pictures = load_pictures(arguments.pictures)
    results = [check(name, arguments.cli, pictures) for name in LOADERS]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
