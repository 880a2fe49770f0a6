"""The user's own measure of a model."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, SupportsFloat, TypeAlias

import numpy as np

from lowerdeck._native import Error

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from lowerdeck import _native
    from lowerdeck._call import Call


@dataclass(frozen=True, eq=False)
class Predictions:
    """What a model gave for some samples, as real numbers in the source model's axis order.

    Each output is one array whose first axis counts the samples, in place of a batch axis of 1.
    Where the samples differ in shape, it is an array of arrays.
    """

    outputs: dict[str, NDArray[Any]]
    float_outputs: dict[str, NDArray[Any]]
    indices: NDArray[np.int64]
    """Where each sample stands among all that were given."""
    names: list[str]
    _labels: NDArray[Any] | None = field(repr=False)

    @property
    def output(self) -> NDArray[Any]:
        """The first output."""
        return next(iter(self.outputs.values()))

    @property
    def float_output(self) -> NDArray[Any]:
        """The float model's first output."""
        return next(iter(self.float_outputs.values()))

    @property
    def has_labels(self) -> bool:
        return self._labels is not None

    @property
    def labels(self) -> NDArray[Any]:
        """One for each sample. It raises Error if the samples have none."""
        if self._labels is None:
            raise Error(
                "these samples have no labels. Give (input, label) pairs or class folders; "
                "tune() needs them in the calibration data. Or measure against float_output."
            )
        return self._labels


Metric: TypeAlias = Callable[[Predictions], SupportsFloat]
"""Higher is better."""


def _stacked(values: Sequence[Any]) -> NDArray[Any]:
    kinds = np.ndarray | np.generic | int | float | str
    if all(isinstance(each, kinds) for each in values) and len(set(map(np.shape, values))) == 1:
        return np.stack(values)
    ragged = np.empty(len(values), dtype=object)
    for index, value in enumerate(values):
        ragged[index] = value
    return ragged


def _joined(samples: Sequence[dict[str, NDArray[Any]]]) -> dict[str, NDArray[Any]]:
    joined = {}
    for name in samples[0]:
        arrays = [sample[name] for sample in samples]
        has_batch_axis = all(array.shape[:1] == (1,) for array in arrays)
        joined[name] = _stacked([array[0] for array in arrays] if has_batch_axis else arrays)
    return joined


def predictions_of(samples: list[_native._Sample], labels: Sequence[Any] | None) -> Predictions:
    """`labels` are those of the whole set. Without them the samples' classes serve."""
    indices, names, classes, in_float, converted = zip(*samples, strict=True)
    if labels is not None and max(indices) >= len(labels):
        raise Error(f"there are more samples than the {len(labels)} labels.")
    own = classes if labels is None else [labels[index] for index in indices]
    return Predictions(
        _joined(converted),
        _joined(in_float),
        np.array(indices, dtype=np.int64),
        list(names),
        None if any(label is None for label in own) else _stacked(own),
    )


def native_metric(
    metric: Metric | None, labels: Sequence[Any] | None, call: Call[Any]
) -> _native._Metric | None:
    if metric is None:
        return None
    name = getattr(metric, "__name__", type(metric).__name__)
    title = name if name.isidentifier() else "Custom metric"
    float_figures: dict[tuple[int, ...], float] = {}

    def figure_of(predictions: Predictions) -> float:
        figure = metric(predictions)
        is_number = isinstance(figure, SupportsFloat) and not getattr(figure, "shape", ())
        if not is_number or not math.isfinite(figure):
            raise Error(f"the metric must give a finite number, but {name} gave {figure!r}.")
        return float(figure)

    def measure(samples: list[_native._Sample]) -> tuple[str, float, float]:
        key = tuple(index for index, *_ in samples)
        if key not in float_figures:
            in_float = predictions_of([(*each[:4], each[3]) for each in samples], labels)
            float_figures[key] = figure_of(in_float)
        return title, float_figures[key], figure_of(predictions_of(samples, labels))

    return lambda samples: call.ask(lambda: measure(samples))
