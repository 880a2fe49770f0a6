"""What a comparison has found."""

import html
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lowerdeck import _native
from lowerdeck._samples import PathLike


@dataclass(frozen=True)
class Score:
    """One metric, of the float model and of the converted one."""

    in_float: float
    converted: float


class Report:
    """Prints as a summary, and draws itself in a notebook."""

    def __init__(self, parts: dict[str, Any], page: str, model: _native.Model) -> None:
        self.data: dict[str, Any] = parts["data"]
        """All that `lowerdeck-cli compare --json` prints."""
        self.misses: list[str] = parts["misses"]
        """A sentence for each gate that is missed."""
        self.html = page
        self._summary: list[list[str]] = parts["summary"]
        self._model = model

    @property
    def passed(self) -> bool:
        return not self.misses

    @property
    def metrics(self) -> dict[str, Score]:
        """The task's metrics by name. The user's own is "custom"."""
        metrics = self.data["task"]["metrics"]
        return {name: Score(each["float"], each["converted"]) for name, each in metrics.items()}

    @property
    def sqnr_db(self) -> dict[str, float]:
        """By the name of the output."""
        return {output["name"]: output["sqnr_db"] for output in self.data["outputs"]}

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Writes the HTML page."""
        self._model.save_report(Path(path), self.html, overwrite)

    def __repr__(self) -> str:
        width = max(len(name) for name, _ in self._summary)
        return "\n".join(
            [*(f"{name:{width}}  {text}" for name, text in self._summary), *self.misses]
        )

    def _repr_html_(self) -> str:
        # In a frame, the page's style leaves the notebook's alone.
        return (
            f'<iframe title="Lowerdeck report" sandbox srcdoc="{html.escape(self.html)}" '
            'style="width: 100%; height: 40em; border: 0; resize: vertical"></iframe>'
        )
