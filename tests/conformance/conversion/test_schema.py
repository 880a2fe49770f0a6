"""Our subset of the TFLite schema has the wire format of LiteRT's.

Both are compared as the Python that flatc generates, since LiteRT ships no .fbs.
"""

import importlib.util
import inspect
import subprocess
from types import ModuleType
from unittest.mock import Mock

import pytest
from ai_edge_litert import schema_py_generated as litert

from locations import ROOT, require

SCHEMA = ROOT / "core/tflite/file/schema.fbs"


@pytest.fixture(scope="module")
def ours(tmp_path_factory) -> ModuleType:
    folder = tmp_path_factory.mktemp("schema")
    flatc = require(ROOT / ".deps/bin/flatc")
    subprocess.run([flatc, "--python", "--gen-onefile", "-o", folder, require(SCHEMA)], check=True)
    (path,) = folder.rglob("schema_generated.py")
    spec = importlib.util.spec_from_file_location("our_schema", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def classes(schema: ModuleType) -> dict[str, type]:
    return {name: value for name, value in vars(schema).items() if inspect.isclass(value)}


def tables(schema: ModuleType) -> dict[str, type]:
    return {name: value for name, value in classes(schema).items() if hasattr(value, "GetRootAs")}


def enum_values(schema: ModuleType) -> dict[str, int]:
    """flatc writes a union's tags as an enum too."""
    return {
        f"{name}.{member}": value
        for name, enum in classes(schema).items()
        for member, value in vars(enum).items()
        if isinstance(value, int) and not member.startswith("_")
    }


def fields(schema: ModuleType) -> dict[str, dict]:
    """Finds out how each field is written, with a builder that only records, and how it is read."""
    found = {}
    known_tables = tables(schema)
    for name, table in known_tables.items():
        for field, reader in vars(table).items():
            if not (write := getattr(schema, f"{name}Add{field}", None)):
                continue
            builder = Mock()
            write(builder, 0)
            ((method, (slot, _, default), _),) = builder.method_calls
            # The names a reader uses give away a vector's element type, or the table it refers to.
            used = reader.__code__.co_names
            found[f"{name}.{field}"] = {
                "slot": slot,
                "default": default,
                "written as": method,
                "read as": {
                    word
                    for word in used
                    if word.endswith("Flags") or word in ("Vector", "String", "Union")
                },
                "refers to": {word for word in used if word in known_tables},
            }
    return found


def test_tables_exist_in_litert(ours):
    assert "Model" in tables(ours)
    assert tables(ours).keys() - tables(litert).keys() == set()


def test_fields_have_literts_slots_types_and_defaults(ours):
    actual, expected = fields(ours), fields(litert)

    assert "Tensor.Quantization" in actual
    assert actual == {name: expected.get(name) for name in actual}


def test_enum_values_and_union_tags_are_literts(ours):
    actual, expected = enum_values(ours), enum_values(litert)

    assert actual.keys() >= {"BuiltinOperator.CONV_2D", "BuiltinOptions.FullyConnectedOptions"}
    assert actual == {name: expected.get(name) for name in actual}


def test_file_identifier_is_literts(ours):
    header = bytes(4) + b"TFL3"

    assert litert.Model.ModelBufferHasIdentifier(header, 0)
    assert ours.Model.ModelBufferHasIdentifier(header, 0)
