"""For machine learning: what agents perceive as arrays of fixed shape.

`limen.ml.hide_and_seek` has environments for PettingZoo and Gymnasium, and needs `limen[ml]`.
"""

from limen.ml._observer import Observer

__all__ = ["Observer"]
