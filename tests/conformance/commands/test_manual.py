"""Runs the `lowerdeck-cli` commands of the README and the docs on the demo, and follows the links.

A command is a line of an `sh` block. A `text` block right after that block is an excerpt of its
output, in which a line of `…` stands for what is left out.
"""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import cli
from any_size import save_weighted
from locations import BIN, DEMO, ROOT
from task_models import noise_codes, save_detector, save_voice_detector, save_wav

DOCS = sorted((ROOT / "docs").glob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md", *DOCS]
EXAMPLE = re.compile(r"^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.MULTILINE | re.DOTALL)
CODE = re.compile(r"^```.*?^```$", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)")
OPTION = re.compile(r"--[a-z][a-z-]+")
COMMAND = re.compile(r"(build/bin/)?lowerdeck-cli ")
FIGURE = re.compile(r"\d+(?:\.\d+)?(?=%|\N{MULTIPLICATION SIGN}| dB| points| KB)")

# The names that the docs give to a reader's own files.
STAND_INS = {
    "fashion.onnx": ["model.onnx", "before.onnx", "after.onnx", "retrained.onnx"],
    "model.tflite": ["other_converter.tflite", "fashion_model.tflite"],
    "calibration": ["pictures", "photos", "samples"],
    "test": ["test_pictures"],
}
TEXT_MODEL = """g (int64[batch_size, sequence_length] ids) => (float[] y) {
  tokens = Gather(table, ids)
  y = MatMul(tokens, w)
}"""


@dataclass(frozen=True)
class Example:
    commands: list[str]
    excerpt: list[str]


def examples_of(page: Path) -> list[Example]:
    examples = []
    for script, excerpt in EXAMPLE.findall(page.read_text()):
        lines = script.replace("\\\n", " ").splitlines()
        ours = [line for line in lines if COMMAND.match(line) and "../shared" not in line]
        if ours:
            commands = [line for line in lines if line in ours or line.startswith("cd ")]
            shown = [line for line in excerpt.splitlines() if line.strip() not in ("", "…")]
            examples.append(Example(commands, shown))
    return examples


@pytest.fixture(scope="module")
def readers_files(tmp_path_factory) -> Path:
    folder = tmp_path_factory.mktemp("manual") / "files"
    shutil.copytree(DEMO, folder)
    shutil.copytree(DEMO, folder / "resources/demo")
    cli.succeed("convert", "fashion.onnx", "-o", "float.tflite", cwd=folder)
    cli.succeed("convert", "fashion.recipe.json", "-o", "model.tflite", cwd=folder)
    inputs = {"image": np.linspace(-1, 1, 28 * 28, dtype=np.float32).reshape(1, 28, 28, 1)}
    np.savez(folder / "in.npz", **inputs)
    (folder / "dump").mkdir()
    for name, array in (inputs | cli.run_model(folder / "model.tflite", inputs)).items():
        np.save(folder / "dump" / name, array)
    for original, names in STAND_INS.items():
        for name in names:
            if (folder / original).is_dir():
                (folder / name).symlink_to(original)
            else:
                shutil.copy(folder / original, folder / name)
    for name in ("minilm.onnx", "decoder.onnx"):
        save_weighted(folder / name, TEXT_MODEL, table=(50, 32), w=(32, 32))
    save_detector(folder / "detector.onnx")
    save_voice_detector(folder / "silero_vad.onnx")
    for seed, name in enumerate(["recordings/a.wav", "meeting.wav"]):
        save_wav(folder / name, noise_codes(seed, 16000))
    (folder / "build").mkdir()
    (folder / "build/bin").symlink_to(BIN)
    return folder


def says_the_same(shown: str, printed: str) -> bool:
    """Another processor rounds otherwise, which may change an answer or two of the 300."""

    def words(line: str) -> list[str]:
        return FIGURE.sub("#", line).split()

    def figures(line: str) -> list[float]:
        return [float(figure) for figure in FIGURE.findall(line)]

    return words(shown) == words(printed) and figures(printed) == pytest.approx(
        figures(shown), abs=1 if "." not in "".join(FIGURE.findall(shown)) else 0.7
    )


@pytest.mark.parametrize("page", [p for p in PAGES if examples_of(p)], ids=lambda page: page.name)
def test_the_commands_run_and_print_what_is_shown(page, readers_files, tmp_path):
    folder = shutil.copytree(readers_files, tmp_path / "files", symlinks=True)
    for example in examples_of(page):
        script = "\n".join(example.commands)

        result = subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", script],
            cwd=folder,
            env=os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"},
            capture_output=True,
            text=True,
            timeout=cli.TIMEOUT_SECONDS,
        )

        assert result.returncode == 0, f"{script}\n{result.stderr}"
        printed = iter(result.stdout.splitlines())
        for shown in example.excerpt:
            assert any(says_the_same(shown, line) for line in printed), (
                f"{script}\ndoes not print\n{shown}\nbut\n{result.stdout}"
            )


def test_each_figure_of_the_tutorial_stands_in_an_output_or_a_gate():
    page = ROOT / "docs/tutorial.md"
    examples = examples_of(page)
    shown = FIGURE.findall("\n".join(line for each in examples for line in each.excerpt))
    gates = re.findall(r"--m(?:in|ax)-[a-z-]+ (\d+)", str([each.commands for each in examples]))
    known = {f"{float(figure):.1f}" for figure in [*shown, *gates]}

    stated = FIGURE.findall(EXAMPLE.sub("", page.read_text()))

    assert stated
    assert {f"{float(figure):.1f}" for figure in stated} <= known


def test_the_synopsis_names_only_commands_and_options_that_exist():
    text = (ROOT / "docs/command-line.md").read_text()
    synopses = re.findall(r"^lowerdeck-cli (\w+) +(MODEL.*)", text, re.MULTILINE)

    assert synopses
    for command, rest in synopses:
        offered = OPTION.findall(cli.succeed(command, "--help"))
        assert set(OPTION.findall(rest)) <= set(offered), command


def test_every_option_is_in_the_manual():
    commands = re.findall(r"^  ([a-z]+)  ", cli.succeed("--help"), re.MULTILINE)
    offered = {
        option for each in commands for option in OPTION.findall(cli.succeed(each, "--help"))
    }
    documented = {option for page in DOCS for option in OPTION.findall(page.read_text())}

    assert commands
    assert offered - documented - {"--help", "--output"} == set()


def links_of(page: Path) -> list[tuple[Path, str]]:
    """The file and the anchor of each relative link."""
    links = LINK.findall(CODE.sub("", page.read_text()))
    return [((page.parent / (path or page.name)).resolve(), anchor) for path, anchor in links]


def anchors_of(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", CODE.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    broken = [
        (target, anchor)
        for target, anchor in links_of(page)
        if not target.exists() or (anchor and anchor not in anchors_of(target))
    ]

    assert broken == []


def test_the_readme_links_every_page():
    assert set(DOCS) <= {target for target, _ in links_of(ROOT / "README.md")}
