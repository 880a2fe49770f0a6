"""A recipe names files, so what is given in memory is held in temporary ones."""

import hashlib
import os
import shutil
import tempfile
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lowerdeck._native import Error


class Held:
    """A temporary file or folder, which lasts as long as this object."""

    def __init__(self, name: str) -> None:
        folder = Path(tempfile.mkdtemp(prefix="lowerdeck-"))
        weakref.finalize(self, _remove, folder, os.getpid())
        self.path = folder / name
        # Of samples.
        self.count = 0
        self.labels: Sequence[Any] | None = None

    def check_label_count(self, count: int) -> None:
        if count != self.count:
            raise Error(f"there are {count} labels for {self.count} samples.")

    def lasting_name(self) -> Path:
        """It follows from the contents, so a copy never has to replace anything."""
        return Path(f"{self.path.stem}-{_digest_of(self.path)}") / self.path.name

    def copy_to(self, target: Path) -> None:
        if target.parent.exists():
            if target.exists() and _digest_of(target) == _digest_of(self.path):
                return
            raise Error(
                f"{target.parent}: that was changed after it was saved, and would be lost. "
                "Move it away, or choose another name."
            )
        target.parent.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent.parent, prefix=".") as staging:
            staged = Path(staging, "copy")
            staged.mkdir()
            copy = shutil.copytree if self.path.is_dir() else shutil.copyfile
            copy(self.path, staged / target.name)
            staged.rename(target.parent)


def _remove(folder: Path, owner: int) -> None:
    # A data loader's forked worker has a copy of every object.
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)


def _digest_of(path: Path) -> str:
    digest = hashlib.sha256()
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        digest.update(bytes(file.relative_to(path)))
        if file.is_file():
            with file.open("rb") as stream:
                while piece := stream.read(1 << 20):
                    digest.update(piece)
    return digest.hexdigest()[:12]


def held_model(model: object) -> Held:
    if hasattr(model, "SerializeToString"):
        data, suffix = model.SerializeToString(), ".onnx"
    elif isinstance(model, bytes | bytearray | memoryview):
        data = bytes(model)
        # A FlatBuffer starts with a small offset of four bytes, where ONNX has a field's tag.
        suffix = ".tflite" if data[4:8] == b"TFL3" else ".mnn" if data[2:4] == b"\0\0" else ".onnx"
    else:
        raise TypeError(
            f"a model is a path, bytes or an onnx.ModelProto, not {type(model).__name__}."
        )
    held = Held("model" + suffix)
    held.path.write_bytes(data)
    return held
