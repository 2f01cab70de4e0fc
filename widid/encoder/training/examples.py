"""Choosing the training text, and turning it into what the encoder reads."""

import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from tokenizers import Tokenizer

from widid.encoder.training.sources import Sentence, Tag, WordNet
from widid.tokens import Input

_WORTH = {"noun": 1.0, "verb": 0.8, "adj": 0.6, "adv": 0.3}
_WORTH_OF_ONE_SENSE = 0.3
_LONGEST = 80
_COMMON = 10

TagWeights = Mapping[tuple[str, str], float]
"""By lemma and sense."""


@dataclass(frozen=True, slots=True)
class Example:
    """The input's rows are those of all its targets, end to end. `sizes` counts each target's rows."""

    input: Input
    sizes: Sequence[int]
    tags: Sequence[Tag] = ()


@dataclass(frozen=True)
class Noise:
    """The shares of targets that are masked, and that are swapped for one of `strangers`.

    Both teach that the context must speak for an unfamiliar word.
    """

    masked: float
    swapped: float = 0
    strangers: Sequence[str] = ()


def tag_weights(sentences: Iterable[Sentence], wordnet: WordNet) -> TagWeights:
    """A rare sense of an ambiguous noun teaches most."""
    counts = Counter((tag.lemma, tag.sense) for sentence in sentences for tag in sentence.tags)
    return {
        (lemma, sense): count**-0.5
        * _WORTH[sense.partition(".")[0]]
        * (1 if len(wordnet.senses[lemma]) > 1 else _WORTH_OF_ONE_SENSE)
        for (lemma, sense), count in counts.items()
    }


def lemma_weights(sentences: Iterable[Sentence]) -> TagWeights:
    """For tags without a sense."""
    counts = Counter((tag.lemma, tag.sense) for sentence in sentences for tag in sentence.tags)
    return {key: max(count, _COMMON) ** -0.5 for key, count in counts.items()}


def richest(
    sentences: Sequence[Sentence], weights: TagWeights, tokenizer: Tokenizer, tokens: int
) -> list[Sentence]:
    """The sentences that teach most for their length, up to a number of tokens."""
    lengths = [
        len(encoding) for encoding in tokenizer.encode_batch([sentence.text for sentence in sentences])
    ]
    worth = [sum(weights[tag.lemma, tag.sense] for tag in sentence.tags) for sentence in sentences]
    chosen = []
    for number in sorted(range(len(sentences)), key=lambda number: -worth[number] / lengths[number]):
        if lengths[number] <= min(_LONGEST, tokens):
            chosen.append(sentences[number])
            tokens -= lengths[number]
    return chosen


def defining_sentences(
    wordnet: WordNet, seen: Iterable[Sentence], count: int, rng: random.Random
) -> list[Sentence]:
    """ "lemma: definition" for senses of attested nouns that no text shows."""
    tags = [tag for sentence in seen for tag in sentence.tags if tag.sense.startswith("noun")]
    senses = {tag.sense for tag in tags}
    unseen = [
        (lemma, sense)
        for lemma in sorted({tag.lemma for tag in tags})
        for sense in wordnet.senses[lemma]
        if sense.startswith("noun") and sense not in senses and wordnet.definitions[sense][0].islower()
    ]
    return [
        Sentence(
            f"{lemma}: {wordnet.definitions[sense].partition(': ')[2]}", (Tag(0, len(lemma), lemma, sense),)
        )
        for lemma, sense in rng.sample(unseen, min(count, len(unseen)))
    ]


def tagged_example(sentence: Sentence, tokenizer: Tokenizer, rng: random.Random, noise: Noise) -> Example:
    """Some targets are shown as their lemma, as they will be in use."""
    alone = len(sentence.tags) == 1
    words, swapped = [], set()
    for number, tag in enumerate(sentence.tags):
        shown = tag.lemma if rng.random() < (0.7 if alone else 0.3) else sentence.text[tag.start : tag.end]
        if noise.swapped and not alone and rng.random() < noise.swapped:
            shown = rng.choice(noise.strangers)
            swapped.add(number)
        words.append(shown)
    masked = {number for number in range(len(words)) if rng.random() < noise.masked and not alone}
    tags = [replace(tag, hidden=number in masked | swapped) for number, tag in enumerate(sentence.tags)]
    return replace(_showing(sentence, words, masked, tokenizer), tags=tags)


def plain_example(sentence: Sentence, tokenizer: Tokenizer) -> Example:
    return _showing(sentence, [sentence.text[tag.start : tag.end] for tag in sentence.tags], (), tokenizer)


def _showing(sentence: Sentence, words: Sequence[str], masks: Iterable[int], tokenizer: Tokenizer) -> Example:
    """The sentence with a word in the place of each tag, or a mask for the tags with those numbers."""
    pieces, position = [], 0
    for tag, word in zip(sentence.tags, words, strict=True):
        pieces += [sentence.text[position : tag.start], word]
        position = tag.end
    encoding = tokenizer.encode([*pieces, sentence.text[position:]], is_pretokenized=True)
    rows: dict[int | None, list[int]] = {2 * number + 1: [] for number in range(len(sentence.tags))}
    masked = {2 * number + 1 for number in masks}
    ids: list[int] = []
    mask = tokenizer.token_to_id("<mask>")
    assert mask is not None
    for number, token, piece in zip(encoding.ids, encoding.tokens, encoding.word_ids, strict=True):
        own = rows.get(piece, [])
        if token == "▁" or (piece in masked and own):
            continue
        own.append(len(ids))
        ids.append(mask if piece in masked else number)
    places = list(rows.values())
    return Example(Input(ids, [row for own in places for row in own]), list(map(len, places)), sentence.tags)
