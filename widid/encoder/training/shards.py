"""Vectors that take long to compute, kept on disk so that an interrupted run resumes."""

import hashlib
import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch

_Item = TypeVar("_Item")
_log = logging.getLogger("widid")


def in_shards(
    items: Sequence[_Item], size: int, compute: Callable[[Sequence[_Item]], np.ndarray], folder: Path
) -> torch.Tensor:
    """A shard is known by its items alone, so `folder` must be the computation's own."""
    folder.mkdir(parents=True, exist_ok=True)
    shards = []
    for start in range(0, len(items), size):
        own = items[start : start + size]
        path = folder / f"{hashlib.sha256(repr(own).encode()).hexdigest()[:16]}.npy"
        if not path.exists():
            np.save(path.with_suffix(".part.npy"), compute(own))
            path.with_suffix(".part.npy").replace(path)
            _log.info(f"vectors in {folder.name}: {start + len(own):,} of {len(items):,}")
        shards.append(torch.from_numpy(np.load(path)))
    return torch.cat(shards)
