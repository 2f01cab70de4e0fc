"""BERT, RoBERTa and XLM-R on unpadded batches, without transformers.

No layer past the last one asked for is run or loaded, and that layer computes the target's rows alone.
"""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch

from widid.encoder.hardware import Hardware, dense_map
from widid.encoder.layers import Dense, Embeddings, Layer, target_rows
from widid.encoder.weights import Weights, weights_file
from widid.tokens import Input, in_batches


def can_pack(folder: Path, config: Mapping[str, Any]) -> bool:
    return (
        config.get("model_type") in ("bert", "roberta", "xlm-roberta", "camembert")
        and config.get("hidden_act", "gelu") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and not config.get("is_decoder")
        and weights_file(folder).is_file()
        and (folder / "tokenizer.json").is_file()
    )


class PackedModel:
    """`adapter` may hold, for any dense map, a low-rank update to merge and the statistics of its inputs."""

    def __init__(self, weights: Weights, hardware: Hardware, adapter: Mapping[str, torch.Tensor]) -> None:
        self._weights, self._hardware, self._adapter = weights, hardware, adapter
        self._embeddings = Embeddings(weights, hardware.device)
        self._layers: list[Layer] = []
        self.batch_tokens = hardware.batch_tokens(threads=1)

    def target_states(self, inputs: Sequence[Input], layers: Collection[int]) -> torch.Tensor:
        self._layers += self._hardware.map(self._layer, range(len(self._layers), max(layers)))
        return torch.cat(
            self._hardware.map(partial(self._run, layers), in_batches(inputs, self.batch_tokens))
        )

    def _layer(self, number: int) -> Layer:
        return Layer(self._weights, number, self._dense, self._hardware.device)

    @torch.inference_mode()
    def _run(self, layers: Collection[int], batch: Sequence[Input]) -> torch.Tensor:
        depth = max(layers)
        states, found = self._embeddings(batch), []
        for number, layer in enumerate(self._layers[: depth - 1], start=1):
            states = layer(states, batch)
            if number in layers:
                found.append(states[target_rows(batch)])
        return torch.stack([*found, self._layers[depth - 1](states, batch, targets_only=True)], dim=1)

    def _dense(self, name: str, weight: torch.Tensor, bias: torch.Tensor) -> Dense:
        if f"{name}.up" in self._adapter:
            weight = weight.addmm_(self._adapter[f"{name}.up"], self._adapter[f"{name}.down"])
            bias = bias + self._adapter[f"{name}.bias"]
        return dense_map(weight, bias, self._adapter.get(f"{name}.inputs"), self._hardware)
