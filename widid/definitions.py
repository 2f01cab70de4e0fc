"""Dictionary definitions in the space of the uses, and the definition that each use is nearest to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from widid.clustering import sample_rows
from widid.embedding import embed
from widid.errors import WididError
from widid.geometry import unit
from widid.recipes import Embedding
from widid.usage import Usage

NOVEL_BELOW = 0.3
"""For a trained encoder: a use less similar than this to its definition has a sense that is not listed."""

_HEAD_START = 0.35
"""How much is taken off of a definition's similarity to the bare lemma, and again of that to the mean use."""
_SHARPNESS, _BLOCK = 20, 1024


@dataclass(frozen=True, eq=False)
class Matches:
    """For each use: its definition's number, its similarity to it, and whether even that is too low."""

    nearest: np.ndarray
    similarity: np.ndarray
    novel: np.ndarray


def match_definitions(
    words: Sequence[tuple[str, np.ndarray, Sequence[str]]],
    settings: Embedding,
    *,
    cache: bool = True,
    device: str = "auto",
) -> list[Matches]:
    """For each lemma, the vectors of its uses under these settings, and its definitions in any language."""
    entries = [(lemma, text) for lemma, _, definitions in words for text in definitions]
    # A trained encoder that saw the lemma would give every definition much of the word's commonest sense.
    hidden = replace(settings, views=(replace(settings.views[0], target="mask"),))
    frames = [
        Usage(before + lemma + after, len(before), len(before + lemma), lemma)
        for lemma, text in entries
        for before, after in (("", f": {text}"), ("", f", {text}"), (f"{text}: ", ""))
    ]
    read = embed(frames, hidden if settings.adapter else settings, cache=cache, device=device)
    targets = unit(unit(read).reshape(len(entries), 3, -1).sum(axis=1))
    bare = embed(
        [Usage(lemma, 0, len(lemma), lemma) for lemma, *_ in words], settings, cache=cache, device=device
    )
    if widths := {vectors.shape[1] for _, vectors, _ in words} - {targets.shape[1]}:
        raise WididError(
            f"Vectors of length {min(widths)} are not this model's, which has {targets.shape[1]}."
        )
    ends = np.cumsum([len(definitions) for *_, definitions in words])
    return [
        _match(unit(vectors), own, lemma, NOVEL_BELOW if settings.adapter else -np.inf)
        for (_, vectors, _), own, lemma in zip(words, np.split(targets, ends[:-1]), unit(bare), strict=True)
    ]


def _match(points: np.ndarray, targets: np.ndarray, lemma: np.ndarray, novel_below: float) -> Matches:
    """A definition that is near to all of a word's uses, by its wording alone, must not win them all."""
    similarities = _among_neighbours(points, points @ targets.T)
    nearest = (similarities - _HEAD_START * targets @ (lemma + points.mean(axis=0))).argmax(axis=1)
    similarity = similarities[np.arange(len(points)), nearest]
    return Matches(nearest, similarity, similarity < novel_below)


def _among_neighbours(points: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Each use's values, averaged with those of the uses that lie close to it."""
    rows = np.lexsort(points.T[:8])[sample_rows(len(points))]
    # A use counts for itself, also where it is not in the sample.
    own = ~np.isin(np.arange(len(points)), rows)[:, None]
    sums, totals, neighbours = values * own, own.astype(np.float32), points[rows]
    for start in range(0, len(points), _BLOCK):
        block = slice(start, start + _BLOCK)
        weights = np.exp(_SHARPNESS * (points[block] @ neighbours.T - 1))
        sums[block] += weights @ values[rows]
        totals[block] += weights.sum(axis=1, keepdims=True)
    return sums / totals
