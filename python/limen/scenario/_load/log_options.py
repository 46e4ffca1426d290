"""The table `[log]`."""

from __future__ import annotations

from limen._report.log import FORMATS, TABLES, LogOptions
from limen.scenario._load.contents import Contents
from limen.scenario._load.section import Section, unknown


def read_log_options(section: Section, contents: Contents) -> LogOptions:
    """Which tables and agents a run logs, and how."""
    section.allow(["tables", "agents", "reasons", "format"])
    tables = section.chosen("tables", TABLES, "table") if "tables" in section.values else TABLES
    agents = None
    if "agents" in section.values:
        ids = {it.name: id for id, it in enumerate(contents.things) if it.noun == "agent"}
        agents = tuple(sorted({ids[it] for it in section.chosen("agents", ids, "agent")}))
        if not agents:
            raise section.error("agents", "needs at least one; leave it out to log all")
    if (format := section.text("format", "csv")) not in FORMATS:
        raise section.error("format", unknown("format", format, FORMATS))
    kept = tuple(it for it in TABLES if it in tables)
    return LogOptions(kept, agents, section.flag("reasons", True), format)
