"""`limen replay`: plays a recording again with reasons, and writes its log and its page."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import limen
from limen._cli.progress import count_ticks
from limen._report.folder import REPLAY, RERUN, prepare_folder, save
from limen._report.log import LogOptions
from limen._report.recording import RecordedTick, Recording
from limen._report.rerun_log import import_rerun, to_rerun
from limen._report.summary import summarize
from limen._report.trace import Tracer

# Limen's own limits. A game that rolls back goes back in time many times a second.
_MOST_PARTS = 100
_MOST_IDS_SHOWN = 12


@dataclass
class _Part:
    """A run of ticks in one frame, in which time does not go back."""

    frame: str
    tracer: Tracer
    first_s: float
    last_s: float
    kept: int = 0
    differing_s: list[float] = field(default_factory=list)


class _Player:
    """Sorts the ticks into parts, and notes what it has come across."""

    def __init__(self, options: LogOptions, until_s: float) -> None:
        self._options, self._until_s = options, until_s
        self.agents: set[int] = set()
        self.first_s, self.last_s = math.inf, -math.inf

    def parts(self, ticks: Iterable[RecordedTick]) -> Iterator[_Part]:
        part = None
        for tick in ticks:
            time_s = tick.inputs.time_s
            self.first_s, self.last_s = min(self.first_s, time_s), max(self.last_s, time_s)
            if time_s > self._until_s:
                break
            if part is None or time_s < part.last_s or tick.frame != part.frame:
                if part:
                    yield part
                part = _Part(tick.frame, Tracer(tick.frame, self._options), time_s, time_s)
            self._add(part, tick)
        if part:
            yield part

    def _add(self, part: _Part, tick: RecordedTick) -> None:
        part.last_s, wanted = tick.inputs.time_s, self._options.agents
        if tick.differs:
            part.differing_s.append(part.last_s)
        present = set(tick.inputs.agents.id.tolist()) if tick.reply else set()
        self.agents |= present
        # A game may send its agents in turns. A tick without the chosen ones says nothing of them.
        if tick.reply is None or (wanted and present.isdisjoint(wanted)):
            part.tracer.pass_over(tick.inputs)
            return
        try:
            part.tracer.add(tick.inputs, tick.reply, tick.milliseconds)
        except limen.LimitExceeded as error:
            advice = "choose less with --agents, --start, --until or --tables"
            raise limen.LimitExceeded(f"at {part.last_s:.2f} s {error}; {advice}") from None
        part.kept += 1


def replay(
    file: Path, out: Path, options: LogOptions, start_s: float, until_s: float, with_rerun: bool
) -> None:
    """Each part of the recording after the first gets a folder within `out`."""
    if not start_s <= until_s:
        raise limen.InvalidInput(f"--start {start_s:g} must not be after --until {until_s:g}")
    if file.is_dir():
        raise limen.InvalidInput(f"{file}: is a folder; name one of the .limen files in it")
    recording, player, number = Recording(file), _Player(options, until_s), 0
    # What would fail is refused before the replay, which may be long.
    if with_rerun:
        import_rerun()
    prepare_folder(out, options, [file])
    ticks = count_ticks(recording.play(start_s, until_s, options.agents or ()), sys.stderr)
    printed = []
    for number, part in enumerate((it for it in player.parts(ticks) if it.kept), 1):
        if number > _MOST_PARTS:
            _warn(file, f"time goes back too often; only {_MOST_PARTS} parts are written")
            break
        folder = prepare_folder(out / f"part-{number}" if number > 1 else out, options, [file])
        title = file.name + (f", part {number}" if number > 1 else "")
        problems = [it for it in (_difference(part, recording), recording.problem) if it]
        trace = part.tracer.finish()
        notes = [f"{it[0].upper()}{it[1:]}." for it in problems]
        save(folder, title, trace, trace.log | {"names": trace.registry.table()}, notes)
        if with_rerun:
            to_rerun(title, trace, folder / RERUN)
        for problem in problems:
            _warn(file, problem)
        if number > 1:
            printed.append(f"\nThe game starts again, or goes back, at {part.first_s:g} s.")
        verdict = "not as recorded" if part.differing_s else "with every reply as recorded"
        printed += [summarize(title, trace, trace.log, verdict), saved_in(folder, with_rerun)]
    absent = sorted(set(options.agents or ()) - player.agents)
    if number == 0:
        raise limen.InvalidInput(f"{file}: {_why_nothing(player, recording, absent)}")
    if absent:
        _warn(file, _absence(absent, player))
    if recording.problem and recording.problem not in problems:
        _warn(file, recording.problem)
    # Printing comes last, since it fails if a reader such as `head` closes the pipe.
    print(*printed, sep="\n")


def saved_in(folder: Path, with_rerun: bool = False) -> str:
    """Tells the user what to open."""
    more = f", or {folder / RERUN} in Rerun" if with_rerun else ""
    return f"\nThe log is in {folder}. Open {folder / REPLAY} in a browser{more}."


def _warn(file: Path, problem: str) -> None:
    print(f"limen: warning: {file}: {problem}", file=sys.stderr)


def _difference(part: _Part, recording: Recording) -> str | None:
    if not (times_s := part.differing_s):
        return None
    count = "1 reply differs" if len(times_s) == 1 else f"{len(times_s):,} replies differ"
    releases = f"it was recorded by Limen {recording.release}, and this is {limen.__version__}"
    return (
        f"{count} from the recording, first at {times_s[0]:.2f} s, so the reasons may not be "
        f"those of the game ({releases})"
    )


def _absence(absent: list[int], player: _Player) -> str:
    ids = [str(it) for it in sorted(player.agents)]
    shown = ids[:_MOST_IDS_SHOWN] + ["..."] * (len(ids) > _MOST_IDS_SHOWN)
    missing = " or ".join(map(str, absent))
    return f"no agent has the id {missing} in the chosen times; the ids are {', '.join(shown)}"


def _why_nothing(player: _Player, recording: Recording, absent: list[int]) -> str:
    if player.first_s == math.inf:
        return recording.problem or "the recording has no tick with agents"
    if player.agents:
        why = _absence(absent, player)
    else:
        why = f"no tick is in the chosen times; the first is at {player.first_s:g} s"
        if player.last_s > player.first_s:
            why += f", and the last that was read is at {player.last_s:g} s"
    return f"{why}; {recording.problem}" if recording.problem else why
