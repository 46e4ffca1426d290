"""Human-like perception for virtual agents.

>>> import limen
>>> guard = limen.Agents([0, 0, 1.65])
>>> thief = limen.Entities([20, 0, 0], kind="thief")
>>> limen.Engine().see(guard, thief).kind[0]
'thief'

`Engine` has the calls, and `connect` gives one that uses a server. `limen.plots`, `limen.scenario`
and `limen.ml` are imported by name.
"""

from limen import _native
from limen._base.errors import (
    DeadlineExceeded,
    Error,
    InvalidInput,
    LimitExceeded,
    Overloaded,
    Unauthenticated,
    Unavailable,
)
from limen._base.limits import Limits
from limen._base.table import Table
from limen._engine.engine import Engine
from limen._engine.remote import connect
from limen._engine.session import Session
from limen._results.audio_bearing import AudioBearing
from limen._results.auralization import OCTAVES, Arrivals, Auralization
from limen._results.categories import Assignments, Categories
from limen._results.memories import Forgotten, Memories
from limen._results.preparation import Preparation
from limen._results.senses import Bearings, Hearings, Sightings
from limen._results.tick import (
    AwarenessMeters,
    Events,
    Glances,
    Groups,
    Headings,
    Observations,
    Suspicions,
    Tick,
    Work,
)
from limen._world.agents import Agents
from limen._world.entities import Entities
from limen._world.environment import Environment
from limen._world.fixtures import Boxes, Lights, Volumes
from limen._world.materials import MATERIALS, MEDIA, Material, Medium
from limen._world.scene import PlacedScene, Scene
from limen._world.sounds import Sounds
from limen._world.spectrum import BANDS, PRESETS, Spectrum
from limen._world.supplied import Exposures, Losses, Percepts
from limen._world.tasks import Tasks

__version__: str = _native.version()

__all__ = [
    "BANDS",
    "MATERIALS",
    "MEDIA",
    "OCTAVES",
    "PRESETS",
    "Agents",
    "Arrivals",
    "Assignments",
    "AudioBearing",
    "Auralization",
    "AwarenessMeters",
    "Bearings",
    "Boxes",
    "Categories",
    "DeadlineExceeded",
    "Engine",
    "Entities",
    "Environment",
    "Error",
    "Events",
    "Exposures",
    "Forgotten",
    "Glances",
    "Groups",
    "Headings",
    "Hearings",
    "InvalidInput",
    "Lights",
    "LimitExceeded",
    "Limits",
    "Losses",
    "Material",
    "Medium",
    "Memories",
    "Observations",
    "Overloaded",
    "Percepts",
    "PlacedScene",
    "Preparation",
    "Scene",
    "Session",
    "Sightings",
    "Sounds",
    "Spectrum",
    "Suspicions",
    "Table",
    "Tasks",
    "Tick",
    "Unauthenticated",
    "Unavailable",
    "Volumes",
    "Work",
    "connect",
]

# Tracebacks then show the name to catch, not a private module.
for _public in map(globals().get, __all__):
    if isinstance(_public, type) and issubclass(_public, Error):
        _public.__module__ = __name__
