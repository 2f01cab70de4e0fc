"""A loaded model: inputs in, one vector per input and layer out."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pickle import UnpicklingError
from typing import Protocol

import numpy as np
import torch
from safetensors import SafetensorError
from tokenizers import Tokenizer

from widid.adapters import read_adapter
from widid.encoder.hardware import CPU, choose_device, choose_hardware
from widid.encoder.packed import PackedModel, can_pack
from widid.encoder.weights import Weights
from widid.errors import WididError, needs_packages
from widid.hub import model_folder, read_config
from widid.tokens import Input

_SMALLEST_BATCH = 512
_log = logging.getLogger("widid")


class _Model(Protocol):
    batch_tokens: int

    def target_states(self, inputs: Sequence[Input], layers: Collection[int]) -> torch.Tensor:
        """The states of all the inputs' rows, end to end, by `layers` in ascending order, by dimensions."""


class Encoder:
    def __init__(self, model: str, adapter: str | None, *, fp32: bool, device: str) -> None:
        self._name, self._fp32, self._device = model, fp32, choose_device(device)
        self._folder, self._config = model_folder(model), read_config(model)
        stored = read_adapter(model, adapter) if adapter else {}
        self._adapter = {name: torch.tensor(values).float() for name, values in stored.items()}
        self._packed = can_pack(self._folder, self._config)
        if adapter and not self._packed:
            raise WididError(
                f"The adapter {adapter} needs the weights and tokenizer.json of its base in {model}."
            )
        self._model: _Model | None = None
        self._shrunk = False
        with self._loading():
            if self._packed:
                self.tokenizer = Tokenizer.from_file(str(self._folder / "tokenizer.json"))
            else:
                # Importing transformers takes seconds.
                with needs_packages(f"The model {model}"):
                    from widid.encoder.general import load_tokenizer

                self.tokenizer = load_tokenizer(self._folder)

    def encode(self, inputs: Sequence[Input], layers: Collection[int]) -> np.ndarray:
        """The mean of each input's rows, shaped inputs by layers (ascending, from 1) by dimensions.

        Inputs with the same tokens share one pass. An adapter's head is applied to the means.
        """
        sharing = defaultdict(list)
        for number in sorted(range(len(inputs)), key=lambda n: (len(inputs[n].ids), len(inputs[n].rows))):
            sharing[tuple(inputs[number].ids)].append(number)
        passes = [
            Input(list(ids), [row for n in own for row in inputs[n].rows]) for ids, own in sharing.items()
        ]
        order = [number for own in sharing.values() for number in own]
        sizes = torch.tensor([len(inputs[number].rows) for number in order])
        with torch.inference_mode():
            means = torch.segment_reduce(self._states(passes, layers), "mean", lengths=sizes)
            if self._adapter:
                means = torch.nn.functional.linear(
                    means, self._adapter["head.weight"], self._adapter["head.bias"]
                )
        return means.numpy()[np.argsort(order)]

    def _states(self, inputs: list[Input], layers: Collection[int]) -> torch.Tensor:
        while True:
            try:
                with self._loading():
                    model = self._model = self._model or self._load()
                return model.target_states(inputs, layers).cpu()
            # A build of torch without CUDA reports that by an assertion.
            except (RuntimeError, AssertionError) as error:
                if self._device == CPU:
                    raise
                self._ask_less_of_the_gpu(error)

    def _load(self) -> _Model:
        hardware = choose_hardware(self._device, fp32=self._fp32, int8=bool(self._adapter))
        if self._packed:
            return PackedModel(Weights(self._folder, self._config), hardware, self._adapter)
        from widid.encoder.general import GeneralModel

        return GeneralModel(self._folder, hardware)

    def _ask_less_of_the_gpu(self, error: Exception) -> None:
        full = "out of memory" in str(error)
        if full and self._model and self._model.batch_tokens > _SMALLEST_BATCH:
            if not self._shrunk:
                _log.warning(f"The GPU ({self._device}) is short of memory, so the batches are made smaller.")
            self._model.batch_tokens //= 4
            self._shrunk = True
        else:
            reason = "is full" if full else f"cannot be used ({_first_line(error)})"
            _log.warning(f"The GPU ({self._device}) {reason}, so the processor does the work.")
            self._device, self._model = CPU, None

    @contextmanager
    def _loading(self) -> Iterator[None]:
        try:
            yield
        except UnpicklingError:
            raise WididError(
                f"Cannot load the model {self._name}: its weights are not bare tensors, and anything else in "
                "a pickle could run code."
            ) from None
        except (OSError, ValueError, KeyError, EOFError, ImportError, SafetensorError) as error:
            raise WididError(
                f"Cannot load the model {self._name}: {_first_line(error)}. It must be a text encoder, "
                "with its weights in model.safetensors or pytorch_model.bin."
            ) from None


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".")


@lru_cache(maxsize=1)
def load_encoder(
    model: str, adapter: str | None = None, *, fp32: bool = False, device: str = "auto"
) -> Encoder:
    """The model, loaded once per process."""
    return Encoder(model, adapter, fp32=fp32, device=device)
