"""The search behind the default's measure and senses, judged by leaving one data set out."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from benchmarks.harness import DATA, print_table
from dwug_tools.formats.dwug import read_dataset
from dwug_tools.graph.change import gain_and_loss, scaled_thresholds
from dwug_tools.model import NOISE
from dwug_tools.periods import dataset_periods
from dwug_tools.pipeline.predict.uses import embed_words
from widid.incremental import cluster_periods
from widid.measures import jsd, sense_counts, vector_measures
from widid.recipes import Clustering, get_recipe

DEFAULT = get_recipe()
CLUSTERED = ("dwug_en", "nordiachange_1", "dwug_de_sense")


class Judged(NamedTuple):
    """A word's vectors by period, its gold senses in the same order, and its gold scores."""

    periods: list[np.ndarray]
    senses: np.ndarray
    gold: pd.Series


def judged_words(name: str) -> Iterator[Judged]:
    dataset = read_dataset(DATA / name)
    vectors, gold = embed_words(dataset), dataset.stats["stats_groupings"].set_index("lemma")
    for lemma, word in dataset.words.items():
        uses = word.uses.reset_index().sort_values(["context", "indexes_target_token"])
        parts = [uses[uses["grouping"] == period] for period in dataset_periods(dataset)]
        senses = pd.concat(parts)["identifier"].map(word.cluster_of() if name in CLUSTERED else {})
        yield Judged([vectors[lemma][part.index] for part in parts], senses.to_numpy(), gold.loc[lemma])


def graded_scores(name: str, words: list[Judged]) -> pd.Series:
    gold = [float(w.gold["change_graded"]) if name in CLUSTERED else -float(w.gold["COMPARE"]) for w in words]
    found = pd.DataFrame([vector_measures(*word.periods) for word in words])
    return found.corrwith(pd.Series(gold), method="spearman")


def sense_scores(words: list[Judged], settings: Clustering) -> dict[str, float]:
    rows = []
    for word in words:
        labels, known = cluster_periods(word.periods, settings), word.senses != NOISE
        (before, after), found = sense_counts(*labels), np.concatenate(labels)[known]
        limits = [limit for part in labels for limit in scaled_thresholds(len(part))]
        changed = any(gain_and_loss(before, after, *limits)) and jsd(before, after) >= DEFAULT.least_jsd
        rows.append(
            {
                "ARI": adjusted_rand_score(word.senses[known], found),
                "binary": changed == float(word.gold["change_binary"]),
                "one sense kept whole": len(set(found)) == 1 if len(set(word.senses[known])) == 1 else np.nan,
                "jsd": jsd(before, after),
                "gold": float(word.gold["change_graded"]),
            }
        )
    table = pd.DataFrame(rows, dtype=float)
    return {**table.iloc[:, :3].mean(), "JSD": table["jsd"].corr(table["gold"], method="spearman")}


def report(title: str, tables: Mapping[str, pd.DataFrame], default: str, aims: list[str]) -> None:
    """Each data set's table has a row for each candidate. The mean of the columns `aims` chooses."""
    merits = pd.DataFrame({name: table[aims].mean(axis=1) for name, table in tables.items()})
    rows = []
    for name, table in tables.items():
        best = merits.drop(columns=name).mean(axis=1).idxmax()
        rows += [
            {"data set": name, "choice": f"the default: {default}", **table.loc[default]},
            {"data set": name, "choice": f"best on the others: {best}", **table.loc[best]},
        ]
    print_table(f"{title}: the best of {len(merits)} on all sets is {merits.mean(axis=1).idxmax()}", rows)


def described(settings: Clustering) -> str:
    return f"threshold {settings.threshold}{' relative' * settings.relative}, reach {settings.reach}"


def main() -> None:
    words = {name: list(judged_words(name)) for name in (*CLUSTERED, "rusemshift_1")}
    graded = {name: graded_scores(name, own).to_frame("Spearman") for name, own in words.items()}
    report("Graded change", graded, DEFAULT.measure, ["Spearman"])
    cuts = [*product((0.25, 0.3, 0.35), [False]), *product((0.31, 0.35, 0.39, 0.43), [True])]
    candidates = [DEFAULT.clustering] + [
        replace(DEFAULT.clustering, threshold=threshold, relative=relative, reach=reach)
        for (threshold, relative), reach in product(cuts, (None, 0.5, 0.6))
    ]
    senses = {
        name: pd.DataFrame({described(own): sense_scores(words[name], own) for own in candidates}).T
        for name in CLUSTERED
    }
    report("Senses", senses, described(DEFAULT.clustering), ["ARI", "JSD", "binary"])


if __name__ == "__main__":
    main()
