"""Our subset of MNN's schema has its wire format: MNN reads back every field that flatc writes."""

import itertools
import json
import re
import subprocess

from locations import ROOT, require
from mnn_runtime import dump_mnn

SCHEMA = ROOT / "core/mnn/file/mnn.fbs"
TEXT = SCHEMA.read_text()
TABLES = {
    name: re.findall(r"(\w+): ([][\w]+)(?: = [^;]+)?;", body)
    for name, body in re.findall(r"table (\w+) \{(.*?)\}", TEXT, re.S)
}
MEMBERS = {
    name: re.findall(r"[A-Za-z]\w*", body)
    for name, body in re.findall(r"(?:enum|union) (\w+)[^{]*\{(.*?)\}", TEXT, re.S)
}
# MNN has these as plain numbers or under other names, so the tests that run files judge them.
UNNAMED = {"method", "scaleStorage", "preferForwardType", "usage"}


def filled(kind: str, numbers, turn: int):
    """A value whose numbers all differ. Each turn picks other members of the enums."""
    if kind.startswith("["):
        return [filled(kind[1:-1], numbers, turn)]
    if kind in TABLES:
        fields = [each for each in TABLES[kind] if each[0] not in {"main", *UNNAMED}]
        return {name: filled(each, numbers, turn) for name, each in fields}
    if kind in MEMBERS:
        return MEMBERS[kind][turn % len(MEMBERS[kind])]
    if kind == "bool":
        return (next(numbers) + turn) % 2 == 0
    number = next(numbers) % 100 + 10
    return str(number) if kind == "string" else number


def test_mnn_reads_what_our_schema_writes(tmp_path):
    numbers = itertools.count()
    net = filled("Net", numbers, 0)
    for turn in range(len(MEMBERS["OpType"])):
        net["oplists"].append(filled("Op", numbers, turn))
    for turn, table in itertools.product(range(len(MEMBERS["Unary"])), MEMBERS["OpParameter"]):
        net["oplists"].append({"main_type": table, "main": filled(table, numbers, turn)})
    (tmp_path / "net.json").write_text(json.dumps(net))
    flatc = require(ROOT / ".deps/bin/flatc")
    words = [flatc, "--binary", "--force-defaults", SCHEMA, "net.json"]
    subprocess.run(words, cwd=tmp_path, check=True)

    dumped = dump_mnn((tmp_path / "net.bin").rename(tmp_path / "net.mnn"))

    assert len(TABLES) > 40
    assert dumped == net
