"""The upper layers with a low-rank update on every dense map, and the head above them."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

import torch
from torch import nn
from torch.nn import functional

from widid.encoder.hardware import CPU
from widid.encoder.layers import Dense, Layer
from widid.encoder.training.examples import Example
from widid.encoder.training.frozen import Base, quickest_dense

Batches = Sequence[Sequence[Example]]


class _Frozen(torch.autograd.Function):
    """A dense map whose gradient is another dense map, so that both can run in 8 bits."""

    @staticmethod
    def forward(context: Any, rows: torch.Tensor, forward: Dense, backward: Dense) -> torch.Tensor:
        context.backward_map = backward
        return forward(rows)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None, None]:
        return context.backward_map(gradient), None, None


class _Updated(nn.Module):
    """The update reads standardised rows: a few huge dimensions would otherwise take all of the learning."""

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor, statistics: torch.Tensor, rank: int) -> None:
        super().__init__()
        outputs, inputs = weight.shape
        self._forward = quickest_dense(weight, bias, statistics)
        self._backward = quickest_dense(weight.T.contiguous(), torch.zeros(inputs))
        self._mean, deviation = statistics
        self._gain = 1 / deviation.clamp(min=deviation.median())
        self._size = (weight * deviation).norm(dim=1).median()
        self.down = nn.Parameter(torch.randn(rank, inputs) / inputs**0.5)
        self.up = nn.Parameter(torch.zeros(outputs, rank))
        self.bias = nn.Parameter(torch.zeros(outputs))

    def update(self) -> dict[str, torch.Tensor]:
        down, up = self.down * self._gain, self.up * self._size
        return {"down": down, "up": up, "bias": self.bias * self._size - up @ (down @ self._mean)}

    def take(self, down: torch.Tensor, up: torch.Tensor, bias: torch.Tensor) -> None:
        """The inverse of `update`."""
        self.down.copy_(down / self._gain)
        self.up.copy_(up / self._size)
        self.bias.copy_((bias + up @ (down @ self._mean)) / self._size)

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        update = self.update()
        result = _Frozen.apply(rows, self._forward, self._backward).add_(update["bias"])
        return result.addmm_(rows @ update["down"].T, update["up"].T)


class UpperLayers(nn.Module):
    mean: torch.Tensor
    deviation: torch.Tensor

    def __init__(self, base: Base, numbers: range, rank: int, width: int) -> None:
        super().__init__()
        self._base, self._frozen = base, numbers.start
        self.maps = nn.ModuleDict()

        def make(name: str, weight: torch.Tensor, bias: torch.Tensor) -> Dense:
            self.maps[name.replace(".", " ")] = dense = _Updated(weight, bias, base.statistics[name], rank)
            return dense

        self._layers = [Layer(base.weights, number, make, CPU) for number in numbers]
        hidden = base.weights.config["hidden_size"]
        self.head = nn.Linear(hidden, width)
        self.register_buffer("mean", torch.zeros(hidden))
        self.register_buffer("deviation", torch.ones(hidden))

    def targets(self, examples: Sequence[Example]) -> torch.Tensor:
        """The standardised mean state of each target."""
        batch = [example.input for example in examples]
        states = torch.cat(self._base.states(batch, self._frozen))
        for layer in self._layers:
            states = layer(states, batch, targets_only=layer is self._layers[-1])
        sizes = torch.tensor([size for example in examples for size in example.sizes])
        return (torch.segment_reduce(states, "mean", lengths=sizes) - self.mean) / self.deviation

    def forward(self, targets: torch.Tensor) -> torch.Tensor:
        return functional.normalize(self.head(targets))

    @torch.no_grad()
    def start_by_regression(self, batches: Batches, targets: torch.Tensor) -> None:
        """A ridge regression from the untrained states to the targets, so that the head starts well."""
        states = self._standardise(batches)
        weight = torch.linalg.solve(
            states.T @ states + len(states) / 2 * torch.eye(states.shape[1]), states.T @ targets
        )
        self.head.weight.copy_(weight.T / (states @ weight).std())
        self.head.bias.zero_()

    @torch.no_grad()
    def start_from(self, adapter: Mapping[str, torch.Tensor], batches: Batches) -> None:
        """The inverse of `export`. Maps that the adapter leaves alone start unchanged."""
        for key, dense in self.maps.items():
            if f"{(name := key.replace(' ', '.'))}.up" in adapter:
                cast(_Updated, dense).take(*(adapter[f"{name}.{part}"] for part in ("down", "up", "bias")))
        self._standardise(batches)
        self.head.weight.copy_(adapter["head.weight"] * self.deviation)
        self.head.bias.copy_(adapter["head.bias"] + adapter["head.weight"] @ self.mean)

    def _standardise(self, batches: Batches) -> torch.Tensor:
        states = torch.cat([self.targets(examples) for examples in batches])
        self.mean, self.deviation = states.mean(dim=0), states.std(dim=0)
        return (states - self.mean) / self.deviation

    def export(self) -> dict[str, torch.Tensor]:
        """The updates and the head as `Encoder` takes them, with the standardising folded in."""
        weight = self.head.weight / self.deviation
        tensors = {"head.weight": weight, "head.bias": self.head.bias - weight @ self.mean}
        for name, dense in self.maps.items():
            for part, values in cast(_Updated, dense).update().items():
                tensors[f"{name.replace(' ', '.')}.{part}"] = values if part == "bias" else values.half()
        return tensors
