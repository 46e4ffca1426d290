"""Shows how far a run has got."""

from __future__ import annotations

from typing import TextIO


class Progress:
    """One line that is rewritten on a terminal; elsewhere, a line for each quarter."""

    def __init__(self, duration_s: float, stream: TextIO) -> None:
        self._duration_s, self._stream = duration_s, stream
        self._is_terminal = stream.isatty()
        self._steps, self._shown = 100 if self._is_terminal else 4, 0
        self._line = ""

    def __call__(self, time_s: float) -> None:
        step = int(self._steps * time_s / self._duration_s) if self._duration_s else 0
        if step > self._shown:
            self._shown = step
            self._line = f"{step / self._steps:.0%}: {time_s:.0f} of {self._duration_s:g} s"
            print(
                self._line, end="\r" if self._is_terminal else "\n", file=self._stream, flush=True
            )

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_terminal:
            print(" " * len(self._line), end="\r", file=self._stream, flush=True)
