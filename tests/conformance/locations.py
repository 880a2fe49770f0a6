"""Where the project, its programs and the shared corpus are."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("LOWERDECK_BIN", ROOT / "build/bin")).resolve()
DEMO = ROOT / "resources/demo"
CORPUS = ROOT.parent / "shared/corpus"


def require(path: Path) -> Path:
    """Skips the test if the path is missing from the corpus, which not every checkout has."""
    if not path.exists():
        if path.is_relative_to(CORPUS) and os.environ.get("CI") != "true":
            pytest.skip(f"needs ../shared/corpus/{path.relative_to(CORPUS)}")
        pytest.fail(f"{path} is missing")
    return path
