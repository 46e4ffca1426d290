"""Turns the log of a run into a summary, CSV files and a replay page."""
