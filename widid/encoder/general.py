"""Any other Hugging Face encoder, through transformers."""

from collections.abc import Collection, Sequence
from pathlib import Path

import torch
import transformers
from tokenizers import Tokenizer
from torch.nn.utils.rnn import pad_sequence

from widid.encoder.hardware import Hardware
from widid.tokens import Input, in_batches


def load_tokenizer(folder: Path) -> Tokenizer:
    return transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False).backend_tokenizer


class GeneralModel:
    def __init__(self, folder: Path, hardware: Hardware) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        loaded, report = transformers.AutoModel.from_pretrained(
            folder,
            weights_only=True,
            trust_remote_code=False,
            dtype=torch.float32,
            output_loading_info=True,
        )
        if missing := sorted(name for name in report["missing_keys"] if "pooler" not in name):
            raise ValueError(f"its weights lack {missing[0]}")
        self._padding = loaded.config.pad_token_id or 0
        encoder = loaded.get_encoder() if loaded.config.is_encoder_decoder else loaded
        self._model, self._hardware = encoder.to(hardware.device).eval(), hardware
        # Not every model bears being run by several threads, so here they share a batch.
        self.batch_tokens = hardware.batch_tokens(threads=torch.get_num_threads())

    def target_states(self, inputs: Sequence[Input], layers: Collection[int]) -> torch.Tensor:
        return torch.cat([self._run(batch, layers) for batch in in_batches(inputs, self.batch_tokens)])

    def _run(self, batch: Sequence[Input], layers: Collection[int]) -> torch.Tensor:
        device, dtype = self._hardware.device, self._hardware.dtype
        sequences = [torch.tensor(item.ids, device=device) for item in batch]
        ids = pad_sequence(sequences, batch_first=True, padding_value=self._padding)
        mask = pad_sequence(list(map(torch.ones_like, sequences)), batch_first=True)
        with torch.autocast(device.type, torch.bfloat16, enabled=dtype == torch.bfloat16):
            states = self._model(input_ids=ids, attention_mask=mask, output_hidden_states=True).hidden_states
        items = [number for number, item in enumerate(batch) for _ in item.rows]
        rows = [row for item in batch for row in item.rows]
        return torch.stack([states[layer][items, rows].float() for layer in sorted(layers)], dim=1)
