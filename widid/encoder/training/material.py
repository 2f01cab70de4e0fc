"""The material for learning from dictionary senses, made from WordNet and SemCor."""

import random
from itertools import islice
from pathlib import Path

from torch.nn import functional

from widid.encoder.training.examples import (
    Noise,
    defining_sentences,
    richest,
    tag_weights,
    tagged_example,
)
from widid.encoder.training.frozen import Base
from widid.encoder.training.objective import SenseLoss
from widid.encoder.training.plan import Plan
from widid.encoder.training.sources import WordNet, read_semcor
from widid.encoder.training.steps import Material
from widid.hub import model_revision
from widid.tokens import batches

_MASKED, _SWAPPED = 0.07, 0.12


def prepare(plan: Plan, base: Base, data: Path, work: Path, seed: int) -> Material:
    rng, wordnet = random.Random(seed), WordNet(data / "training/wordnet3.0.tar.xz")
    everything = [*read_semcor(data / "training/semcor3.0.tar.xz", wordnet), *wordnet.examples]
    sentences = richest(everything, tag_weights(everything, wordnet), base.tokenizer, plan.tokens)
    sentences += defining_sentences(wordnet, sentences, plan.definitions, rng)
    rng.shuffle(sentences)
    examples = [tagged_example(sentence, base.tokenizer, rng, Noise(_MASKED)) for sentence in sentences]
    inputs = [example.input for example in examples]

    dense = [
        number for number, example in enumerate(examples[: plan.head_sentences]) if len(example.tags) > 3
    ]
    for_head = [[examples[n] for n in numbers] for numbers in batches(inputs, dense, plan.batch_tokens)]
    order = random.Random(f"{seed} 1").sample(range(len(examples)), len(examples))
    drawn = batches(inputs, order, plan.batch_tokens)
    steps = [[examples[n] for n in numbers] for numbers in islice(drawn, plan.level_steps)]
    noise = Noise(_MASKED, _SWAPPED, [lemma for lemma in wordnet.senses if lemma.isalpha()])
    steps += [
        [tagged_example(sentences[n], base.tokenizer, rng, noise) for n in numbers]
        for numbers in islice(drawn, plan.closing_steps)
    ]

    tags = [tag for sentence in sentences for tag in sentence.tags]
    senses = sorted({sense for tag in tags for sense in [tag.sense, *wordnet.senses[tag.lemma]]})
    texts = [wordnet.definitions[sense] for sense in senses]
    vectors = Base(plan.definition_model).sentence_vectors(
        texts, work / model_revision(plan.definition_model)
    )
    vectors = functional.normalize(vectors - vectors.mean(dim=0))
    loss = SenseLoss(wordnet, senses, vectors, tag_weights(sentences, wordnet))
    return Material(steps, plan.level_steps, for_head, loss)
