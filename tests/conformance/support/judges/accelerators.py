"""Asks XNNPACK and Arm's compiler which operators of a .tflite they leave to the processor."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from ai_edge_litert.interpreter import Interpreter

from tflite_file import read_tflite

VELA = Path(sys.executable).with_name("vela")
CONFIGURATIONS = {
    "ethos-u55": "ethos-u55-128",
    "ethos-u65": "ethos-u65-256",
    "ethos-u85": "ethos-u85-256",
}


@dataclass(frozen=True)
class Split:
    left: list[int]  # Positions in the file's list of operators.
    pieces: int  # That the accelerator runs.


def split_by_xnnpack(path: Path) -> Split:
    interpreter = Interpreter(str(path))
    interpreter.allocate_tensors()
    nodes = interpreter._get_ops_details()
    pieces = [node for node in nodes if node["op_name"] == "DELEGATE"]
    operators = read_tflite(path).operators
    producers = {each.index: at for at, op in enumerate(operators) for each in op.outputs}
    # A piece lists only the tensors at its border. What it took lies between them.
    taken = set()
    for piece in pieces:
        border, open_tensors = set(piece["inputs"]), list(piece["outputs"])
        while open_tensors:
            tensor = open_tensors.pop()
            if tensor not in border and tensor in producers and producers[tensor] not in taken:
                taken.add(producers[tensor])
                open_tensors += [each.index for each in operators[producers[tensor]].inputs]
    return Split([at for at in range(len(operators)) if at not in taken], len(pieces))


def split_by_vela(path: Path, target: str, folder: Path) -> Split:
    command = [VELA, path, "--accelerator-config", CONFIGURATIONS[target], "--output-dir", folder]
    call = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)
    assert call.returncode == 0, call.stdout + call.stderr
    compiled = read_tflite(folder / f"{path.stem}_vela.tflite")
    left = {op.outputs[0].name for op in compiled.operators if op.name != "CUSTOM"}
    operators = read_tflite(path).operators
    return Split(
        [at for at, op in enumerate(operators) if op.outputs[0].name in left],
        len(compiled.named("CUSTOM")),
    )
