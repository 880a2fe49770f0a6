"""The two programs that the package holds, and the commands that start them."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

from lowerdeck._native import Error

PREFIX = Path(__file__).absolute().parent
WINDOW = PREFIX / "bin/lowerdeck"
COMMAND_LINE = PREFIX / "bin/lowerdeck-cli"


def run_window(arguments: list[str | Path], *, is_batch: bool) -> None:
    # OpenCV's wheel points these at its own Qt when it is imported.
    foreign = ("QT_QPA_PLATFORM_PLUGIN_PATH", "QT_QPA_FONTDIR", "QT_PLUGIN_PATH")
    environment = {name: value for name, value in os.environ.items() if name not in foreign}
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(environment.get, displays)):
        if not is_batch:
            raise Error("There is no display, so the window cannot open. screenshot= needs none.")
        environment["QT_QPA_PLATFORM"] = "offscreen"
    ended = subprocess.run(
        [WINDOW, *arguments], env=environment, stderr=subprocess.PIPE, text=True, errors="replace"
    )
    if ended.returncode != 0:
        raise Error(ended.stderr.strip() or f"the window ended with status {ended.returncode}.")


def _become(program: Path) -> NoReturn:
    # Python ignores these, and the program would inherit that.
    for name in ("SIGPIPE", "SIGXFSZ"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_DFL)
    os.execv(program, [str(program), *sys.argv[1:]])


def window() -> NoReturn:
    _become(WINDOW)


def command_line() -> NoReturn:
    _become(COMMAND_LINE)
