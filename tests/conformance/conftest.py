from pathlib import Path

import onnx
import pytest

pytest.register_assert_rewrite("cli", "closeness", "exports", "judging")

from conversions import Conversions  # noqa: E402


@pytest.fixture(scope="session")
def conversions(tmp_path_factory) -> Conversions:
    return Conversions(tmp_path_factory.mktemp("conversions"))


@pytest.fixture
def write_onnx(tmp_path):
    """Saves a model that is given in ONNX's text syntax."""

    def write(text: str) -> Path:
        path = tmp_path / "source.onnx"
        onnx.save(onnx.parser.parse_model(text), path)
        return path

    return write
