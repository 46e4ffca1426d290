"""Writes docs/reference.md from the comments of the schema."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs" / "reference.md"
INTRODUCTION = """\
# Reference

Every call, field and column, generated from `proto/limen/v1/limen.proto` by
`python docs/generate_reference.py`. Python's tables and settings have the same fields as these
messages; there an enum is its lower-case name without the prefix, such as `"hidden_by_box"`, and a
missing id is -1. For the arguments of Python's calls, see `help(limen.Engine)`.
"""
# The message that each of Python's classes stands for.
CLASSES = {
    "Agents": "AgentSpec",
    "Arrivals": "Echo",
    "Assignments": "Assignment",
    "AudioBearing": "LocalizeAudioResponse",
    "Auralization": "AuralizeResponse",
    "Bearings": "Bearing",
    "Boxes": "BoxSpec",
    "Categories": "LearntCategory",
    "Entities": "EntitySpec",
    "Environment": "EnvironmentSpec",
    "Events": "PerceptionEvent",
    "Exposures": "PairExposure",
    "Forgotten": "Forgetting",
    "Glances": "Glance",
    "Groups": "PerceivedGroup",
    "Headings": "SteeringHeading",
    "Hearings": "Hearing",
    "Lights": "LightSpec",
    "Losses": "PairLoss",
    "Material": "MaterialSpec",
    "Medium": "MediumSpec",
    "Memories": "Recollection",
    "Observations": "ObstacleObservation",
    "Percepts": "Percept",
    "Preparation": "PrepareResponse",
    "Work": "PerceptionWork",
    "Sightings": "Sighting",
    "Sounds": "SoundSpec",
    "Tasks": "TaskSpec",
    "Tick": "PerceiveResponse",
    "Volumes": "VolumeSpec",
}
_COMMENT = r"((?: *//.*\n)*)"


def _prose(comment: str) -> str:
    return " ".join(re.sub(r" *// ?", "", comment).split())


def render() -> str:
    schema = (ROOT / "proto" / "limen" / "v1" / "limen.proto").read_text()
    blocks = re.findall(_COMMENT + r"(message|enum|service) (\w+) \{\n((?:.*\n)*?)\}", schema)
    lines = [INTRODUCTION, "| In Python | Message |\n|---|---|"]
    lines += [f"| `{name}` | [{it}](#{it.lower()}) |" for name, it in CLASSES.items()] + [""]
    for comment, kind, name, body in sorted(blocks, key=lambda block: block[1] != "service"):
        lines += [f"## {name}\n", f"{_prose(comment)}\n"]
        lines.append(
            "| Value | Meaning |\n|---|---|"
            if kind == "enum"
            else "| Name | Type | Meaning |\n|---|---|---|"
        )
        for meaning, declaration in re.findall(_COMMENT + r" *(\w.*?)(?: = \d+)?;\n", body):
            if call := re.match(r"rpc (\w+)\((.*)\) returns \((.*)\)", declaration):
                cells = [f"`{call[1]}`", f"{call[2]} to {call[3]}"]
            else:
                type_name, _, field = declaration.rpartition(" ")
                cells = [f"`{field}`", *filter(None, [type_name])]
            lines.append(f"| {' | '.join(cells)} | {_prose(meaning)} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(render())
