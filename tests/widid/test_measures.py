import numpy as np
import pytest
from scipy.spatial.distance import cdist, cosine, jensenshannon

from widid.errors import WididError
from widid.measures import MEASURES, change_measures, jsd, njsd


@pytest.mark.parametrize("seed", range(5))
def test_measures_equal_their_definitions(seed):
    random = np.random.default_rng(seed)
    vectors = random.normal(1, 1, (17, 8)), random.normal(0.5, 1, (23, 8))
    labels = random.integers(3, size=17), random.integers(1, 5, size=23)
    prototypes = [
        np.array([v[n == k].mean(axis=0) for k in set(n)]) for v, n in zip(vectors, labels, strict=True)
    ]
    diversity = [np.mean([cosine(row, rows.mean(axis=0)) for row in rows]) for rows in prototypes]
    distances, between_means = cdist(*vectors, "cosine"), cosine(*(rows.mean(axis=0) for rows in vectors))
    expected = {
        "jsd": jensenshannon(*(np.bincount(part, minlength=5) for part in labels), base=2),
        "apdp": cdist(*prototypes, "cosine").mean(),
        "apdp_canberra": cdist(*prototypes, "canberra").mean(),
        "pdis": cosine(*(rows.mean(axis=0) for rows in prototypes)),
        "pdiv": abs(diversity[0] - diversity[1]),
        "apd": distances.mean(),
        "prt": between_means,
        "apd_prt": (distances.mean() + between_means) / 2,
        "amd": (distances.min(axis=0).mean() + distances.min(axis=1).mean()) / 2,
    }
    expected |= {"njsd": njsd(*vectors), "njsd_prt": njsd(*vectors) * between_means**0.5}
    expected["njsd_apd_prt"] = njsd(*vectors) * expected["apd_prt"] ** 0.5
    assert change_measures(*vectors, *labels) == pytest.approx(expected, abs=1e-5)


def test_jsd_is_on_the_scale_of_gold():
    assert jsd(np.array([10, 0]), np.array([7, 4])) == pytest.approx(0.45957402378585516, abs=1e-12)


@pytest.mark.parametrize(
    "counts", [([10, 0], [7, 4]), ([5, 5], [20, 20]), ([3, 0], [0, 2]), ([2400, 600], [9, 9])]
)
def test_among_clear_senses_neighbours_give_the_jsd_of_the_senses(counts):
    earlier, later = (np.repeat(np.eye(2), own, axis=0) for own in counts)
    assert njsd(earlier, later) == pytest.approx(jensenshannon(*counts, base=2), abs=1e-6)


def test_one_use_in_each_period_still_gives_a_score_that_grows_with_distance():
    scores = [njsd(np.array([[1, 0]]), np.array([[1, step]])) for step in (0, 0.5, 1, 2)]
    assert scores == sorted(set(scores))


def test_identical_uses_have_not_changed():
    vectors, labels = np.tile(np.random.default_rng(0).normal(size=768), (7, 1)), np.zeros(7, dtype=int)
    scores = change_measures(vectors, vectors[:3], labels, labels[:3])
    assert scores == pytest.approx(dict.fromkeys(MEASURES, 0), abs=1e-9)


def test_an_empty_period_has_no_measure():
    with pytest.raises(WididError, match="each period"):
        change_measures(np.ones((2, 3)), np.ones((0, 3)), np.zeros(2), np.zeros(0))
