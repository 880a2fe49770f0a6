"""Writes samples from memory as a folder of arrays, which then is read like any other."""

import json
import os
import shutil
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lowerdeck import _native
from lowerdeck._call import LOG, Progress, ProgressDisplay
from lowerdeck._held import Held
from lowerdeck._native import Error

PathLike: TypeAlias = str | os.PathLike[str]
Samples: TypeAlias = PathLike | Iterable[Any]
Arrays: TypeAlias = dict[str, NDArray[Any]]

_LABEL_KEYS = ("labels", "label")


def is_array(value: object) -> bool:
    return hasattr(value, "__array__")


def array_of(value: Any) -> NDArray[Any]:  # noqa: ANN401
    """It copies, since a loader may fill the same buffer again."""
    if hasattr(value, "detach"):  # PyTorch's, on any device.
        value = value.detach().cpu()
        if str(value.dtype) == "torch.bfloat16":
            value = value.float()
    return np.asarray(value).copy()


def _plain(label: object) -> object:
    if is_array(label):
        return array_of(label)[()]
    if isinstance(label, Mapping):
        return {key: _plain(value) for key, value in label.items()}
    return [_plain(each) for each in label] if isinstance(label, list | tuple) else label


def _rows_of(label: object, count: int) -> list[object] | None:
    """A batch's label for each of its samples, if it has as many."""
    if isinstance(label, dict):
        columns = [rows for value in label.values() if (rows := _rows_of(value, count)) is not None]
        if not columns or len(columns) < len(label):
            return None
        return [dict(zip(label, row, strict=True)) for row in zip(*columns, strict=True)]
    return list(label) if isinstance(label, list | np.ndarray) and len(label) == count else None


def _split(item: object, names: list[str]) -> tuple[Arrays, object]:
    """The arrays by input name, and the label or None."""
    if isinstance(item, Mapping):
        if missing := [name for name in names if name not in item]:
            raise Error(f"no array is named after input '{missing[0]}'; it has {list(item)}.")
        labels = [item[key] for key in _LABEL_KEYS if key in item and key not in names]
        return {name: array_of(item[name]) for name in names}, labels[0] if labels else None
    values = list(item) if isinstance(item, tuple | list) else [item]
    if len(values) in (1, 2) and isinstance(values[0], Mapping | tuple | list):
        nested = values[0]
        if isinstance(nested, Mapping) or any(map(is_array, nested)):
            arrays, label = _split(nested, names)
            return arrays, values[1] if len(values) == 2 else label
    if len(values) not in (len(names), len(names) + 1):
        raise Error(
            f"it has {len(values)} arrays, but the model has the inputs {names}. "
            "Give one for each, and at most a label after them."
        )
    arrays = {name: array_of(value) for name, value in zip(names, values, strict=False)}
    return arrays, values[-1] if len(values) > len(names) else None


class _Writer:
    def __init__(self, folder: Path, model: _native.Model) -> None:
        self.labels: list[object] = []  # One for each sample.
        self._folder = folder
        self._model = model
        self._names = model.input_names()

    def add(self, item: object) -> None:
        if isinstance(item, str | os.PathLike):
            shutil.copyfile(item, self._next_file(f"-{Path(item).name}"))
            self.labels.append(None)
            return
        arrays, label = _split(item, self._names)
        for name, array in arrays.items():
            if array.dtype.kind not in "biuf":
                raise Error(f"input '{name}' needs numbers, not {array.dtype}.")
        readings = {name: self._model.reading_of(name, each.shape) for name, each in arrays.items()}
        counts = {name: rows for name, (rows, _) in readings.items() if rows is not None}
        count = max(counts.values(), default=1)
        if set(counts.values()) - {count}:
            raise Error(f"its inputs have different numbers of samples: {counts}.")

        label = _plain(label)
        labels = _rows_of(label, count)
        if counts and label is not None and labels is None:
            raise Error(f"it has {count} samples, but not as many labels.")
        has_batch_axis = any(has_all_axes for _, has_all_axes in readings.values())
        if labels is None or not (counts or has_batch_axis or np.isscalar(labels[0])):
            labels = [label] * count

        if self._model.carries_state():  # The state starts anew in each file.
            self._write(arrays)
            self.labels += labels
            return
        for row in range(count):
            self._write({name: a[row] if name in counts else a for name, a in arrays.items()})
            self.labels.append(labels[row])

    def _next_file(self, ending: str) -> Path:
        return self._folder / f"{len(self.labels):07}{ending}"

    def _write(self, arrays: Arrays) -> None:
        if len(arrays) == 1 and not self._model.carries_state():
            np.save(self._next_file(".npy"), arrays[self._names[0]])
            return
        # np.savez would take an input called "file" for its own argument.
        with zipfile.ZipFile(self._next_file(".npz"), "w") as archive:
            for name, array in arrays.items():
                with archive.open(zipfile.ZipInfo(name + ".npy"), "w", force_zip64=True) as member:
                    np.save(member, array)


def write_samples(
    samples: Iterable[Any], held: Held, model: _native.Model, progress: Progress
) -> None:
    """Goes through the samples once, on the caller's thread."""
    key = held.path.name
    held.path.mkdir()
    writer = _Writer(held.path, model)
    display = ProgressDisplay(progress)
    is_one_item = isinstance(samples, Mapping) or (is_array(samples) and hasattr(samples, "shape"))
    try:
        for index, item in enumerate([samples] if is_one_item else samples):
            try:
                writer.add(item)
            except Error as error:
                raise Error(f"{key}, item {index}: {error}") from None
            display.show(f"Reading the {key}", len(writer.labels), 0)
    finally:
        display.clear()
    if not writer.labels:
        raise Error(f"{key}: there are no samples. An iterator can be read only once.")
    labelled = sum(label is not None for label in writer.labels)
    if labelled not in (0, len(writer.labels)):
        raise Error(f"{key}: only {labelled} of the {len(writer.labels)} samples have a label.")
    held.count = len(writer.labels)
    held.labels = writer.labels if labelled else None


def label_list(labels: Iterable[Any]) -> list[object]:
    return [_plain(label) for label in labels]


def held_classes(labels: Sequence[object] | None, model: _native.Model) -> Held | None:
    """The labels as a file, if they are a classifier's. Others are only for the user's metric."""
    classes = [n for n in labels or () if isinstance(n, int | np.integer)]
    count = (
        model.class_count() if json.loads(model.recipe()).get("task") in (None, "classify") else 0
    )
    if not labels or not count or len(classes) < len(labels):
        return None
    if not all(0 <= n < count for n in classes):
        LOG.warning(
            "note: the labels are no classes from 0 to %d, so only a metric gets them.", count - 1
        )
        return None
    held = Held("labels.npy")
    np.save(held.path, np.array(labels, dtype=np.int64))
    return held
