"""Measures of change between two periods. Each period needs at least one use."""

import numpy as np

from widid.errors import WididError
from widid.geometry import group_sums, unit

MEASURES = (
    "jsd",
    "apdp",
    "apdp_canberra",
    "pdis",
    "pdiv",
    "apd",
    "prt",
    "apd_prt",
    "amd",
    "njsd",
    "njsd_prt",
    "njsd_apd_prt",
)
_BLOCK = 2**24
_MOST_NEIGHBOURS, _BANDWIDTH, _OWN_LEAD = 1000, 0.03, 0.05


def cosine_distance(first: np.ndarray, second: np.ndarray) -> float:
    return apd(first[None], second[None])


def apd(earlier: np.ndarray, later: np.ndarray) -> float:
    """The mean cosine distance over all pairs, which is linear in the unit vectors."""
    first, second = (unit(rows).mean(axis=0, dtype=np.float64) for rows in (earlier, later))
    return _distance(1 - first @ second)


def prt(earlier: np.ndarray, later: np.ndarray) -> float:
    """The cosine distance between the periods' mean vectors."""
    return cosine_distance(earlier.mean(axis=0, dtype=np.float64), later.mean(axis=0, dtype=np.float64))


def amd(earlier: np.ndarray, later: np.ndarray) -> float:
    """A use's distance to the nearest use of the other period, averaged each way and then over both."""
    first, second = unit(earlier), unit(later)
    forward, backward = [], np.full(len(second), -1, dtype=np.float32)
    rows = max(1, _BLOCK // len(second))
    for start in range(0, len(first), rows):
        similarity = first[start : start + rows] @ second.T
        forward.append(similarity.max(axis=1))
        backward = np.maximum(backward, similarity.max(axis=0))
    return _distance(1 - (np.concatenate(forward).mean() + backward.mean()) / 2)


def jsd(earlier_counts: np.ndarray, later_counts: np.ndarray) -> float:
    """The Jensen-Shannon distance, base 2, between two periods' counts of the same senses."""
    shares = np.array([earlier_counts, later_counts], dtype=np.float64)
    shares /= shares.sum(axis=1, keepdims=True)
    ratios = np.divide(shares, shares.mean(axis=0), out=np.ones_like(shares), where=shares > 0)
    return float(np.sqrt(np.clip((shares * np.log2(ratios)).sum() / 2, 0, 1)))


def njsd(earlier: np.ndarray, later: np.ndarray) -> float:
    """The Jensen-Shannon distance with each use's neighbourhood in place of its sense.

    The divergence is what a sense tells of the period, so it is 1 less the mean entropy of the periods
    around a use. A neighbour's weight falls off with its distance beyond that of the nearest one.
    """
    parts = [unit(rows[:: -(-len(rows) // _MOST_NEIGHBOURS)]) for rows in (earlier, later)]
    points, sizes = np.concatenate(parts), [len(part) for part in parts]
    similarity = (points @ points.T).astype(np.float64)
    np.fill_diagonal(similarity, -1)
    nearest = similarity.max(axis=1)
    # At its true distance of 0, a use would outweigh all of its neighbours.
    np.fill_diagonal(similarity, nearest + _OWN_LEAD * (1 - nearest))
    periods = np.repeat(np.eye(2) / sizes, sizes, axis=0)
    shares = np.exp((similarity - 1) / _BANDWIDTH) @ periods
    shares /= shares.sum(axis=1, keepdims=True)
    entropy = -(shares * np.log2(shares)).sum(axis=1)
    return _distance(1 - periods.mean(axis=1) @ entropy) ** 0.5


def sense_counts(earlier_labels: np.ndarray, later_labels: np.ndarray) -> np.ndarray:
    """Uses per period (two rows) and sense."""
    senses, place = np.unique(np.concatenate([earlier_labels, later_labels]), return_inverse=True)
    return np.array(
        [np.bincount(part, minlength=len(senses)) for part in np.split(place, [len(earlier_labels)])]
    )


def period_prototypes(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The mean of one period's uses in each sense."""
    return group_sums(vectors, labels)[1] / np.unique(labels, return_counts=True)[1][:, None]


def vector_measures(earlier: np.ndarray, later: np.ndarray) -> dict[str, float]:
    """The measures that need no clustering."""
    if not (len(earlier) and len(later)):
        raise WididError("Change needs at least one use in each period.")
    spread, drift, parting = apd(earlier, later), prt(earlier, later), njsd(earlier, later)
    # APD alone ranks a stable word with varied uses high, and PRT alone overlooks a sense that is rare.
    both = (spread + drift) / 2
    return {
        "apd": spread,
        "prt": drift,
        "apd_prt": both,
        "amd": amd(earlier, later),
        "njsd": parting,
        "njsd_prt": parting * drift**0.5,
        "njsd_apd_prt": parting * both**0.5,
    }


def change_measures(
    earlier: np.ndarray, later: np.ndarray, earlier_labels: np.ndarray, later_labels: np.ndarray
) -> dict[str, float]:
    """All of `MEASURES`."""
    plain = vector_measures(earlier, later)
    first, second = period_prototypes(earlier, earlier_labels), period_prototypes(later, later_labels)
    diversity = [apd(rows, rows.mean(axis=0, keepdims=True)) for rows in (first, second)]
    return {
        "jsd": jsd(*sense_counts(earlier_labels, later_labels)),
        "apdp": apd(first, second),
        "apdp_canberra": float(np.mean([_canberra(row, second) for row in first])),
        "pdis": prt(first, second),
        "pdiv": abs(diversity[0] - diversity[1]),
        **plain,
    }


def _canberra(row: np.ndarray, others: np.ndarray) -> np.ndarray:
    return (np.abs(row - others) / np.maximum(np.abs(row) + np.abs(others), 1e-300)).sum(axis=1)


def _distance(value: float) -> float:
    # Below float32's rounding, identical uses would be ranked by noise.
    return float(value) if value > 1e-6 else 0.0
