"""Reads a scenario's TOML and CSV files, and checks them, into a `Definition`."""
