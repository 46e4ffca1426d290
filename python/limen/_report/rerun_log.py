"""Logs a run to Rerun, which shows it in three dimensions."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from limen._base.arrays import Floats
from limen._base.errors import InvalidInput
from limen._base.extras import import_extra
from limen._base.files import PathLike
from limen._report.frames import Frames, Rows, at_each_frame, points_of, taken
from limen._report.level import LevelPart
from limen._report.log_rows import named_reasons
from limen._report.percepts import CODES
from limen._report.registry import Thing
from limen._report.trace import Trace

if TYPE_CHECKING:
    from rerun import RecordingStream

# As on the page.
_GAZE, _SEEN, _SOUND, _BELIEF = 0x6CC3FFFF, 0x5FDC9AFF, 0xFFA94DFF, 0xC69CFFFF
_GREY, _TERRAIN = 0xA3AEBFFF, 0x68785AFF
_NOUN_COLOURS = {"agent": 0xFFFFFFFF, "box": 0xC79A62FF, "light": 0xF2D94EFF}
# Walls and roofs let the inside of a building show.
_WALLS = 0xC3CCD950
_GAZE_M, _MARK_M, _LINE_M = 3.0, 0.15, 0.02
# A short sound is drawn for at least this long.
_SOUND_SHOWN_S = 1.0
# Rerun draws in single precision, so a run that is further than this from the origin is moved.
_FAR_M = 10_000


def import_rerun() -> Any:
    """The module, or an error that says what to install."""
    return import_extra("rerun", "rerun", "logging to Rerun")


def to_rerun(title: str, trace: Trace, path: PathLike | None) -> RecordingStream:
    """Without a `path`, the stream keeps the data until it is given somewhere to send them."""
    stream: RecordingStream = import_rerun().RecordingStream("limen")
    if path is not None:
        file = Path(path).expanduser()
        try:
            file.open("ab").close()
        except OSError as error:
            raise InvalidInput(f"cannot write {file}: {error.strerror}") from None
        stream.save(file)
    stream.send_recording_name(title)
    _Logger(stream, trace).log()
    if path is not None:
        stream.disconnect()
    return stream


class _Logger:
    """The truth goes under `level`, `things` and `sounds`, and percepts under `agents`."""

    def __init__(self, stream: RecordingStream, trace: Trace) -> None:
        self._rr, self._stream, self._trace = import_rerun(), stream, trace
        self._frames, self._times_s = Frames(trace.timeline), trace.timeline.times_s
        self._registry, emissions = trace.registry, trace.registry.emissions
        middle = np.nanmedian(points_of(trace.timeline.tables["poses"]), axis=0)
        self._origin = middle.round() if np.abs(middle).max() > _FAR_M else np.zeros(3)
        self._starts = trace.axes.points(np.reshape([it.origin for it in emissions], (-1, 3)))
        facts = np.array([(it.sound, it.start_s, it.duration_s) for it in emissions], float)
        self._sounds, self._start_s, self._duration_s = facts.reshape(-1, 3).T

    def log(self) -> None:
        self._stream.log("/", self._rr.ViewCoordinates.RIGHT_HAND_Z_UP, static=True)
        for number, part in enumerate(self._trace.level):
            self._level(number, part)
        for number, thing in enumerate(self._registry.things):
            self._thing(thing, self._frames.rows("poses", number))
        self._sources()
        for agent in self._trace.agents:
            path = ["agents", self._registry.things[agent].name]
            for branch in (self._gaze, self._sight, self._hearing, self._beliefs, self._events):
                branch(path, agent)
            suspicion = self._frames.rows("suspicion", agent)
            levels = {"scalars": suspicion["suspicion"]}
            self._send([*path, "suspicion"], self._rr.Scalars, suspicion["frame"], [], levels)

    def _send(
        self,
        path: list[str],
        archetype: Any,
        frames: Floats,
        blank_frames: ArrayLike,
        columns: dict[str, Any],
        **constants: object,
    ) -> None:
        """The rows of one frame make a batch. A blank frame that has none ends the batch before."""
        if not len(frames):
            return
        order, entity = np.argsort(frames, kind="stable"), self._rr.new_entity_path(path)
        listed = np.union1d(frames, blank_frames)
        listed = listed[listed < self._frames.count].astype(np.int64)
        counts = np.bincount(np.searchsorted(listed, frames), minlength=len(listed))
        ordered = {name: it[order] for name, it in columns.items()}
        if "labels" in ordered:
            ordered["labels"] = ordered["labels"].tolist()
        batches = archetype.columns(**ordered).partition(counts)
        self._stream.send_columns(
            entity, [self._clock(self._times_s[listed])], batches, strict=True
        )
        if constants:
            self._stream.log(entity, archetype.from_fields(**constants), static=True)

    def _clock(self, times_s: ArrayLike) -> Any:
        return self._rr.TimeColumn("time", duration=np.asarray(times_s, float))

    def _lines(
        self, path: list[str], frames: Floats, ends: list[Floats], colour: int, **columns: Any
    ) -> None:
        """Each lasts for one frame. One with an end that is not known is left out."""
        strips = np.stack(ends, axis=1) - self._origin
        known = ~np.isnan(strips).any(axis=(1, 2))
        columns = {name: it[known] for name, it in (columns | {"strips": strips}).items()}
        style = {"colors": colour, "radii": _LINE_M, "show_labels": False}
        self._send(path, self._rr.LineStrips3D, frames[known], frames + 1, columns, **style)

    def _level(self, number: int, part: LevelPart) -> None:
        corners = part.triangles(self._trace.axes) - self._origin
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)
        mesh = self._rr.Mesh3D(
            vertex_positions=corners.reshape(-1, 3),
            vertex_normals=normals.repeat(3, axis=0),
            albedo_factor=_TERRAIN if part.scene._is_heightmap else _WALLS,
        )
        entity, stream = f"/level/{number}", self._stream
        if part.start_s <= self._times_s[0] and part.until_s == np.inf:
            stream.log(entity, mesh, static=True)
            return
        for time_s, change in (part.start_s, mesh), (part.until_s, self._rr.Clear(recursive=False)):
            if time_s < np.inf:
                stream.set_time("time", duration=time_s)
                stream.log(entity, change)
        stream.reset_time()

    def _thing(self, thing: Thing, poses: Rows) -> None:
        there = taken(poses, ~np.isnan(poses["x"]))
        half_sizes = np.column_stack([there[it] for it in ("length", "width", "height")]) / 2
        half_turns = np.radians(there["heading"]) / 2
        columns = {
            "centers": _middles(there) - self._origin,
            "half_sizes": np.full_like(half_sizes, _MARK_M)
            if thing.noun == "light"
            else half_sizes,
            "quaternions": np.outer(np.sin(half_turns), (0, 0, 1, 0))
            + np.outer(np.cos(half_turns), (0, 0, 0, 1)),
        }
        is_round = thing.is_round or thing.noun == "light"
        self._send(
            ["things", thing.name],
            self._rr.Ellipsoids3D if is_round else self._rr.Boxes3D,
            there["frame"],
            poses["frame"],
            columns,
            colors=_NOUN_COLOURS.get(thing.noun, _GREY),
            labels=thing.name,
            show_labels=thing.noun in ("agent", "entity"),
        )

    def _sound_ends(self, emissions: Floats, from_s: Floats) -> Floats:
        """The frame before which each is drawn. A steady one has no end of its own."""
        shown_s = np.maximum(self._duration_s[emissions.astype(int)], _SOUND_SHOWN_S)
        return np.asarray(np.searchsorted(self._times_s, from_s + shown_s, "right"), float)

    def _source_points(self, emissions: Floats, frames: Floats) -> Floats:
        steady = points_of(self._frames.latest("sources", emissions, frames))
        is_steady = np.isnan(self._duration_s[emissions.astype(int)])
        return np.where(is_steady[:, None], steady, self._starts[emissions.astype(int)])

    def _sound_names(self, emissions: Floats) -> Any:
        return self._registry.sound_names[self._sounds[emissions.astype(int)].astype(np.int64)]

    def _sources(self) -> None:
        emissions = np.arange(len(self._sounds), dtype=float)
        firsts = np.searchsorted(self._times_s, self._start_s) * ~np.isnan(self._duration_s)
        rows = {"emission": emissions, "frame": firsts.astype(float)}
        rows = at_each_frame(rows, self._sound_ends(emissions, self._start_s))
        points = self._source_points(rows["emission"], rows["frame"])
        self._marks(["sounds"], rows["frame"], points, self._sound_names(rows["emission"]), _SOUND)

    def _marks(
        self, path: list[str], frames: Floats, points: Floats, labels: Any, colour: int
    ) -> None:
        known = ~np.isnan(points[:, 0])
        columns = {"positions": points[known] - self._origin, "labels": labels[known]}
        style = {"colors": colour, "radii": _MARK_M, "show_labels": False}
        self._send(path, self._rr.Points3D, frames[known], frames + 1, columns, **style)

    def _gaze(self, path: list[str], agent: int) -> None:
        poses = self._frames.rows("poses", agent)
        there = taken(poses, ~np.isnan(poses["eye_x"]))
        columns = {
            "origins": points_of(there, "eye_") - self._origin,
            "vectors": _GAZE_M * points_of(there, "gaze_"),
        }
        arrows, style = self._rr.Arrows3D, {"colors": _GAZE, "radii": 2 * _LINE_M}
        self._send([*path, "gaze"], arrows, there["frame"], poses["frame"], columns, **style)

    def _eyes(self, rows: Rows) -> Floats:
        return points_of(self._frames.latest("poses", rows["agent"], rows["frame"]), "eye_")

    def _sight(self, path: list[str], agent: int) -> None:
        rows = self._frames.rows("sight", agent)
        rows = at_each_frame(rows, self._frames.ends("sight", rows) * (rows["level"] > 0))
        targets = _middles(self._frames.latest("poses", rows["thing"], rows["frame"]))
        names = self._registry.thing_names[rows["thing"].astype(np.int64)]
        self._lines(
            [*path, "sees"], rows["frame"], [self._eyes(rows), targets], _SEEN, labels=names
        )

    def _hearing(self, path: list[str], agent: int) -> None:
        rows = self._frames.rows("hearing", agent)
        ends = self._frames.ends("hearing", rows)
        ends = np.minimum(ends, self._sound_ends(rows["emission"], rows["time"]))
        is_told = ~np.isnan(rows["reason"]) & (rows["reason"] != CODES["own_sound"])
        rows = at_each_frame(rows, ends * is_told)
        frames, ears, noticed = rows["frame"], points_of(rows, "ear_"), rows["noticed"] == 1
        sources = self._source_points(rows["emission"], frames)
        names = self._sound_names(rows["emission"])
        for branch, these, colour in ("hears", noticed, _SOUND), ("misses", ~noticed, _GREY):
            labels = names[these]
            if branch == "misses":
                causes = self._registry.sound_names[rows["cause"][these].astype(np.int64)]
                whys = named_reasons(rows["reason"][these].astype(np.int64), causes)
                whys[rows["reason"][these] == CODES["heard"]] = "too faint to notice"
                labels = labels + ": " + whys
            line = [sources[these], ears[these]]
            self._lines([*path, branch], frames[these], line, colour, labels=labels)
        # The guess at a steady sound ends with the sound.
        noticed &= ~np.isnan(sources[:, 0]) | ~np.isnan(
            self._duration_s[rows["emission"].astype(int)]
        )
        line = [ears[noticed], points_of(rows)[noticed]]
        self._lines([*path, "bearings"], frames[noticed], line, _BELIEF, labels=names[noticed])

    def _subject_names(self, rows: Rows) -> Any:
        subjects, is_sound = rows["subject"].astype(np.int64), rows["is_sound"] == 1
        names = np.empty(len(subjects), object)
        names[is_sound] = self._registry.sound_names[subjects[is_sound]]
        names[~is_sound] = self._registry.thing_names[subjects[~is_sound]]
        return names

    def _beliefs(self, path: list[str], agent: int) -> None:
        rows = self._frames.rows("memory", agent)
        names = self._subject_names(rows) + "?"
        self._marks([*path, "beliefs"], rows["frame"], points_of(rows), names, _BELIEF)
        seen = taken(rows, rows["is_sound"] == 0)
        truths = points_of(self._frames.latest("poses", seen["subject"], seen["frame"]))
        self._lines([*path, "belief_errors"], seen["frame"], [points_of(seen), truths], _BELIEF)

    def _events(self, path: list[str], agent: int) -> None:
        rows, words = self._frames.rows("events", agent), self._trace.timeline.words
        if len(rows["time"]):
            named = zip(rows["kind"].astype(int), self._subject_names(rows), strict=True)
            texts = self._rr.TextLog.columns(text=[f"{words[kind]}: {it}" for kind, it in named])
            entity = self._rr.new_entity_path([*path, "events"])
            self._stream.send_columns(entity, [self._clock(rows["time"])], texts, strict=True)


def _middles(poses: Rows) -> Floats:
    return points_of(poses) + np.outer(poses["height"] / 2, (0, 0, 1))
