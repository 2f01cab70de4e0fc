"""From a usage to the token numbers that an encoder reads, with the target always among them."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from tokenizers import Encoding, Tokenizer

from widid.conventions import MARKERS
from widid.errors import WididError
from widid.usage import Usage

_INVISIBLE = re.compile("[\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
_BLANK = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff]+")
_WORD_BOUNDARIES = ("▁", "Ġ")
_LONGEST_TOKEN = 24
_STRETCH = 80


@dataclass(frozen=True, slots=True)
class Input:
    """Token numbers, and the positions whose vectors are averaged."""

    ids: list[int]
    rows: Sequence[int]


def batches(inputs: Sequence[Input], order: Iterable[int], tokens: int) -> Iterator[list[int]]:
    """The numbers in `order`, cut into runs whose inputs have at most so many tokens together."""
    batch: list[int] = []
    filled = 0
    for number in order:
        if batch and filled + len(inputs[number].ids) > tokens:
            yield batch
            batch, filled = [], 0
        batch.append(number)
        filled += len(inputs[number].ids)
    if batch:
        yield batch


def in_batches(inputs: Sequence[Input], tokens: int) -> list[list[Input]]:
    return [[inputs[number] for number in run] for run in batches(inputs, range(len(inputs)), tokens)]


class InputMaker:
    def __init__(self, tokenizer: Tokenizer, max_length: int) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self._tokenizer = tokenizer
        probe = tokenizer.encode("a", "a")
        first, second = ([row for row, part in enumerate(probe.sequence_ids) if part == n] for n in (0, 1))
        self._opening, self._closing = probe.ids[: first[0]], probe.ids[second[-1] + 1 :]
        self._separator = probe.ids[first[-1] + 1 : second[0]]
        self._room = max_length - len(self._opening) - len(self._closing)
        masks = (tokenizer.token_to_id(name) for name in ("<mask>", "[MASK]"))
        self._mask = next((number for number in masks if number is not None), None)

    def windows(
        self, usages: Sequence[Usage], target: str, window: int | None, *, tight: bool = False
    ) -> list[Input]:
        """At most `window` tokens on each side of the target, shown as `View` describes.

        `tight` leaves out tokens that are only a space, so that "a , b" reads as "a, b".
        """
        # A "[SEP]" in the user's text is text.
        self._tokenizer.encode_special_tokens = True
        reach = _LONGEST_TOKEN * (window or self._room)
        pieces = [_pieces(usage, reach, as_lemma=target in ("lemma", "echo")) for usage in usages]
        encodings = self._tokenizer.encode_batch(list(map("".join, pieces)), add_special_tokens=False)
        inputs = []
        for usage, (left, word, right), encoding in zip(usages, pieces, encodings, strict=True):
            rows = _target_rows(encoding, left, word, right)
            if not rows:
                # One token runs across the target's edge, as happens in Chinese: cut it there.
                left, right = left.rstrip() + " ", " " + right.lstrip()
                encoding = self._tokenizer.encode(left + word + right, add_special_tokens=False)
                rows = _target_rows(encoding, left, word, right)
            if not rows:
                raise _no_token(usage)
            ids, tokens = encoding.ids, encoding.tokens
            if tight:
                kept = [row for row, token in enumerate(tokens) if token not in _WORD_BOUNDARIES]
                ids, rows = [ids[row] for row in kept], [kept.index(row) for row in rows]
            elif target == "mask" and rows[0] and tokens[rows[0] - 1] in _WORD_BOUNDARIES:
                rows = [rows[0] - 1, *rows]
            inputs.append(self._window(ids, rows, target, window))
        return inputs

    def sentences(self, usages: Sequence[Usage]) -> list[Input]:
        """The text as it stands, so that the targets in one stretch of it get the same tokens."""
        self._tokenizer.encode_special_tokens = True
        texts = list({usage.text for usage in usages})
        # Blanks are replaced one for one, which moves no target.
        plain = [_BLANK.sub(lambda blanks: " " * len(blanks[0]), text) for text in texts]
        encodings = self._tokenizer.encode_batch(plain, add_special_tokens=False)
        tokens = {
            text: [
                (number, *span)
                for number, token, span in zip(encoding.ids, encoding.tokens, encoding.offsets, strict=True)
                if token not in _WORD_BOUNDARIES
            ]
            for text, encoding in zip(texts, encodings, strict=True)
        }
        stretch = min(_STRETCH, self._room * 2 // 3)
        inputs = []
        for usage in usages:
            own = tokens[usage.text]
            first = bisect_right(own, usage.start, key=lambda token: token[2])
            last = bisect_left(own, usage.end, key=lambda token: token[1])
            if first >= last:
                raise _no_token(usage)
            begin = first - first % stretch
            begin, end = max(0, begin - stretch // 4), begin + stretch + stretch // 4
            ids = self._opening + [token[0] for token in own[begin:end]] + self._closing
            inputs.append(
                Input(ids, [len(self._opening) + row - begin for row in range(first, min(last, end))])
            )
        return inputs

    def whole(self, texts: Sequence[str]) -> list[Input]:
        """Each text with all of its tokens as the target, as a sentence encoder pools it."""
        self._tokenizer.encode_special_tokens = True
        encodings = self._tokenizer.encode_batch(list(map(_clean, texts)), add_special_tokens=False)
        sequences = [self._opening + encoding.ids[: self._room] + self._closing for encoding in encodings]
        return [Input(ids, range(len(ids))) for ids in sequences]

    def marked(self, usages: Sequence[Usage], pooling: str) -> list[Input]:
        """XL-LEXEME's input: five pieces tokenised apart, each side cut alike if the whole is too long."""
        self._tokenizer.encode_special_tokens = False
        inputs = []
        for usage in usages:
            text, start, end = usage.text, usage.start, usage.end
            pieces = [text[:start], MARKERS[0], text[start:end], MARKERS[1], text[end:]]
            left, *middle, right = (
                encoding.ids for encoding in self._tokenizer.encode_batch(pieces, add_special_tokens=False)
            )
            target = [number for piece in middle for number in piece]
            if len(left) + len(target) + len(right) > self._room:
                side = self._spare(target) // 2
                left, right = _last(left, side), right[:side]
            ids = self._opening + left + target + right + self._closing
            inputs.append(Input(ids, range(len(ids) if pooling == "mean" else 1)))
        return inputs

    def _window(self, ids: list[int], rows: list[int], shown: str, window: int | None) -> Input:
        start, end = rows[0], rows[-1] + 1
        left, target, right = ids[:start], ids[start:end], ids[end:]
        if shown == "mask":
            if self._mask is None:
                raise WididError("This model has no mask token. Use it with --preset paper.")
            target, rows = [self._mask], [start]
        left, right = _last(left, window or len(left)), right[:window]
        echo = self._separator + target if shown == "echo" else []
        spare = self._spare(target + echo)
        left = _last(left, max(spare // 2, spare - len(right)))
        right = right[: spare - len(left)]
        ids = self._opening + left + target + right + echo
        places = [len(self._opening) + len(left), *([len(ids) - len(target)] if echo else [])]
        return Input(ids + self._closing, [place + row - start for place in places for row in rows])

    def _spare(self, target: list[int]) -> int:
        if len(target) > self._room:
            raise WididError(
                f"A target of {len(target)} tokens is longer than the model's input. Check its span."
            )
        return self._room - len(target)


def _no_token(usage: Usage) -> WididError:
    return WididError(f"The model has no token for the target {usage.text[usage.start : usage.end]!r}.")


def _last(ids: list[int], count: int) -> list[int]:
    return ids[max(0, len(ids) - count) :]


def _pieces(usage: Usage, reach: int, *, as_lemma: bool) -> tuple[str, str, str]:
    """Left, target and right, cleaned apart so that no change of length can move the target."""
    text, start, end = usage.text, usage.start, usage.end
    while end < len(text) and unicodedata.combining(text[end]):
        end += 1
    left, word, right = _clean(text[:start]), _clean(text[start:end]), _clean(text[end:])
    left = left.rstrip() + " " if word.startswith(" ") else left
    right = " " + right.lstrip() if word.endswith(" ") else right
    if as_lemma:
        # After a space the lemma has the same tokens in every use, also in "dell'ape".
        left, word = left.rstrip() + " ", _clean(usage.lemma) or word
    return left[-reach:].lstrip(), word.strip(), right[:reach].rstrip()


def _clean(text: str) -> str:
    return unicodedata.normalize("NFC", _BLANK.sub(" ", _INVISIBLE.sub("", text)))


def _target_rows(encoding: Encoding, left: str, word: str, right: str) -> list[int]:
    """The positions of the target's tokens; none if one of them also covers other text."""
    text, start, end = left + word + right, len(left), len(left) + len(word)
    rows = []
    for row, (first, last) in enumerate(encoding.offsets):
        if first < end and last > start:
            if text[first:start].strip() or text[end:last].strip():
                return []
            rows.append(row)
    tokens = encoding.tokens
    return [row for row in rows if tokens[row] not in _WORD_BOUNDARIES]
