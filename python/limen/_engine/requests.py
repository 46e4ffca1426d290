"""Turns the arguments of calls into the fields of requests."""

from __future__ import annotations

import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limen._base.errors import InvalidInput
from limen._base.files import PathLike, errors_naming, read_bytes
from limen._base.limits import Limits
from limen._base.table import Table
from limen._world.input_table import Input


def endpoint_fields(endpoint: object) -> object:
    """A position stands for a plain source or listener there."""
    return endpoint if isinstance(endpoint, Table) else {"position": endpoint}


def audio_fields(audio: PathLike | ArrayLike | None, limits: Limits | None) -> dict[str, object]:
    """A file's bytes, or samples."""
    if not isinstance(audio, str | os.PathLike):
        return {"samples": audio}
    with errors_naming(audio) as file:
        return {"recording": read_bytes(file, (limits or Limits()).file_bytes)}


def stereo_fields(audio: PathLike | ArrayLike, limits: Limits | None) -> dict[str, object]:
    """A file's bytes, or left and right samples in turn."""
    if isinstance(audio, str | os.PathLike):
        return audio_fields(audio, limits)
    try:
        # The mask is kept, for the native module to refuse.
        samples: NDArray[Any] = np.ma.asarray(audio)
    except ValueError as error:
        raise InvalidInput("audio: every row must have a left and a right sample") from error
    if samples.ndim != 2 or samples.shape[1] != 2:
        raise InvalidInput(f"audio: must have the shape [samples, 2], not {list(samples.shape)}")
    return {"samples": samples.reshape(-1)}


def tick_request(request: dict[str, Any]) -> dict[str, Any]:
    """Refuses tables without ids: row numbers shift from tick to tick as things come and go."""
    for name in ("agents", "entities", "sounds"):
        for it in request[name] if isinstance(request[name], list) else [request[name]]:
            if isinstance(it, Input) and not it._has_ids and len(it):
                raise InvalidInput(f"{name}.id: is required in perceive, to follow each over time")
    return request
