"""Long calls. The work runs on another thread, so that the caller's can show progress, take
Ctrl-C and run the user's metric with its own thread-local state."""

import json
import logging
import queue
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from typing import Any, Generic, TypeAlias, TypeVar

from lowerdeck import _native

Progress: TypeAlias = bool | Callable[[str, int, int], object]
T = TypeVar("T")
Answer = TypeVar("Answer")

LOG = logging.getLogger("lowerdeck")
_TICK_SECONDS = 0.1
_LOG_SECONDS = 3.0


@dataclass(frozen=True)
class Manner:
    """How a conversion and all that follows from it do their work."""

    threads: int
    progress: Progress


class ProgressDisplay:
    """A terminal or a notebook gets one line that is redrawn, and a log a line now and then."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress if callable(progress) or sys.stderr else False
        self._redraws = self._progress is True and (
            sys.stderr.isatty() or "ipykernel" in sys.modules
        )
        self._shown_at = time.monotonic()
        self._width = 0

    def show(self, stage: str, done: int, total: int) -> None:
        if callable(self._progress):
            self._progress(stage, done, total)
            return
        pause = _TICK_SECONDS if self._redraws else _LOG_SECONDS
        if not self._progress or time.monotonic() - self._shown_at < pause:
            return
        self._shown_at = time.monotonic()
        text = f"{stage}: {done} of {total}" if total else f"{stage}: {done}" if done else stage
        text = "".join(letter if letter.isprintable() else "?" for letter in text)
        if self._redraws:
            print("\r" + text.ljust(self._width), end="", file=sys.stderr, flush=True)
            self._width = len(text)
        else:
            print(text, file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._width:
            print("\r" + " " * self._width + "\r", end="", file=sys.stderr, flush=True)
            self._width = 0


class Call(Generic[T]):
    """One run of native work. `outcome` holds what it gave, even after an interruption."""

    def __init__(self, manner: Manner, known_notes: tuple[str, ...] = ()) -> None:
        self.outcome: Future[T] = Future()
        self.notes = list(known_notes)
        self._native = _native.Call(manner.threads)
        self._display = ProgressDisplay(manner.progress)
        self._errands: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._given_up: Future[None] = Future()

    def ask(self, function: Callable[[], Answer]) -> Answer | None:
        """For the working thread: runs the function on the caller's. None after giving up."""
        answer: Future[Answer] = Future()
        self._errands.put(lambda: answer.set_result(function()))
        either: list[Future[Any]] = [answer, self._given_up]
        wait(either, return_when=FIRST_COMPLETED)
        return answer.result() if answer.done() else None

    def run(self, work: Callable[[_native.Call], T]) -> T:
        worker = threading.Thread(target=self._work, args=(work,), name="lowerdeck")
        try:
            worker.start()
            self._watch()
        except BaseException:
            self._native.cancel()
            self._given_up.set_result(None)
            if worker.is_alive():
                wait([self.outcome])
            raise
        finally:
            self._display.clear()
        if isinstance(error := self.outcome.exception(), _native.Error):
            raise error.with_traceback(None)  # The other thread's frames say nothing about it.
        return self.outcome.result()

    def _work(self, work: Callable[[_native.Call], T]) -> None:
        try:
            self.outcome.set_result(work(self._native))
        except BaseException as error:
            self.outcome.set_exception(error)
        finally:
            self._errands.put(None)

    def _watch(self) -> None:
        shown = ("", 0, 0)
        while True:
            try:
                errand = self._errands.get(timeout=_TICK_SECONDS)
            except queue.Empty:
                errand = _nothing
            self._log_notes()
            if (progress := self._native.progress()) != shown:
                self._display.show(*(shown := progress))
            if errand is None:
                return
            errand()

    def _log_notes(self) -> None:
        for note in json.loads(self._native.take_notes()):
            if note not in self.notes:
                self.notes.append(note)
                self._display.clear()
                LOG.warning("note: %s", note)


def _nothing() -> None:
    pass
