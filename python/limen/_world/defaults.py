"""Defaults of the core that the Python code also computes with."""

# Of `Tasks`.
EYE_HEIGHT_M = 1.65
WALKING_SPEED_M_S = 1.4
# Of `Agents`, at a magnification of 1.
FIELD_OF_VIEW_DEG = 200.0
# Of `Entities`: the length, width and height of a standing person.
PERSON_SIZE_M = (0.3, 0.5, 1.8)
# Of `Engine.remember`: the records that an agent keeps.
MEMORY_CAPACITY = 32
