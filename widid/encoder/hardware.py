"""The device, number format and matrix routine that suit this machine."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

import torch
from torch.nn import functional

from widid.encoder.layers import Dense
from widid.encoder.quantised import Int8Linear

CPU = torch.device("cpu")
# A batch whose activations stay in one core's cache is the quickest.
_BATCH_ON_CPU = 384
# Each takes some 50 MB.
_MOST_WORKERS = 8
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    dtype: torch.dtype

    def batch_tokens(self, threads: int) -> int:
        return _BATCH_ON_CPU * min(threads, 4) if self.device == CPU else 16384

    def map(self, job: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
        """On the processor, each worker takes whole items, and so never waits for another in a product."""
        threads = torch.get_num_threads()
        workers = min(threads // math.ceil(threads / _MOST_WORKERS), len(items))
        if workers < 2 or self.device != CPU:
            return [job(item) for item in items]
        try:
            with ThreadPoolExecutor(workers, "encoder", torch.set_num_threads, (threads // workers,)) as pool:
                return list(pool.map(job, items))
        finally:
            torch.set_num_threads(threads)


def choose_device(name: str) -> torch.device:
    if name != "auto":
        return torch.device(name)
    return torch.device(
        "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    )


def choose_hardware(device: torch.device, *, fp32: bool, int8: bool) -> Hardware:
    """`int8` says that the model was trained to bear it."""
    if fp32:
        return Hardware(device, torch.float32)
    if int8 and device == CPU and onednn_runs(Int8Linear):
        return Hardware(device, torch.int8)
    if device.type == "cuda":
        has_bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        has_bf16 = device == CPU and torch.cpu._is_avx512_bf16_supported()
    return Hardware(device, torch.bfloat16 if has_bf16 else torch.float32)


class OneDnnLinear:
    """On some processors twice as quick as torch's default routine."""

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor) -> None:
        self._weight, self._bias = torch.ops.mkldnn._reorder_linear_weight(weight, _BATCH_ON_CPU), bias

    def __call__(self, rows: torch.Tensor) -> torch.Tensor:
        rows = rows.to(self._bias.dtype)
        return torch.ops.mkldnn._linear_pointwise(rows, self._weight, self._bias, "none", [], "")


@cache
def onednn_runs(kind: Callable[[torch.Tensor, torch.Tensor], Dense]) -> bool:
    """oneDNN is quick on x86 with AVX2 or later. Torch's operators for it are private and may change, so
    they must first get a product right whose terms are the largest that can occur."""
    if not (torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability()[:3] == "AVX"):
        return False
    signs = torch.tensor([[1.0], [-1.0]]).repeat(8, 64)
    try:
        return torch.allclose(kind(signs, torch.ones(16))(signs), signs @ signs.T + 1, atol=0.01)
    except (AttributeError, RuntimeError, TypeError):
        return False


def dense_map(
    weight: torch.Tensor, bias: torch.Tensor, inputs: torch.Tensor | None, hardware: Hardware
) -> Dense:
    """`inputs` has the statistics that `Int8Linear` needs."""
    if hardware.dtype == torch.int8:
        return Int8Linear(weight, bias, inputs)
    weight, bias = (part.to(hardware.device, hardware.dtype) for part in (weight, bias))
    if hardware.device == CPU and onednn_runs(OneDnnLinear):
        return OneDnnLinear(weight, bias)
    return lambda rows: functional.linear(rows.to(hardware.dtype), weight, bias)
