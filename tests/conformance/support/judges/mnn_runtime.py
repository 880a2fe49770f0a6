"""MNN as a judge. Each job has a process of its own, since some files crash it."""

import functools
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from runtimes import Named


@functools.cache
def _without_network() -> list[str]:
    """These jobs use no network. Where the system lets us, they also have none."""
    words = ["unshare", "--map-root-user", "--net"]
    return words if subprocess.run([*words, "true"], capture_output=True).returncode == 0 else []


def _do(job: list, inputs: Named | None = None) -> list[np.ndarray]:
    with tempfile.TemporaryDirectory() as folder:
        np.savez(Path(folder, "in.npz"), **(inputs or {}))
        script = Path(__file__).with_name("mnn_job.py")
        command = [*_without_network(), sys.executable, script, json.dumps(job, default=str)]
        done = subprocess.run(command, cwd=folder, capture_output=True, errors="replace")
        assert done.returncode == 0, f"MNN: {done.returncode}\n{done.stdout}{done.stderr}"[-2000:]
        with np.load(Path(folder, "out.npz")) as results:
            return list(results.values())


def run_mnn(model: Path, inputs: Named, outputs) -> Named:
    """Like the runtimes of runtimes.py. Any tensor may be named as an output."""
    return dict(zip(outputs, _do(["run", model, list(outputs)], inputs), strict=True))


def race_mnn(models: list[Path], inputs: Named, outputs, seconds: float) -> list[float]:
    return list(map(float, _do(["race", models, list(outputs), seconds], inputs)))


def _make(target: Path, tool: str, *words) -> Path:
    """The tools report success whatever happens."""
    target.unlink(missing_ok=True)
    _do(["tool", tool, words])
    assert target.exists()
    return target


def convert_with_mnn(source: Path, target: Path, *options: str) -> Path:
    kind = source.suffix[1:].upper()
    words = ["-f", kind, "--modelFile", source, "--MNNModel", target, *options]
    return _make(target, "mnnconvert", *words)


def quantize_with_mnn(source: Path, target: Path, settings: dict) -> Path:
    config = target.with_suffix(".json")
    config.write_text(json.dumps(settings, default=str))
    return _make(target, "mnnquant", source, target, config)


def dump_mnn(model: Path) -> dict:
    """The file as MNN's own schema reads it."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.json")
        _make(path, "mnnconvert", "-f", "MNN", "--modelFile", model, "--JsonFile", path)
        return json.loads(path.read_text())
