"""Trying changes to a model on words that the change was not fitted to."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from dwug_tools.graph.agreement import ratio
from dwug_tools.pipeline.train.examples import Example
from dwug_tools.scoring.metrics import cluster_scores
from dwug_tools.scoring.spearman import spearman
from widid.geometry import unit
from widid.incremental import cluster_periods
from widid.measures import change_measures
from widid.recipes import Recipe
from widid.tuning import fit_head

FOLDS = 5
FACTORS = (1, 0.9, 1.1, 0.8, 1.25, 0.7, 1.4, 0.6, 1.6, 0.5, 2)
"""The thresholds to try, as multiples of the model's own. A tie goes to the earlier."""
RESAMPLES, SURE = 200, 0.95
"""A gain is clear if it holds in this share of the resamples of the words."""

PAIRS, SENSES, GRADED = "pairs_spearman", "senses_ari", "graded_spearman"
Trial = dict[str, np.ndarray]
"""Each figure on the words as they are, and then on each resample of them. NaN where there is no gold."""


def is_better(trial: Trial, other: Trial, figure: str) -> bool:
    """Whether it clearly gains on this figure, and loses on none."""
    gains = {name: (values - other[name]).round(9) for name, values in trial.items()}
    return (gains[figure] > 0).mean() >= SURE and not any(gain[0] < 0 for gain in gains.values())


def deal_folds(examples: Sequence[Example], seed: int) -> np.ndarray:
    headwords, place = np.unique([example.headword for example in examples], return_inverse=True)
    return (np.random.default_rng(seed).permutation(len(headwords)) % FOLDS)[place]


def fitted_head(examples: Sequence[Example]) -> np.ndarray:
    starts = np.cumsum([0, *(len(example.vectors) for example in examples)])
    return fit_head(
        np.concatenate([example.vectors for example in examples]),
        np.concatenate([example.pairs + start for example, start in zip(examples, starts, strict=False)]),
        np.concatenate([example.relatedness for example in examples]),
    )


def through_unseen_heads(examples: Sequence[Example], folds: np.ndarray) -> list[Example]:
    """Each word under a head that was fitted to the other folds."""
    heads = {
        fold: fitted_head([example for example, home in zip(examples, folds, strict=True) if home != fold])
        for fold in np.unique(folds)
    }
    return [example.mapped(heads[fold]) for example, fold in zip(examples, folds, strict=True)]


class Thresholds:
    """How well each threshold does on each word."""

    def __init__(self, examples: Sequence[Example], recipe: Recipe) -> None:
        assert recipe.clustering.threshold is not None
        self._examples, self._recipe = examples, recipe
        self._values = np.minimum(np.multiply(FACTORS, recipe.clustering.threshold), 2).round(4).tolist()
        self._senses = cache(self._find_senses)
        self._rated = np.array([len(example.senses) > 1 for example in examples])
        self._ari = np.zeros((len(examples), len(FACTORS)))
        for row in np.flatnonzero(self._rated).tolist():
            self._ari[row] = [_ari(examples[row], self._senses(row, value)) for value in self._values]
        count = len(examples)
        drawn = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES)
        self._counts = np.vstack([np.ones(count), drawn])

    def best(self, among: np.ndarray | slice = slice(None)) -> float:
        return self._values[self._ari[among].sum(axis=0).argmax()]

    def untouched(self) -> Trial:
        return self._trial([self._values[0]] * len(self._examples))

    def cross_validated(self, folds: np.ndarray) -> Trial:
        return self._trial([self.best(folds != fold) for fold in folds])

    def _trial(self, thresholds: Sequence[float]) -> Trial:
        examples, counts = self._examples, self._counts
        cosines = [np.einsum("ij,ij->i", *unit(example.vectors)[example.pairs.T]) for example in examples]
        judged = np.concatenate([example.relatedness for example in examples])
        words = np.repeat(np.arange(len(examples)), list(map(len, cosines)))
        ari = self._ari[np.arange(len(examples)), list(map(self._values.index, thresholds))]
        return {
            PAIRS: spearman(judged, np.concatenate(cosines), words, counts),
            SENSES: ratio(counts @ ari, counts @ self._rated),
            GRADED: self._graded(thresholds),
        }

    def _graded(self, thresholds: Sequence[float]) -> np.ndarray:
        """The mean over the data sets, whose gold may be on different scales."""
        by_dataset: dict[int, list[tuple[float, float, int]]] = {}
        for row, example in enumerate(self._examples):
            for pair, gold in example.change.items():
                vectors, labels = example.vectors, self._senses(row, thresholds[row])
                first, second = (example.periods[period] for period in pair)
                found = change_measures(vectors[first], vectors[second], labels[first], labels[second])
                by_dataset.setdefault(example.dataset, []).append((gold, found[self._recipe.measure], row))
        tables = (np.array(rows).T for rows in by_dataset.values())
        values = np.array([spearman(a, b, words.astype(int), self._counts) for a, b, words in tables])
        values = values.reshape(-1, len(self._counts))
        return ratio(np.nansum(values, axis=0), np.isfinite(values).sum(axis=0))

    def _find_senses(self, row: int, threshold: float) -> np.ndarray:
        example, settings = self._examples[row], self._recipe.adjusted(threshold=threshold).clustering
        found = cluster_periods([example.vectors[rows] for rows in example.periods], settings)
        return np.concatenate(found)[np.argsort(np.concatenate(example.periods))]


def _ari(example: Example, labels: np.ndarray) -> float:
    found = [frozenset([str(label)]) for label in labels[list(example.senses)]]
    return cluster_scores(list(example.senses.values()), found)["ari"]
