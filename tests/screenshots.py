"""Makes every picture in docs/images again, from the demo. It needs a build, and no display."""

import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BIN = Path(os.environ.get("LOWERDECK_BIN", ROOT / "build/bin"))
IMAGES = ROOT / "docs/images"


def number_of_step(rule: str, occurrence: int) -> str:
    """Found by its rule, since numbers change whenever a rule does."""
    command = [BIN / "lowerdeck-cli", "steps", ROOT / "resources/demo/fashion.onnx", "--json"]
    passes = json.loads(subprocess.check_output(command))["passes"]
    rules = [step["rule"] for one_pass in passes for step in one_pass["steps"]]
    return str([i + 1 for i, name in enumerate(rules) if name == rule][occurrence])


def main() -> None:
    pictures = {
        "steps.png": ["--step", number_of_step("fold-scale", 1)],
        "quantization.png": ["--workspace", "quantization"],
        "compare.png": ["--workspace", "compare"],
        "findings.png": ["--weight-scales", "per-tensor", "--workspace", "compare"],
    }
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    for name, options in pictures.items():
        command = [BIN / "lowerdeck", *options, "--screenshot", IMAGES / name]
        subprocess.run(command, env=environment, check=True)
        print(IMAGES / name)
    if others := sorted({path.name for path in IMAGES.iterdir()} - pictures.keys()):
        raise SystemExit(f"This script does not make {', '.join(others)}. Add them to it.")


if __name__ == "__main__":
    main()
