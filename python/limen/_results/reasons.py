"""The reasons for results, in words."""

from __future__ import annotations

from limen._base.arrays import Ints, Objects

REASON_WORDS = {
    "seen": "in sight",
    "touching": "close enough to touch",
    "own_body": "its own body",
    "out_of_range": "beyond the range cap",
    "out_of_view": "outside the field of view",
    "hidden_by_scene": "hidden by the level",
    "hidden_by_box": "hidden by box {}",
    "hidden_by_body": "hidden by entity {}",
    "hidden_by_volume": "dimmed by volume {}",
    "too_dark": "too dark",
    "too_hazy": "lost in the haze",
    "too_peripheral": "too far from the line of gaze",
    "too_faint": "too small or faint at that distance",
    "unattended": "visible, but attention is elsewhere",
    "unnoticed": "not yet noticed",
    "dazzled": "lost in glare",
    "unadapted": "too dark for eyes that are used to the light",
    "camouflaged": "lost in the clutter round it",
    "heard": "above the masked threshold",
    "own_sound": "its own sound",
    "outside_hearing": "outside the range of hearing",
    "muffled": "muffled by what is in the way",
    "too_quiet": "too quiet, even in silence",
    "masked_by_ambient": "masked by the background",
    "masked_by_sound": "masked by sound {}",
    "refracted": "bent away by the wind or weather",
}


def in_words(reasons: Objects, causes: Ints) -> list[str]:
    """Each reason in words, with the id of its cause where it has one."""
    return [
        REASON_WORDS[reason].format(cause) for reason, cause in zip(reasons, causes, strict=True)
    ]
