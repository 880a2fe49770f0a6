"""Where the project, its programs and the shared corpus are."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[4]
BIN = Path(os.environ.get("LOWERDECK_BIN", ROOT / "build/bin")).resolve()
DEMO = ROOT / "resources/demo"
SHARED = ROOT.parent / "shared"
CORPUS = SHARED / "corpus"
CASES = SHARED / "cases"
HARD_CASES = SHARED / "hard-cases"
MNN_CORPUS = SHARED / "mnn-corpus"
MORE_MODELS = SHARED / "more-models"


def require(path: Path) -> Path:
    """Skips the test if the path is missing from ../shared, which not every checkout has."""
    if not path.exists():
        if path.is_relative_to(SHARED) and os.environ.get("CI") != "true":
            pytest.skip(f"needs ../shared/{path.relative_to(SHARED)}")
        pytest.fail(f"{path} is missing")
    return path
