"""Turns any run of ticks into a log, a summary, a replay page and a recording for Rerun."""
