"""What training never changes: the lower layers and the vectors of the definitions."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer
from torch.nn import functional

from widid.calibration import calibration_usages
from widid.conventions import model_shape
from widid.encoder.hardware import CPU, Hardware, dense_map, onednn_runs
from widid.encoder.layers import Dense, Embeddings, Layer
from widid.encoder.quantised import Int8Linear
from widid.encoder.training.shards import in_shards
from widid.encoder.weights import Weights
from widid.hub import model_folder, read_config
from widid.tokens import Input, InputMaker, batches

_BATCH_TOKENS = 384
_LONGEST_DEFINITION = 32


def quickest_dense(weight: torch.Tensor, bias: torch.Tensor, statistics: torch.Tensor | None = None) -> Dense:
    """In 8 bits where the processor allows, which also teaches the adapter to bear their rounding."""
    dtype = torch.int8 if onednn_runs(Int8Linear) else torch.float32
    return dense_map(weight, bias, statistics, Hardware(CPU, dtype))


class Base:
    """A pretrained model. `statistics` has the mean and deviation of each dense map's input."""

    def __init__(self, model: str) -> None:
        self.weights = Weights(model_folder(model), read_config(model))
        self.tokenizer = Tokenizer.from_file(str(model_folder(model) / "tokenizer.json"))
        self._shape = model_shape(model)
        self._embeddings = Embeddings(self.weights, CPU)
        self._layers: list[Layer] = []
        self.statistics: dict[str, torch.Tensor] = {}
        maker = InputMaker(self.tokenizer, self._shape.max_length)
        inputs = maker.windows(calibration_usages()[::3], "form", 16, tight=True)
        states = self._embeddings(inputs)
        for number in range(self._shape.layers):
            states = Layer(self.weights, number, self._watched, CPU)(states, inputs)

    def states(self, inputs: Sequence[Input], depth: int) -> list[torch.Tensor]:
        """Each input's states after `depth` layers, rounded to half precision."""
        for number in range(len(self._layers), depth):
            self._layers.append(Layer(self.weights, number, self._quick, CPU))
        found: dict[int, torch.Tensor] = {}
        order = sorted(range(len(inputs)), key=lambda number: len(inputs[number].ids))
        for numbers in batches(inputs, order, _BATCH_TOKENS):
            batch = [inputs[number] for number in numbers]
            states = self._embeddings(batch)
            for layer in self._layers[:depth]:
                states = layer(states, batch)
            found.update(zip(numbers, states.half().split([len(item.ids) for item in batch]), strict=True))
        return [found[number].float() for number in range(len(inputs))]

    def sentence_vectors(self, texts: Sequence[str], folder: Path) -> torch.Tensor:
        """They are kept in `folder` a shard at a time, for the next run."""

        def means(inputs: Sequence[Input]) -> np.ndarray:
            return torch.stack([rows.mean(dim=0) for rows in self.states(inputs, self._shape.layers)]).numpy()

        return in_shards(InputMaker(self.tokenizer, _LONGEST_DEFINITION).whole(texts), 4096, means, folder)

    def _quick(self, name: str, weight: torch.Tensor, bias: torch.Tensor) -> Dense:
        return quickest_dense(weight, bias, self.statistics[name])

    def _watched(self, name: str, weight: torch.Tensor, bias: torch.Tensor) -> Dense:
        return partial(self._watch, name, weight, bias)

    def _watch(self, name: str, weight: torch.Tensor, bias: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        self.statistics[name] = torch.stack([rows.mean(dim=0), rows.std(dim=0) + 1e-3])
        return functional.linear(rows, weight, bias)
