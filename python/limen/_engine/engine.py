"""The calls."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limen import _native
from limen._base.arrays import Bools, Floats
from limen._base.errors import InvalidInput, require
from limen._base.files import PathLike, absolute_path
from limen._base.limits import Limits, limits_or_default
from limen._base.table import Table
from limen._engine.requests import audio_fields, endpoint_fields, stereo_fields, tick_request
from limen._engine.session import Session
from limen._results.audio_bearing import AudioBearing
from limen._results.auralization import Auralization
from limen._results.categories import Assignments, Categories
from limen._results.memories import Forgotten, Memories
from limen._results.preparation import Preparation
from limen._results.senses import Bearings, Hearings, Sightings
from limen._results.tick import Headings, Observations, Tick
from limen._world.agents import Agents
from limen._world.columns import with_defaults
from limen._world.entities import Entities
from limen._world.environment import Environment
from limen._world.foreign_columns import plain_column
from limen._world.scene import Scene, Scenes, placements
from limen._world.sounds import Sounds
from limen._world.supplied import Exposures, Losses, Percepts
from limen._world.tasks import Tasks

Perceived = Sightings | Bearings | Percepts

_PERCEPT_FIELDS: dict[type, str] = {
    Sightings: "sightings",
    Bearings: "bearings",
    Percepts: "percepts",
}
# None is refused for these arguments, in each call that has them.
_REQUIRED = ("agents", "origins", "points", "targets", "time")
# These arguments are columns, which may come from pandas or Arrow.
_COLUMNS = {"origins", "points", "targets", "keep", "drop", "forget", "explain_agents"}


class Engine:
    """Answers calls in this process. It keeps no state but a cache of scenes.

    Args:
        frame: The axes and unit of all lengths: "ros", "unreal", "unity" or "godot".
        threads: Default: one for each core.
        limits: Caps on the size of a call.
        cache_dir: A folder that keeps the surveys of levels for later runs. It is created if need
            be, and may be shared or deleted at any time. Default: nothing is written.
    """

    def __init__(
        self,
        frame: str = "ros",
        threads: int | None = None,
        *,
        limits: Limits | None = None,
        cache_dir: PathLike | None = None,
    ) -> None:
        folder = None if cache_dir is None else absolute_path("cache_dir", cache_dir)
        self._backend = _native.Backend.local(frame, threads, limits_or_default(limits), folder)
        self._frame = frame.lower()
        # Pickling makes the engine again from these.
        self._constructor: Callable[..., Engine] = Engine
        self._arguments: dict[str, Any] = {"frame": frame, "threads": threads, "limits": limits}
        self._arguments["cache_dir"] = folder

    @property
    def frame(self) -> str:
        """The axes and unit of all lengths, in and out."""
        return self._frame

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(self._constructor, **self._arguments), ()

    def __repr__(self) -> str:
        shown = ", ".join(
            f"{name}={it!r}" for name, it in self._arguments.items() if it is not None
        )
        return f"Engine({shown})"

    def _request(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """A method's own arguments as the fields of a request."""
        require(arguments, *_REQUIRED)
        request = {**arguments, "frame": self._frame}
        for name in request.keys() & _COLUMNS:
            request[name] = plain_column(request[name])
        if "scene" in request:
            request["scenes"] = placements(request.pop("scene"))
        request.pop("self", None)
        return request

    def _call(self, method: str, arguments: dict[str, Any]) -> dict[str, Any]:
        return self._backend.call(method, self._request(arguments))

    def see(
        self,
        agents: Agents,
        entities: Entities,
        scene: Scenes | None = None,
        environment: Environment | None = None,
        *,
        seed: int = 0,
        predictable: bool = False,
        explain: bool = False,
        exposures: Exposures | None = None,
    ) -> Sightings:
        """What each agent sees.

        Args:
            agents: Who looks. Their eyes point along `gaze`, or else `forward`.
            entities: What there is to see.
            scene: The level: a `Scene`, a `PlacedScene`, or a list of them. Default: open space.
            environment: Light, air, background noise, boxes and volumes. Default: a quiet day.
            seed: Decides each pair's luck, which stays the same from call to call.
            predictable: Makes thresholds sharp, and leaves nothing to luck.
            explain: Gives a row for every pair, perceived or not, with its reason.
            exposures: Replaces Limen's own rays for some pairs.
        """
        return Sightings._of(self._call("see", locals())["sightings"])

    def hear(
        self,
        agents: Agents,
        sounds: Sounds,
        scene: Scenes | None = None,
        environment: Environment | None = None,
        *,
        seed: int = 0,
        predictable: bool = False,
        explain: bool = False,
        losses: Losses | None = None,
    ) -> Hearings:
        """What each agent hears.

        Args:
            agents: Who listens.
            sounds: What there is to hear. They all sound at once, and mask each other.
            scene: The level: a `Scene`, a `PlacedScene`, or a list of them. Default: open space.
            environment: Light, air, background noise, boxes and volumes. Default: a quiet day.
            seed: Decides each pair's luck, which stays the same from call to call.
            predictable: Makes thresholds sharp, and leaves nothing to luck.
            explain: Gives a row for every pair, perceived or not, with its reason.
            losses: Replaces the walls between some pairs.
        """
        return Hearings._of(self._call("hear", locals())["hearings"])

    def localize(
        self,
        agents: Agents,
        sounds: Sounds,
        scene: Scenes | None = None,
        environment: Environment | None = None,
        *,
        seed: int = 0,
        predictable: bool = False,
        explain: bool = False,
        losses: Losses | None = None,
    ) -> Bearings:
        """Where each agent judges each audible sound to be.

        Args:
            agents: Who listens. Bearings are measured from the way that their heads point.
            sounds: What there is to hear, as in `hear`.
            scene: The level: a `Scene`, a `PlacedScene`, or a list of them. Default: open space.
            environment: Light, air, background noise, boxes and volumes. Default: a quiet day.
            seed: Decides each pair's luck, and the error of its bearing and distance.
            predictable: Makes thresholds sharp, and leaves nothing to luck.
            explain: Gives a row for every pair, perceived or not, with its reason.
            losses: Replaces the walls between some pairs.
        """
        return Bearings._of(self._call("localize", locals())["bearings"])

    def localize_audio(
        self, audio: PathLike | ArrayLike, sample_rate: int | None = None
    ) -> AudioBearing:
        """Where the one sound in a two-channel recording comes from.

        Args:
            audio: A WAV, AIFF, FLAC, MP3 or Ogg Vorbis file, or samples with a column for the left
                channel and one for the right.
            sample_rate: In Hz. Required with samples.
        """
        request = stereo_fields(audio, self._arguments.get("limits")) | {"sample_rate": sample_rate}
        return AudioBearing(**self._backend.call("localize_audio", request))

    def line_of_sight(
        self,
        origins: ArrayLike,
        targets: ArrayLike,
        scene: Scenes | None = None,
        environment: Environment | None = None,
        *,
        world: int = 0,
    ) -> Bools:
        """True for each segment that no opaque triangle, and no opaque box of `world`, blocks.

        Args:
            origins: Where the segments start: a point for each, or one for all.
            targets: Where they end: a point for each, or one for all.
            scene: The level: a `Scene`, a `PlacedScene`, or a list of them. Default: open space.
            environment: Only its boxes count.
            world: The world whose boxes count.
        """
        clear: Bools = self._call("line_of_sight", locals())["clear"]
        return clear

    def light_at(
        self,
        points: ArrayLike,
        scene: Scenes | None = None,
        environment: Environment | None = None,
        *,
        world: int = 0,
    ) -> Floats:
        """The lux at each point, on a surface that faces each light.

        The level, and the boxes and volumes of `world`, cast shadows. Every light is on.

        Args:
            points: One point, or many.
            scene: The level: a `Scene`, a `PlacedScene`, or a list of them. Default: open space.
            environment: The lights, the sun and the sky, with boxes and volumes.
            world: The world whose lights, boxes and volumes count.
        """
        illuminance: Floats = self._call("light_at", locals())["illuminance"]
        return illuminance

    def ground_at(
        self,
        points: ArrayLike,
        scene: Scenes | None = None,
        environment: Environment | None = None,
        *,
        world: int = 0,
    ) -> Floats:
        """Each point, moved straight down onto the first surface below it. The shape is (n, 3).

        Glass and the boxes of `world` count, and air does not. A point that is less than 1 cm
        under a surface finds that surface. One with nothing below it gives a row of NaN.

        Args:
            points: One point, or many.
            scene: The level: a `Scene`, a `PlacedScene`, or a list of them. Default: open space.
            environment: Only its boxes count.
            world: The world whose boxes count.
        """
        reply = self._call("ground_at", locals())
        return np.where(reply["found"][:, None], reply["points"], np.nan)

    def auralize(
        self,
        scene: Scenes | None,
        source: Sounds | ArrayLike,
        listener: Agents | ArrayLike,
        method: str = "image",
        *,
        environment: Environment | None = None,
        order: int | None = None,
        rays: int | None = None,
        sample_rate: int | None = None,
        duration: float | None = None,
        seed: int = 0,
        binaural: bool = False,
        dry: PathLike | ArrayLike | None = None,
        as_heard: bool = False,
    ) -> Auralization:
        """The impulse response between two points, and a dry sound played through it.

        Args:
            scene: The level; None is a free field.
            source: A position, or one row of `Sounds` to give it a velocity or directivity.
            listener: A position, or one row of `Agents`.
            method: "image" for exact mirror reflections, "rays" for the whole decay with
                scattering, or "paths" for what `hear` uses, which also goes round corners.
            environment: Air and boxes; for "paths", ground and foliage too.
            order: The most reflections of an image source. Default 3.
            rays: How many are traced. Default 4,000.
            sample_rate: In Hz. Default: that of a `dry` file, or else 48,000.
            duration: The response ends at most this long after the straight path. Default 10 s.
            seed: Decides how rays scatter, and the noise that stands for reverberation.
            binaural: Gives the left and the right ear.
            dry: A WAV, AIFF, FLAC, MP3 or Ogg Vorbis file, or mono samples. Default: the source's
                spectrum, if that has a duration.
            as_heard: Applies the listener's hearing loss, gain, protector and deaf ear to `audio`.
        """
        require(locals(), "source", "listener")
        arguments = {
            **locals(),
            "source": endpoint_fields(source),
            "listener": endpoint_fields(listener),
        }
        arguments |= audio_fields(arguments.pop("dry"), self._arguments.get("limits"))
        return Auralization(self._call("auralize", arguments))

    def categorize(
        self,
        features: ArrayLike,
        state: bytes | None = None,
        *,
        agent: ArrayLike | None = None,
        vigilance: float | None = None,
        choice: float | None = None,
        learning_rate: float | None = None,
        learn: bool = True,
    ) -> Assignments:
        """Sorts samples into categories by Fuzzy ART, learning as it goes.

        Args:
            features: One row for each sample, with values from 0 to 1. With no rows, the result's
                `categories` reads out every network in `state`.
            state: From an earlier result. Default: nothing is learnt yet.
            agent: The id of each sample's agent; each has its own network. Default 0.
            vigilance: The match that a category must reach, from 0 to 1. Default 0.75.
            choice: Larger values favour narrower categories. Default 0.001.
            learning_rate: Above 0, up to 1. Default 1.
            learn: False classifies without changing anything; a novel sample then gets -1.
        """
        try:
            samples: NDArray[Any] = np.ma.asarray(plain_column(features))
        except ValueError as error:
            raise InvalidInput("features: every row must have the same length") from error
        if samples.ndim not in (1, 2) or (samples.size == 0 and len(samples) > 0):
            raise InvalidInput(
                f"features: must have the shape [samples, features], not {list(samples.shape)}"
            )
        request = {
            "features": samples.reshape(-1),
            "width": samples.shape[-1],
            "agent": with_defaults(plain_column(agent), lambda _: 0),
            "state": state,
        }
        request |= {
            "vigilance": vigilance,
            "choice": choice,
            "learning_rate": learning_rate,
            "freeze_learning": not learn,
        }
        reply = self._backend.call("categorize", request)
        return Assignments._of(
            reply["assignments"],
            categories=Categories._of(reply["categories"]),
            state=reply["state"],
        )

    def remember(
        self,
        percepts: Perceived | Iterable[Perceived] | None,
        time: float,
        state: bytes | None = None,
        *,
        capacity: int | None = None,
        retention: float | None = None,
    ) -> Memories:
        """Brings the memory of every agent in `state` up to `time`, and adds `percepts` to it.

        Args:
            percepts: A result of `see` or `localize`, `Percepts`, a list of those, or None.
            time: In seconds; it never runs backwards.
            state: From an earlier result. Default: no one remembers anything.
            capacity: Records per agent. Default: as last set, at first 32.
            retention: The seconds for which an ordinary record lasts. Default: as last set, at
                first 30.
        """
        request: dict[str, Any] = {field: [] for field in _PERCEPT_FIELDS.values()}
        many = isinstance(percepts, Iterable) and not isinstance(percepts, Table)
        tables: Any = percepts if many else [] if percepts is None else [percepts]
        for table in tables:
            field = next(
                (it for kind, it in _PERCEPT_FIELDS.items() if isinstance(table, kind)), None
            )
            if field is None:
                raise InvalidInput(
                    f"percepts: must be Sightings, Bearings or Percepts, not {type(table).__name__}"
                )
            request[field].append(table)
        request |= {"time": time, "state": state, "capacity": capacity, "retention": retention}
        reply = self._call("remember", request)
        return Memories._of(
            reply["records"], forgotten=Forgotten._of(reply["forgotten"]), state=reply["state"]
        )

    def perceive(
        self,
        agents: Agents,
        entities: Entities | None,
        sounds: Sounds | None = None,
        *,
        time: float,
        state: bytes | None = None,
        tasks: Tasks | None = None,
        scene: Scenes | None = None,
        environment: Environment | None = None,
        seed: int = 0,
        predictable: bool = False,
        explain: bool = False,
        explain_agents: ArrayLike | None = None,
        events_only: bool = False,
        with_motion: bool = False,
        with_meters: bool = False,
        capacity: int | None = None,
        retention: float | None = None,
        exposures: Exposures | None = None,
        losses: Losses | None = None,
    ) -> Tick:
        """One whole tick: what each agent notices, looks at and remembers, and where it goes.

        Args:
            agents: With ids. `forward` is where the body faces; eyes and head are Limen's, unless
                `gaze` is given.
            entities: With ids.
            sounds: With ids: steady ones while they last, and each finite one at least once.
            time: In seconds; it never runs backwards.
            state: From the last tick. `session` carries it for you, and is faster.
            tasks: Behaviours, filters and goals. Agents without one are idle.
            scene: The level: a `Scene`, a `PlacedScene`, or a list of them. Default: open space.
            environment: Light, air, background noise, boxes and volumes. Default: a quiet day.
            seed: Decides each pair's luck, which stays the same from call to call.
            predictable: Makes thresholds sharp, and leaves nothing to luck.
            explain: Gives a row for every pair, perceived or not, with its reason.
            explain_agents: With `explain`, the ids of the agents that get reasons. Default: all.
            events_only: Leaves every table but `events` empty.
            with_motion: With `events_only`, keeps `gaze` and `steering` too.
            with_meters: With `events_only`, keeps `suspicion` and `awareness` too.
            capacity: Records in each agent's memory. Default: as last set, at first 32.
            retention: The seconds for which an ordinary record lasts. Default: as last set, at
                first 30.
            exposures: Replaces Limen's own rays for some pairs.
            losses: Replaces the walls between some pairs.
        """
        return Tick(self._backend.call("perceive", tick_request(self._request(locals()))))

    def session(
        self,
        state: bytes | None = None,
        *,
        record: PathLike | None = None,
        record_bytes: int | None = None,
        **defaults: Any,
    ) -> Session:
        """Carries the state from tick to tick; over gRPC, on a stream that mends itself.

        Args:
            state: From an earlier tick or session. Default: no one knows anything.
            record: A file to record the ticks in, for `limen replay`. An old one is replaced.
            record_bytes: The recording ends, with a warning, before it passes this size. Default
                1 GiB.
            defaults: Keyword arguments of `perceive`, such as `scene`, for every tick.
        """
        return Session(self, state, defaults, record, record_bytes)

    def steer(
        self,
        agents: Agents,
        entities: Entities | None = None,
        *,
        tasks: Tasks,
        time: float,
        state: bytes | None = None,
        scene: Scenes | None = None,
        environment: Environment | None = None,
        seed: int = 0,
        predictable: bool = False,
    ) -> Headings:
        """Which way each agent with a task goes to reach its goal: `perceive`'s steering alone.

        Args:
            agents: Who walks.
            entities: What may be in the way, besides the level.
            tasks: Each agent's `goal`, and how it walks there.
            time: In seconds; it never runs backwards.
            state: From an earlier result, with what was learnt from collisions.
            scene: The level: a `Scene`, a `PlacedScene`, or a list of them. Default: open space.
            environment: Light, air, background noise, boxes and volumes. Default: a quiet day.
            seed: Decides each pair's luck, which stays the same from call to call.
            predictable: Makes thresholds sharp, and leaves nothing to luck.
        """
        require(locals(), "tasks")
        reply = self._call("steer", locals())
        return Headings._of(
            reply["headings"],
            observations=Observations._of(reply["observations"]),
            state=reply["state"],
        )

    def edit_state(
        self,
        *states: bytes,
        keep: ArrayLike | None = None,
        drop: ArrayLike | None = None,
        shift_time: float = 0.0,
        shift_origin: ArrayLike | None = None,
        clear_memory: bool = False,
        forget: ArrayLike | None = None,
    ) -> bytes:
        """Merges states, and changes the result in the order of these arguments.

        Args:
            states: Where several hold an agent, the last wins.
            keep: The ids of the agents to keep. Default: all.
            drop: The ids of agents to drop.
            shift_time: Added to every time, in seconds.
            shift_origin: Added to every position.
            clear_memory: Clears all but what was learnt, so that time may start again.
            forget: The ids of entities that every agent forgets, with no event.
        """
        request = self._request(locals())
        # To the core, an empty list to keep means all.
        if keep is not None and np.size(keep) == 0:
            request["states"] = None
        return bytes(self._backend.call("edit_state", request)["state"])

    def load_scene(self, scene: Scene) -> str:
        """Builds `scene` now, so that no later call has to, and gives its digest.

        Args:
            scene: One `Scene`. An engine from `connect` uploads it.
        """
        require(locals(), "scene")
        return str(
            self._backend.call("load_scene", {"frame": self._frame, "scene": scene})["digest"]
        )

    def prepare(self, scene: Scenes) -> Preparation:
        """Works out now all that later calls would about `scene`. It changes no result.

        Give the whole level, placed as those calls will place it. Only what is new is worked on.
        Other threads may go on calling the engine meanwhile.

        Args:
            scene: A `Scene`, a `PlacedScene`, or a list of them.
        """
        require(locals(), "scene")
        return Preparation(**self._call("prepare", locals()))
