"""Scenario files: a level, agents, routes and sounds in TOML, played to a log and a replay."""

from limen.scenario._scenario import SHIPPED, Run, Scenario, load

__all__ = ["SHIPPED", "Run", "Scenario", "load"]
