"""Plays a `Definition` tick by tick, and keeps the log."""
