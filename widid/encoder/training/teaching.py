"""The material for learning from other encoders, on unlabelled text in several languages."""

import random
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer

from widid.encoder.encoder import Encoder
from widid.encoder.training.examples import (
    Example,
    Noise,
    lemma_weights,
    plain_example,
    richest,
    tagged_example,
)
from widid.encoder.training.objective import TeacherLoss
from widid.encoder.training.plain_text import lemmatised, read_paragraphs
from widid.encoder.training.plan import Plan, Teaching
from widid.encoder.training.shards import in_shards
from widid.encoder.training.sources import Sentence
from widid.encoder.training.steps import Material
from widid.errors import WididError
from widid.geometry import unit
from widid.tokens import Input, batches

_MASKED = _SWAPPED = 0.04
_HEAD_STEPS = 5


def chosen_text(plan: Teaching, tokenizer: Tokenizer, data: Path, seed: int) -> list[tuple[str, Sentence]]:
    """Sentences with their language, shuffled."""
    paragraphs, chosen = read_paragraphs(data / "training/am2ico.tar.xz", data / "eltec_ita"), []
    for language, tokens in plan.tokens.items():
        if not (sentences := lemmatised(paragraphs.get(language, []), language)):
            raise WididError(f"The training data in {data} has no text in the language {language}.")
        chosen += [(language, own) for own in richest(sentences, lemma_weights(sentences), tokenizer, tokens)]
    random.Random(seed).shuffle(chosen)
    return chosen


def taught_vectors(plan: Plan, adapter: Path, sentences: Sequence[Sentence]) -> torch.Tensor:
    """A unit vector for each tag, from the text as it stands. `adapter` lacks its file's suffix."""
    encoder = Encoder(plan.model, str(adapter.resolve()), fp32=False, device="cpu")

    def encode(shard: Sequence[Sentence]) -> np.ndarray:
        inputs = [
            Input(example.input.ids, rows.tolist())
            for example in (plain_example(sentence, encoder.tokenizer) for sentence in shard)
            for rows in np.split(np.array(example.input.rows), np.cumsum(example.sizes)[:-1])
        ]
        return unit(encoder.encode(inputs, [plan.depth])[:, 0]).astype(np.float16)

    return in_shards(sentences, 512, encode, adapter)


def prepare_teaching(
    plan: Teaching,
    tokenizer: Tokenizer,
    text: Sequence[tuple[str, Sentence]],
    taught: torch.Tensor,
    seed: int,
) -> Material:
    noise = {
        language: Noise(
            _MASKED, _SWAPPED, sorted({tag.lemma for its, own in text if its == language for tag in own.tags})
        )
        for language in plan.tokens
    }
    rng, rows = random.Random(seed), count()
    examples: list[Example] = []
    for language, sentence in text:
        numbered = tuple(replace(tag, sense=str(next(rows))) for tag in sentence.tags)
        examples.append(tagged_example(replace(sentence, tags=numbered), tokenizer, rng, noise[language]))
    runs = batches([example.input for example in examples], range(len(examples)), plan.pupil.batch_tokens)
    steps = [[examples[number] for number in run] for run in runs]
    loss = TeacherLoss(taught, lemma_weights(sentence for _, sentence in text))
    return Material(steps, 0, steps[:_HEAD_STEPS], loss)
