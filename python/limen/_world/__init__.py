"""The inputs: the tables, scenes and settings that describe the true world."""
