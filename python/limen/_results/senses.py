"""What `Engine.see`, `Engine.hear` and `Engine.localize` return."""

from __future__ import annotations

from limen._base.arrays import Bools, Floats, Ints, Objects
from limen._base.table import Table
from limen._results.reasons import in_words


class Sightings(Table):
    """What `Engine.see` returns, sorted by agent and entity."""

    _shown = (
        "agent",
        "entity",
        "level",
        "visibility",
        "exposure",
        "distance",
        "azimuth",
        "kind",
        "reason",
    )

    agent: Ints
    entity: Ints
    level: Ints
    visibility: Floats
    exposure: Floats
    distance: Floats
    azimuth: Floats
    elevation: Floats
    eccentricity: Floats
    contrast: Floats
    position: Floats
    point: Floats
    kind: Objects
    team: Objects
    attributes: Objects
    priority: Floats
    reason: Objects
    blocker: Ints
    awareness: Floats
    illuminance: Floats

    def why(self) -> list[str]:
        """Each row's reason in words, such as "hidden by box 7"."""
        return in_words(self.reason, self.blocker)


class Hearings(Table):
    """What `Engine.hear` returns, sorted by agent and sound."""

    _shown = ("agent", "sound", "audible", "noticed", "margin", "level", "delay", "kind", "reason")

    agent: Ints
    sound: Ints
    start: Floats
    audible: Bools
    noticed: Bools
    margin: Floats
    probability: Floats
    snr: Floats
    level: Floats
    delay: Floats
    doppler: Floats
    kind: Objects
    reason: Objects
    masker: Ints
    spectrum: Floats
    intelligibility: Floats
    excitation: Floats
    threshold: Floats
    loudness: Floats

    def why(self) -> list[str]:
        """Each row's reason in words, such as "masked by sound 3"."""
        return in_words(self.reason, self.masker)


class Bearings(Table):
    """What `Engine.localize` returns, sorted by agent and sound."""

    _shown = ("agent", "sound", "azimuth", "elevation", "distance", "uncertainty", "kind")

    agent: Ints
    sound: Ints
    start: Floats
    azimuth: Floats
    elevation: Floats
    distance: Floats
    position: Floats
    uncertainty: Floats
    distance_uncertainty: Floats
    confusion: Floats
    itd: Floats
    ild: Floats
    level: Floats
    kind: Objects
    priority: Floats
    reason: Objects
    margin: Floats
    noticed: Bools
    intelligibility: Floats
    snr: Floats
    masker: Ints
    loudness: Floats

    def why(self) -> list[str]:
        """Each row's reason in words, such as "masked by sound 3"."""
        return in_words(self.reason, self.masker)
