"""What a measure of change scores with the periods dealt at random, when nothing has changed."""

from contextlib import suppress
from itertools import combinations

import numpy as np
import pandas as pd

from dwug_tools.formats.predictions import Prediction
from dwug_tools.graph.dealing import dealt_periods
from dwug_tools.periods import period_pair_name
from widid.errors import ConvergenceError
from widid.geometry import unit
from widid.incremental import cluster_periods
from widid.measures import MEASURES, change_measures, jsd, sense_counts, vector_measures
from widid.recipes import Clustering

DEALS_OF_MEANS, DEALS_OF_VECTORS = 200, 20
"""For the measures that need only each period's mean, and for the others."""


def dealt_score(
    vectors: np.ndarray,
    labels: np.ndarray,
    later: np.ndarray,
    documents: np.ndarray | None,
    measure: str,
    seed: int,
    clustering: Clustering | None = None,
) -> float:
    """The mean of a measure over the deals. `clustering` is how the `labels` were found."""
    of_means = measure in ("apd", "prt", "apd_prt")
    deals = dealt_periods(later, documents, DEALS_OF_MEANS if of_means else DEALS_OF_VECTORS, seed)
    if not of_means:
        return float(np.mean([_measured(measure, vectors, labels, deal, clustering) for deal in deals]))
    sides = np.array([~deals, deals], dtype=np.float32)
    sides /= sides.sum(axis=-1, keepdims=True)
    apd, prt = (
        max(1 - float((first * second).sum(axis=1).mean()), 0)
        for first, second in (sides @ unit(vectors), unit(sides @ vectors))
    )
    return {"apd": apd, "prt": prt, "apd_prt": (apd + prt) / 2}[measure]


def dealt_column(prediction: Prediction, column: str) -> pd.Series | None:
    """A column of the scores as it would be with dealt periods, or None if that cannot be known."""
    scores = prediction.scores
    if "change_chance" in scores and scores[column].equals(scores["change_graded"]):
        return scores["change_chance"]
    recipe = prediction.run.get("recipe", {})
    measure = recipe.get("measure") if column == "change_graded" else column
    pairs = {period_pair_name(*pair): pair for pair in combinations(prediction.run.get("periods", ()), 2)}
    if not (measure in MEASURES and pairs and prediction.vectors):
        return None
    settings = recipe.get("clustering", {})
    clustering = Clustering(**settings) if settings.get("method") == "app" else None
    dealt = pd.Series(np.nan, scores.index)
    for row, lemma, grouping in scores.loc[scores[column].notna(), ["lemma", "grouping"]].itertuples():
        uses = prediction.clusters[lemma]
        labels, periods = uses["cluster"].to_numpy(int), uses["grouping"].to_numpy()
        both, later = np.isin(periods, pairs[grouping]), periods == pairs[grouping][1]
        vectors = prediction.vectors[lemma][both]
        dealt[row] = dealt_score(vectors, labels[both], later[both], None, measure, 0, clustering)
    return dealt


def _measured(
    measure: str, vectors: np.ndarray, labels: np.ndarray, later: np.ndarray, clustering: Clustering | None
) -> float:
    periods, senses = [vectors[~later], vectors[later]], [labels[~later], labels[later]]
    if measure in ("amd", "njsd", "njsd_prt", "njsd_apd_prt"):
        return vector_measures(*periods)[measure]
    # Senses found period by period lean towards the periods, which is part of what chance gives.
    if clustering and clustering.method == "app":
        with suppress(ConvergenceError):
            senses = cluster_periods(periods, clustering)
    return jsd(*sense_counts(*senses)) if measure == "jsd" else change_measures(*periods, *senses)[measure]
