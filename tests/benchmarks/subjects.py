"""The models that the benchmarks run, at fixed shapes, and samples for them."""

import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import onnx
from made_models import resnet50
from PIL import Image

CORPUS = Path(__file__).resolve().parents[3] / "shared/corpus"
PHOTOS = CORPUS / "samples/photos"

# The input's shape, and the mean and std of its pixels.
_INPUTS = {
    "mnist_cntk": ((1, 1, 28, 28), 0, 255),
    "flowers_mobilenetv2": ((1, 3, 128, 128), 127.5, 127.5),
    "ppocr_cls_mobilenetv3": ((1, 3, 48, 192), 127.5, 127.5),
    "ppocrv3_det": ((1, 3, 320, 320), 127.5, 127.5),
    "selfie_segmentation": ((1, 144, 256, 3), 0, 255),
    "ultraface_rfb320": ((1, 3, 240, 320), 127, 128),
    "superres_espcn": ((1, 1, 224, 224), 0, 255),
    "yolox_nano": ((1, 3, 416, 416), 0, 1),
    "style_transfer": ((1, 3, 960, 540), 0, 1),
    "resnet50": ((1, 3, 224, 224), 114, 58),
}
NAMES = list(_INPUTS)
TRANSFORMERS = ["minilm", "dinov2", "whisper_encoder"]


@dataclass(frozen=True)
class Transformer:
    """One of the folders that tests/pretrained/transformer_files.py writes."""

    source: Path
    folder: Path  # For what is made of it.

    @property
    def name(self) -> str:
        return self.source.name

    def first_sample(self) -> dict[str, np.ndarray]:
        return {name: array[0] for name, array in np.load(self.source / "calibration.npz").items()}

    def conversion(self) -> list:
        """The source and the options for timing it, which leave the default repairs on."""
        sample = self.first_sample()
        samples = self.folder / f"{self.name}.npz"
        np.savez(samples, **{name: array[None] for name, array in sample.items()})
        shapes = [
            f"--input-shape={name}={','.join(map(str, array.shape))}"
            for name, array in sample.items()
        ]
        return [self.source / "model.onnx", *shapes, "--calibration", samples]


@dataclass(frozen=True)
class Subject:
    name: str
    path: Path

    @property
    def folder(self) -> Path:
        return self.path.parent

    def first_sample(self) -> dict[str, np.ndarray]:
        return {"input": np.load(self.samples(2))[0]}

    def conversion(self) -> list:
        """The source and the options for timing it."""
        return [self.path, "--calibration", self.samples(2), "--repair", "none"]

    def samples(self, count: int) -> Path:
        """An .npy of seeded crops of the corpus's photos."""
        path = self.path.with_name(f"{self.name}_{count}.npy")
        if not path.exists():
            random = np.random.default_rng(0)
            photos = sorted(PHOTOS.glob("*.jpg"))
            np.save(path, [self._crop(photos[i % len(photos)], random) for i in range(count)])
        return path

    @cached_property
    def activation_bytes(self) -> int:
        """Of all float tensors that one sample goes through."""
        graph = onnx.shape_inference.infer_shapes(onnx.load(self.path), data_prop=True).graph
        shapes = [value.type.tensor_type.shape.dim for value in graph.value_info]
        return sum(4 * int(np.prod([dim.dim_value or 1 for dim in shape])) for shape in shapes)

    def _crop(self, photo: Path, random: np.random.Generator) -> np.ndarray:
        shape, mean, std = _INPUTS[self.name]
        channels_first = shape[1] <= 3
        height, width, channels = (*shape[2:], shape[1]) if channels_first else shape[1:]
        with Image.open(photo) as file:
            picture = file.convert("L" if channels == 1 else "RGB")
        left, top = random.uniform(0, 0.3, 2) * picture.size
        box = (left, top, left + 0.7 * picture.width, top + 0.7 * picture.height)
        pixels = np.asarray(picture.resize((width, height), box=box), np.float32)
        pixels = (pixels.reshape(1, height, width, channels) - mean) / np.float32(std)
        return np.moveaxis(pixels, -1, 1) if channels_first else pixels


def subjects(names: list[str], folder: Path) -> list[Subject]:
    """Writes the named models, or all of them, into the folder."""
    if not CORPUS.exists():
        sys.exit(f"The benchmarks need the corpus in {CORPUS}.")
    return [_write(name, folder) for name in names or NAMES]


def transformers(source: Path | None, folder: Path) -> list[Transformer]:
    return [Transformer(source / name, folder) for name in TRANSFORMERS] if source else []


def _write(name: str, folder: Path) -> Subject:
    model = resnet50() if name == "resnet50" else onnx.load(CORPUS / "onnx" / name / "model.onnx")
    weights = {tensor.name for tensor in model.graph.initializer}
    (port,) = [port for port in model.graph.input if port.name not in weights]
    for dim, size in zip(port.type.tensor_type.shape.dim, _INPUTS[name][0], strict=True):
        dim.dim_value = size
    onnx.save(model, folder / f"{name}.onnx")
    return Subject(name, folder / f"{name}.onnx")
