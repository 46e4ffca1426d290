"""The first release's hide and seek, read from git and run on today's engine."""

import subprocess
import sys
from pathlib import Path
from types import ModuleType

RELEASE = "fabf506"
# Where its private imports are now.
_MOVED = {
    "limen._errors": "limen._base.errors",
    "limen._files": "limen._base.files",
    "limen._table": "limen._base.arrays",
    "limen.scenario._entry": "limen._base.errors",
    "limen.scenario._level": "limen._world.blocks",
    "limen.ml.": "released_",
}


def hide_and_seek() -> ModuleType:
    """That module, with the `Observer` and the arena of its time."""
    for name in ("_blocks", "_observer", "_arena", "hide_and_seek"):
        command = ["git", "show", f"{RELEASE}:python/limen/ml/{name}.py"]
        source = subprocess.check_output(command, cwd=Path(__file__).parent, text=True)
        for old, new in _MOVED.items():
            source = source.replace(f"from {old}", f"from {new}")
        module = sys.modules[f"released_{name}"] = ModuleType(f"released_{name}")
        exec(source, vars(module))
    return module
