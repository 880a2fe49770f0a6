"""convert(), and all that can be done with its result."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Protocol, TypeVar

from numpy.typing import NDArray

from lowerdeck import _native, _programs
from lowerdeck._call import Call, Manner, Progress
from lowerdeck._graph import Graph, Step, graph_of, steps_of
from lowerdeck._held import Held, held_model
from lowerdeck._metric import Metric, Predictions, native_metric, predictions_of
from lowerdeck._native import Error
from lowerdeck._report import Report
from lowerdeck._samples import (
    PathLike,
    Samples,
    array_of,
    held_classes,
    is_array,
    label_list,
    write_samples,
)

T = TypeVar("T")

_PATH_KEYS = [name for name, _, is_path in _native.keywords() if is_path]
_SAMPLE_KEYS = ("calibration", "samples")
_MOST_THREADS = 1024


class _ModelProto(Protocol):
    def SerializeToString(self) -> bytes: ...  # noqa: N802


def options() -> dict[str, str]:
    """The help for each option that convert() takes."""
    return {name: text for name, text, _ in _native.keywords() if name != "model"}


def convert(
    source: PathLike | bytes | _ModelProto,
    /,
    *,
    threads: int | None = None,
    progress: Progress = True,
    **options: object,
) -> Conversion:
    """Converts a model, or replays a recipe. It writes nothing; see Conversion.save().

    The options have the names of a recipe's keys, and options() lists them. `calibration` and
    `samples` are each a path, or an iterable of arrays, tuples or dicts. `progress` is False for
    silence, or a function of the stage, the count so far and the total.
    """
    if threads is not None and not 1 <= threads <= _MOST_THREADS:
        raise Error(f"threads is {threads}, which is not from 1 to {_MOST_THREADS}.")
    manner = Manner(threads or 0, progress)
    given = {key: value for key, value in options.items() if value is not None}
    files = {key: given.pop(key) for key in _PATH_KEYS if key in given}
    if not _is_path(source) and "model" in files:
        raise TypeError("model= replaces the model of a recipe, but no recipe was given.")
    if not _is_path(source):
        files["model"] = source
    held, paths = _places_for(files)
    start = Path(source).absolute() if isinstance(source, str | os.PathLike) else paths["model"]
    text = json.dumps(given, default=_json_of, allow_nan=False)

    lowered = Call[_native.Model](manner).run(
        lambda call: _native.Model.lower(start, text, paths, call)
    )
    subject = _Subject(lowered, held, None).filled(files, progress)
    return Conversion._made_by(subject, manner, subject.model.finished)


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def _json_of(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if is_array(value):
        return array_of(value).tolist()
    raise TypeError(f"an option cannot be a {type(value).__name__}.")


def _places_for(files: Mapping[str, Any]) -> tuple[dict[str, Held], dict[str, Path]]:
    """Paths are made absolute, since the working directory may change."""
    held, paths = {}, {}
    for key, value in files.items():
        if _is_path(value):
            if not os.fspath(value):
                raise Error(f"{key} is an empty path.")
            paths[key] = Path(value).absolute()
        elif key == "model":
            held[key] = held_model(value)
        elif key == "class_names":
            held[key] = Held("class_names.txt")
            held[key].path.write_text("".join(f"{name}\n" for name in value), encoding="utf-8")
        elif key in _SAMPLE_KEYS:
            held[key] = Held(key)
    return held, paths | {key: each.path for key, each in held.items()}


def _finite(**limits: float | Mapping[str, float] | None) -> None:
    for name, limit in limits.items():
        figures = limit.values() if isinstance(limit, Mapping) else [limit or 0]
        if not all(map(math.isfinite, figures)):
            raise Error(f"{name} is {limit}, which is not a finite number.")


@dataclass(frozen=True)
class _Subject:
    """A native conversion, with the temporary files that its recipe names."""

    model: _native.Model
    held: dict[str, Held]
    labels: Sequence[Any] | None  # Of the samples that judge, if they came from memory.

    def filled(self, files: Mapping[str, Any], progress: Progress) -> _Subject:
        """Reads those of the samples and labels that are in memory."""
        for key in _SAMPLE_KEYS:
            if key in files and not _is_path(files[key]):
                write_samples(files[key], self.held[key], self.model, progress)
        recipe = json.loads(self.model.recipe())
        judging = "samples" if "samples" in recipe else "calibration"
        if "labels" in files and not _is_path(files["labels"]):
            labels: Sequence[Any] | None = label_list(files["labels"])
            if judging in self.held:
                self.held[judging].check_label_count(len(labels or ()))
        elif judging in files and "labels" not in files:
            labels = self.held[judging].labels if judging in self.held else None
            if labels is None:
                return replace(self, labels=None)
        else:
            return replace(self, labels=None) if "labels" in files else self
        held = {key: each for key, each in self.held.items() if key != "labels"}
        if classes := held_classes(labels, self.model):
            held["labels"] = classes
        model = self.model.judged_on({"labels": classes.path if classes else ""})
        return _Subject(model, held, labels)

    def judged_on(self, progress: Progress, **given: object) -> _Subject:
        files = {key: value for key, value in given.items() if value is not None}
        if not files:
            return self
        held, paths = _places_for(files)
        # The recipe's labels belong to its own samples.
        dropped = {"labels": ""} if "samples" in files else {}
        kept = {key: each for key, each in self.held.items() if key not in files | dropped}
        model = self.model.judged_on({**dropped, **paths})
        return _Subject(model, kept | held, self.labels).filled(files, progress)

    @property
    def calibration_labels(self) -> Sequence[Any] | None:
        if self.labels is not None and "samples" not in json.loads(self.model.recipe()):
            return self.labels
        return self.held["calibration"].labels if "calibration" in self.held else None


class Conversion:
    """A model as a recipe has converted it. It never changes; tune() gives a new one."""

    def __init__(
        self,
        subject: _Subject,
        manner: Manner,
        notes: Iterable[str],
        tuning: dict[str, Any] | None = None,
    ) -> None:
        self.notes = tuple(notes)
        """What the user should know. Each was logged too."""
        self.tuning = tuning
        """If tune() made it: all that `lowerdeck-cli tune --json` prints."""
        self._subject = subject
        self._model = subject.model
        self._manner = manner
        self._finish_tuning: Callable[[], Conversion] | None = None

    @classmethod
    def _made_by(
        cls,
        subject: _Subject,
        manner: Manner,
        work: Callable[[_native.Call], _native.Model],
        notes: tuple[str, ...] = (),
        tuning: dict[str, Any] | None = None,
    ) -> Conversion:
        call = Call[_native.Model](manner, notes)
        return cls(replace(subject, model=call.run(work)), manner, call.notes, tuning)

    def _run(self, work: Callable[[_native.Call], T]) -> T:
        return Call[T](self._manner, self.notes).run(work)

    def __repr__(self) -> str:
        recipe = self.recipe
        return (
            f"<lowerdeck.Conversion of {Path(recipe['model']).name}: "
            f"quantize={recipe['quantize']}, target={recipe['target']}, {len(self.steps)} steps>"
        )

    @property
    def recipe(self) -> dict[str, Any]:
        """A copy of the recipe, with absolute paths."""
        recipe: dict[str, Any] = json.loads(self._model.recipe())
        return recipe

    @cached_property
    def _steps_data(self) -> dict[str, Any]:
        data: dict[str, Any] = json.loads(self._model.steps(False, _native.Call(0)))
        return data

    @property
    def steps(self) -> list[Step]:
        return steps_of(self._steps_data)

    @property
    def blockers(self) -> list[str]:
        """Why the model cannot be written for its target. Empty if it can."""
        return list(self._steps_data["blockers"])

    def check_steps(self) -> list[Step]:
        """Runs the model before and after each step, and gives the steps with their verdicts."""
        return steps_of(json.loads(self._run(lambda call: self._model.steps(True, call))))

    def graph(self, step: int | None = None) -> Graph:
        """The result, or the graph after a step. Step 0 is the source."""
        return graph_of(json.loads(self._model.graph(step)))

    def values(
        self,
        name: str,
        *,
        samples: Samples | None = None,
        sample: int = 0,
        step: int | None = None,
        real: bool = False,
    ) -> NDArray[Any]:
        """A tensor's elements, or a node's first result, for one sample.

        They are as the graph at that step stores them. `real` turns codes into real numbers.
        """
        subject = self._subject.judged_on(self._manner.progress, samples=samples)
        return self._run(lambda call: subject.model.values(name, step, sample, real, call))

    def run(self, samples: Samples | None = None) -> Predictions:
        """Runs the float model and the converted one. It gives what a metric would be given."""
        subject = self._subject.judged_on(self._manner.progress, samples=samples)
        return predictions_of(self._run(subject.model.outputs), subject.labels)

    def compare(
        self,
        samples: Samples | None = None,
        *,
        labels: Samples | None = None,
        class_names: PathLike | Iterable[str] | None = None,
        metric: Metric | None = None,
        findings: bool = True,
        try_fixes: bool = False,
        report_samples: bool = False,
        min_sqnr: float | None = None,
        max_accuracy_drop: float | None = None,
        max_size: int | None = None,
        min_metric: Mapping[str, float] | None = None,
        max_metric: Mapping[str, float] | None = None,
    ) -> Report:
        """Measures the converted model against the source. A missed gate raises nothing."""
        _finite(min_sqnr=min_sqnr, max_accuracy_drop=max_accuracy_drop)
        _finite(min_metric=min_metric, max_metric=max_metric)
        if try_fixes and not findings:
            raise Error("try_fixes needs findings.")
        subject = self._subject.judged_on(
            self._manner.progress, samples=samples, labels=labels, class_names=class_names
        )
        call = Call[tuple[str, str]](self._manner, self.notes)
        text, page = call.run(
            lambda native: subject.model.compare(
                native,
                native_metric(metric, subject.labels, call),
                findings,
                try_fixes,
                report_samples,
                min_sqnr,
                max_accuracy_drop,
                max_size,
                dict(min_metric or {}),
                dict(max_metric or {}),
            )
        )
        parts = json.loads(text)
        parts["data"]["notes"] = call.notes
        return Report(parts, page, subject.model)

    def tune(
        self,
        *,
        metric: Metric | None = None,
        samples: Samples | None = None,
        labels: Samples | None = None,
        mixed: bool = False,
        max_size: int | None = None,
        max_arena: int | None = None,
        min_sqnr: float | None = None,
        min_metric: Mapping[str, float] | None = None,
        point: int | None = None,
    ) -> Conversion:
        """Searches fixes on the calibration data, and converts by the best recipe.

        A `metric` decides which fixes are kept. The `samples` only judge the outcome.
        """
        _finite(min_sqnr=min_sqnr, min_metric=min_metric)
        if point is not None and (point < 1 or not mixed):
            raise Error("point counts from 1, and needs mixed=True.")
        subject = self._subject.judged_on(self._manner.progress, samples=samples, labels=labels)
        call = Call[tuple[_native.Recipe, str]](self._manner, self.notes)

        def finish() -> Conversion:
            recipe, text = call.outcome.result()
            return self._made_by(
                subject,
                self._manner,
                lambda native: subject.model.replayed(recipe, native),
                tuple(call.notes),
                json.loads(text) | {"notes": call.notes},
            )

        try:
            call.run(
                lambda native: subject.model.tune(
                    native,
                    native_metric(metric, subject.calibration_labels, call),
                    native_metric(metric, subject.labels, call),
                    mixed,
                    max_size,
                    max_arena,
                    min_sqnr,
                    dict(min_metric or {}),
                    point,
                )
            )
            return finish()
        except BaseException:
            has_result = call.outcome.done() and call.outcome.exception() is None
            self._finish_tuning = finish if has_result else None
            raise

    def best_so_far(self) -> Conversion:
        """What tune() had found when Ctrl-C or an exception last ended it."""
        if self._finish_tuning is None:
            raise Error("no tuning of this conversion was stopped after it had a result.")
        return self._finish_tuning()

    def save(
        self, path: PathLike, *, min_sqnr: float | None = None, overwrite: bool = False
    ) -> str:
        """Writes a .tflite, an .mnn or an .onnx, and gives what the command line would print."""
        return self._save(path, False, min_sqnr, overwrite)

    def save_bundle(
        self, folder: PathLike, *, min_sqnr: float | None = None, overwrite: bool = False
    ) -> str:
        """Writes C files for TFLite Micro into the folder."""
        return self._save(folder, True, min_sqnr, overwrite)

    def _save(
        self, path: PathLike, is_bundle: bool, min_sqnr: float | None, overwrite: bool
    ) -> str:
        _finite(min_sqnr=min_sqnr)
        return self._run(
            lambda call: self._model.save(Path(path), is_bundle, min_sqnr, overwrite, call)
        )

    def save_recipe(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Writes the recipe. What was given in memory goes into NAME.files beside it."""
        recipe = Path(path)
        folder = recipe.absolute().parent / f"{recipe.stem}.files"
        held = self._subject.held
        copies = {key: folder / each.lasting_name() for key, each in held.items()}

        def add_files() -> None:
            for key, copy in copies.items():
                held[key].copy_to(copy)

        self._model.save_recipe(recipe, copies, overwrite, add_files)

    def show(
        self,
        *,
        workspace: Literal["steps", "quantization", "compare"] = "steps",
        step: int = 0,
        screenshot: PathLike | None = None,
    ) -> Conversion:
        """Opens the window and waits until it is closed, or only saves a picture of it.

        It gives the conversion as it was last saved in the window, or else this one.
        """
        held = Held(Path(self.recipe["model"]).stem + ".json")
        self._model.save_recipe(held.path, {}, False, lambda: None)
        shown = held.path.read_bytes()
        command: list[str | Path] = [held.path]
        command += [f"--workspace={workspace}", f"--step={step}"]
        if self._manner.threads:
            command.append(f"--threads={self._manner.threads}")
        if screenshot is not None:
            command.append(f"--screenshot={os.fspath(screenshot)}")
        _programs.run_window(command, is_batch=screenshot is not None)
        if held.path.read_bytes() == shown:
            return self

        manner = self._manner
        changed = convert(held.path, threads=manner.threads or None, progress=manner.progress)
        before, after = self.recipe, changed.recipe
        same = {key for key in _PATH_KEYS if before.get(key) == after.get(key)}
        kept = {key: each for key, each in self._subject.held.items() if key in same}
        labels = self._subject.labels if same >= {*_SAMPLE_KEYS, "labels"} else None
        return Conversion(_Subject(changed._model, kept, labels), manner, changed.notes)
