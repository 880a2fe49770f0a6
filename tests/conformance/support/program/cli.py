"""Calls lowerdeck-cli."""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from board_limits import broken_limits
from locations import BIN, require

TIMEOUT_SECONDS = 900


def call(*arguments, cwd: Path | None = None) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [require(BIN / "lowerdeck-cli"), *map(str, arguments)],
        cwd=cwd,
        capture_output=True,
        text=True,
        timeout=TIMEOUT_SECONDS,
    )


def succeed(*arguments, cwd: Path | None = None) -> str:
    """Returns the standard output of a call that must end with status 0.

    Whatever a test exports for TFLite Micro must also be right on boards.
    """
    result = call(*arguments, cwd=cwd)
    assert result.returncode == 0, f"lowerdeck-cli {' '.join(result.args[1:])}\n{result.stderr}"
    words = result.args
    if words[1] == "convert" and "micro" in words and "-o" in words:
        path = Path(cwd or "", words[words.index("-o") + 1])
        assert path.suffix != ".tflite" or broken_limits(path) == []
    return result.stdout


def refusal(*arguments, cwd: Path | None = None, status: int = 1) -> str:
    """Returns the standard error of a call that must fail."""
    result = call(*arguments, cwd=cwd)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stderr


def report(*arguments) -> dict:
    """Returns the --json output, which must be strict JSON: no NaN and no Infinity."""

    def refuse(constant):
        raise ValueError(f"{constant} is not JSON")

    return json.loads(succeed(*arguments, "--json"), parse_constant=refuse)


def run_model(model: Path, inputs: dict[str, np.ndarray], *options) -> dict[str, np.ndarray]:
    """Runs a model on Lowerdeck's own engine."""
    with tempfile.TemporaryDirectory() as folder:
        given, taken = Path(folder, "in.npz"), Path(folder, "out.npz")
        np.savez(given, **inputs)
        succeed("run", model, "--inputs", given, "-o", taken, *options)
        with np.load(taken) as outputs:
            return dict(outputs)
