"""What training asks of the vectors."""

from collections.abc import Callable, Sequence

import torch
from torch.nn import functional

from widid.encoder.training.examples import TagWeights
from widid.encoder.training.sources import Tag, WordNet

_SHARPNESS = 16
_OTHER_WORDS = 0.5
_PAIRS = 15
_REMEMBERED = 3


class SenseLoss:
    """A use should be nearer to its definition than to its lemma's others, and to all those in the batch."""

    def __init__(
        self,
        wordnet: WordNet,
        senses: Sequence[str],
        definitions: torch.Tensor,
        weights: TagWeights,
    ) -> None:
        self._wordnet, self._definitions, self._weights = wordnet, definitions, weights
        self.width = definitions.shape[1]
        self._numbers = {sense: number for number, sense in enumerate(senses)}

    def targets(self, tags: Sequence[Tag]) -> torch.Tensor:
        return self._definitions[[self._numbers[tag.sense] for tag in tags]]

    def weights(self, tags: Sequence[Tag]) -> torch.Tensor:
        return torch.tensor([self._weights[tag.lemma, tag.sense] for tag in tags])

    def __call__(self, vectors: torch.Tensor, tags: Sequence[Tag]) -> torch.Tensor:
        rivals = [{tag.sense, *self._wordnet.senses[tag.lemma]} for tag in tags]
        columns = {sense: column for column, sense in enumerate(sorted(set().union(*rivals)))}
        of_others = torch.ones(len(tags), len(columns), dtype=torch.bool)
        cells = [(row, columns[sense]) for row, own in enumerate(rivals) for sense in own]
        of_others[torch.tensor(cells).unbind(dim=1)] = False
        logits = _SHARPNESS * vectors @ self._definitions[[self._numbers[sense] for sense in columns]].T
        right = torch.tensor([columns[tag.sense] for tag in tags])
        among_own = functional.cross_entropy(logits.masked_fill(of_others, -1e4), right, reduction="none")
        among_all = functional.cross_entropy(logits, right, reduction="none")
        weights = self.weights(tags)
        return weights @ (among_own + _OTHER_WORDS * among_all) / weights.sum()


class TeacherLoss:
    """A use should point where the teachers' vectors do. A tag's sense is the number of its row there."""

    def __init__(self, taught: torch.Tensor, weights: TagWeights) -> None:
        self._taught, self._weights, self.width = taught, weights, taught.shape[1]

    def targets(self, tags: Sequence[Tag]) -> torch.Tensor:
        return functional.normalize(self._taught[[int(tag.sense) for tag in tags]].float())

    def weights(self, tags: Sequence[Tag]) -> torch.Tensor:
        return torch.tensor([self._weights[tag.lemma, ""] for tag in tags])

    def __call__(self, vectors: torch.Tensor, tags: Sequence[Tag]) -> torch.Tensor:
        weights = self.weights(tags)
        return weights @ (1 - (vectors * self.targets(tags)).sum(dim=1)) / weights.sum()


class PairLoss:
    """Two uses of a lemma should be as close as their targets are.

    A batch seldom has a lemma twice, so `memory` keeps its latest uses: the state, then the target.
    """

    def __init__(
        self, senses: SenseLoss | TeacherLoss, to_vectors: Callable[[torch.Tensor], torch.Tensor]
    ) -> None:
        self._senses, self._to_vectors = senses, to_vectors
        self.memory: dict[str, torch.Tensor] = {}

    def __call__(self, states: torch.Tensor, tags: Sequence[Tag]) -> torch.Tensor:
        targets, rows, partners = self._senses.targets(tags), [], []
        entries = torch.cat([states.detach(), targets], dim=1).half()
        for row, tag in enumerate(tags):
            if not tag.hidden:
                earlier = self.memory.get(tag.lemma, entries[:0])
                rows += [row] * len(earlier)
                partners.append(earlier)
                self.memory[tag.lemma] = torch.cat([entries[row, None], earlier[: _REMEMBERED - 1]])
        if not rows:
            return torch.zeros(())
        their_states, their_targets = torch.cat(partners).float().tensor_split([states.shape[1]], dim=1)
        found = (self._to_vectors(states)[rows] * self._to_vectors(their_states)).sum(dim=1)
        wanted, weights = (targets[rows] * their_targets).sum(dim=1), self._senses.weights(tags)[rows]
        return _PAIRS * weights @ (found - wanted) ** 2 / weights.sum()
