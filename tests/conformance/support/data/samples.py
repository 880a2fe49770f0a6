"""Loads samples with Pillow and NumPy, independently of Lowerdeck's own readers."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from locations import require


@dataclass(frozen=True)
class Pictures:
    """A folder of pictures. Class folders, in alphabetical order, give the labels."""

    calibration: Path
    test: Path
    mean: float
    std: float
    bgr: bool = False

    def calibration_options(self) -> list:
        options = ["--calibration", require(self.calibration), "--mean", self.mean]
        return [*options, "--std", self.std, *(["--bgr"] if self.bgr else [])]

    def test_options(self) -> list:
        return ["--samples", require(self.test)]

    def inputs(self, shape: tuple[int, ...]) -> np.ndarray:
        """Returns [count, *shape] for a shape of [1, C, H, W]."""
        return np.stack([self._load(path, shape) for path in self._files()])

    def labels(self) -> np.ndarray:
        return np.unique([path.parent.name for path in self._files()], return_inverse=True)[1]

    def _files(self) -> list[Path]:
        return sorted(p for p in require(self.test).rglob("*") if p.suffix in (".png", ".jpg"))

    def _load(self, path: Path, shape: tuple[int, ...]) -> np.ndarray:
        _, channels, height, width = shape
        with Image.open(path) as file:
            picture = file.convert("L" if channels == 1 else "RGB")
        picture = picture.resize((width, height), Image.Resampling.BILINEAR)
        pixels = np.asarray(picture, np.float32).reshape(1, height, width, channels)
        if self.bgr:
            pixels = pixels[..., ::-1]
        return channels_first((pixels - np.float32(self.mean)) / np.float32(self.std))


@dataclass(frozen=True)
class Arrays:
    """.npy files that hold ready inputs along their batch axis."""

    calibration: Path
    test: Path
    test_labels: Path

    def calibration_options(self) -> list:
        return ["--calibration", require(self.calibration)]

    def test_options(self) -> list:
        return ["--samples", require(self.test), "--labels", require(self.test_labels)]

    def inputs(self, shape: tuple[int, ...]) -> np.ndarray:
        return np.load(require(self.test)).reshape(-1, *shape)

    def labels(self) -> np.ndarray:
        return np.load(require(self.test_labels))


def channels_first(images: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(np.moveaxis(images, -1, -3))


def channels_last(images: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(np.moveaxis(images, -3, -1))
