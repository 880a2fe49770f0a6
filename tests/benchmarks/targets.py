"""What each row must reach, and the summary of what it did reach."""

import statistics
from dataclasses import dataclass, field

from measuring import print_table

TIMES = "×"


@dataclass(frozen=True)
class Target:
    work: str
    measure: str
    limit: float
    is_ceiling: bool = False
    unit: str = TIMES
    found: dict[str, float] = field(default_factory=dict)

    def record(self, subject: str, value: float) -> str:
        """Keeps the value for the summary, and returns its cell."""
        self.found[subject] = value
        return self._text(value) + ("" if self._holds(value) else " (missed)")

    def summary(self) -> list[str]:
        ranked = sorted(self.found.values(), reverse=self.is_ceiling)
        figures = map(self._text, (ranked[0], statistics.median(ranked), ranked[-1]))
        limit = f"{'≤' if self.is_ceiling else '≥'} {self.limit:g}{self.unit}"
        misses = [name for name, value in self.found.items() if not self._holds(value)]
        return [self.work, self.measure, limit, *figures, ", ".join(misses) or "none"]

    def _holds(self, value: float) -> bool:
        return value <= self.limit if self.is_ceiling else value >= self.limit

    def _text(self, value: float) -> str:
        digits = 0 if value >= 20 else 1 if value >= 5 else 2 if value >= 0.2 else 3
        return f"{value:.{digits}f}{self.unit}"


INT8_REFERENCE = Target("int8 inference, 1 thread", "Faster than LiteRT's reference kernels", 15)
INT8_XNNPACK = Target("The same", "Share of the time of LiteRT with XNNPACK", 0.6, True)
INT8_OTHERS = Target("The same", "Time in operators without products", 20, True, "%")
INT16 = Target("int16 inference, 1 thread", "Faster than LiteRT's fastest", 8)
THREADS = Target("2 threads over samples", "Faster than 1 thread", 1.7)
FLOAT = Target("ONNX to float .tflite", "Faster than onnx2tf", 10)
CALIBRATED = Target("ONNX to calibrated int8", "Faster than quantize_static", 4)
REPAIRED = Target("The same with the default repairs", "Faster than quantize_static", 1)
ERRORS_TIME = Target("Error per layer", "Faster than qdq_loss_debug", 5)
ERRORS_MEMORY = Target("The same", "Share of its memory", 0.1, True)
OPENING_TIME = Target("Opening a 1 GB model", "Faster than onnx.load", 5)
OPENING_MEMORY = Target("The same", "Memory", 200, True, " MB")
HEAVY_MEMORY = Target("Converting it to int8", "Memory over the file's size", 1.5, True)
LONG = Target("All passes on 50,000 nodes", "Time over that of 5,000 nodes", 15, True)
WIDE = Target("12,000 readers of one input", "Time over that of 3,000", 6, True)
TUNING = Target("tune on ten times the weights", "Times as long", 10, True)
WINDOW_MEMORY = Target("The window on flowers", "Peak memory", 500, True, " MB")
WINDOW_PEAK = Target("Then on YOLOX", "Peak memory", 1000, True, " MB")
WINDOW_KEPT = Target("Then on the demo", "Memory over a fresh window's", 100, True, " MB")
UNDO = Target("Undo of a fix", "Faster than the first run", 10)
REOPENING = Target("Reopening a recipe", "Faster than the first run", 10)
FIRST_FIGURES = Target("First figures in Compare", "Share of the comparison", 0.1, True)
_ALL = [value for value in list(globals().values()) if isinstance(value, Target)]


def print_summary() -> None:
    columns = ["Work", "Measure", "Target", "Worst", "Median", "Best", "Missed on"]
    print_table("Summary", columns, [target.summary() for target in _ALL if target.found])
