"""Who perceives."""

from __future__ import annotations

from collections.abc import Iterable
from typing import ClassVar

from numpy.typing import ArrayLike

from limen._base.arrays import Floats, Ints
from limen._base.table import Readers
from limen._world.columns import Audiogram, Text, audiograms, names_or_none, read_audiogram
from limen._world.input_table import Column, Input, Writers


class Agents(Input):
    """Observers and listeners.

    Args:
        position: The eyes and ears.
        forward: Where the head points. Default: the frame's forward.
        up: The top of the head. Default: the frame's up.
        gaze: Where the eyes point. Default: along `forward`.
        id: Unique among all agents of a call, whatever their world.
        world: Only things in the same world are perceived. Default 0.
        body: The id of the entity that is this agent, or carries it.
        team: The agent's side.
        velocity: Per second; it shifts pitch.
        field_of_view: Full width of the visual field, in degrees. Default 200 / magnification.
        field_above: Its reach above the gaze, in degrees. Default 60 / magnification.
        field_below: Its reach below the gaze, in degrees. Default 75 / magnification.
        sight_range: Nothing whose middle is further away is seen. Default: no cap.
        touch_range: A body this near is detected in any light and direction. Default 0.5 m.
        acuity: Sharpness of sight; 0.5 needs things twice as large. Default 1.
        magnification: Of binoculars or a scope. Default 1.
        light_gain: The factor by which night goggles brighten the scene. Default 1.
        age: In years. Default 20.
        sex: "male", "female" or "average" (the default), for hearing loss by age.
        loss_percentile: The percentage of like people who have less loss by age and noise, from 1
            to 99. Default 50.
        noise_exposure: Past noise at work, in dBA over 8 hours a day, up to 100. Default 0.
        noise_years: The years of that noise. Default 10.
        standard_audiogram: A typical loss, which replaces that by age and noise: "N1" (very mild)
            to "N7" (profound), or the steeply sloping "S1" to "S3".
        audiogram: Measured loss, which replaces all of those: {Hz: dB HL}, a loss for each of
            `BANDS`, or one flat loss. 31 plain numbers are one audiogram, never 31 flat ones.
        protector: "earplugs" or "earmuffs", on both ears.
        deaf_ear: "left" or "right".
        hearing_range: Sounds from further away are not heard and do not mask. Default: no cap.
        hearing_gain: Added to all sound at the ears, in dB. Default 0.
        notice_margin: The margin at which a sound is noticed, in dB. Default 10.
        distance_ratio: Judged distance per unit of true distance beyond 15 m. Default 0.7.
        refresh: The seconds between its looks in `perceive`, up to 10. Default: every tick.
        threshold_factor: Multiplies the least contrast that it detects, where 1 is someone who
            searches for seconds. Default: 3.6 for small things, and 1 for large ones.
        range_error: How far off its judgement of a far thing's distance usually is, as a share.
            Default 0.
        localization_error: Scales the errors of its heard bearings and distances; 0 is none.
            Default 1.
    """

    _kind = "Agent"
    _name = "agents"
    _readers: ClassVar[Readers] = {"audiogram": read_audiogram}
    _writers: ClassVar[Writers] = {
        "audiogram": audiograms,
        **dict.fromkeys(("standard_audiogram", "protector", "deaf_ear"), names_or_none),
    }
    id: Ints
    position: Floats

    def __init__(
        self,
        position: ArrayLike,
        forward: Column = None,
        *,
        up: Column = None,
        gaze: Column = None,
        id: Column = None,
        world: Column = None,
        body: Column = None,
        team: Text | None = None,
        velocity: Column = None,
        field_of_view: Column = None,
        field_above: Column = None,
        field_below: Column = None,
        sight_range: Column = None,
        touch_range: Column = None,
        acuity: Column = None,
        magnification: Column = None,
        light_gain: Column = None,
        age: Column = None,
        sex: Text | None = None,
        loss_percentile: Column = None,
        noise_exposure: Column = None,
        noise_years: Column = None,
        standard_audiogram: Text | None = None,
        audiogram: Audiogram | Iterable[Audiogram | None] | None = None,
        protector: Text | None = None,
        deaf_ear: Text | None = None,
        hearing_range: Column = None,
        hearing_gain: Column = None,
        notice_margin: Column = None,
        distance_ratio: Column = None,
        refresh: Column = None,
        threshold_factor: Column = None,
        range_error: Column = None,
        localization_error: Column = None,
    ) -> None:
        self._set(locals())
