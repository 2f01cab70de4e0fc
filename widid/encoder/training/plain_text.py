"""Reading unlabelled text, with every word tagged by its lemma alone."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import simplemma
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from widid.encoder.training.sources import Sentence, Tag, read_archive
from widid.errors import WididError

_SENTENCE_END = re.compile(r"(?<=[.!?]) (?=[^\W\d])|(?<=。)")
# Chinese and Japanese have no spaces; two characters are the commonest length of a word.
_WORD = re.compile(r"[\u4e00-\u9fff]{2}|[^\W\d_\u3040-\u9fff]{3,}")
_SHORTEST = 8
_RAREST = 3


def read_paragraphs(am2ico: Path, novels: Path) -> dict[str, list[str]]:
    """By language: both sides of AM2iCo's pairs without their labels, and the Italian novels."""
    found: dict[str, list[str]] = {"en": [], "it": list(_novels(novels))}
    for name, table in read_archive(am2ico, r"\w+/\w+\.tsv").items():
        for number, line in enumerate(re.sub("</?word>", "", table).rstrip("\n").split("\n")[1:], start=2):
            if line.count("\t") != 2:
                raise WididError(f"Cannot read the training data {am2ico}: {name}:{number} is not a pair.")
            foreign, english, _ = line.split("\t")
            found.setdefault(name.partition("/")[0], []).append(foreign)
            found["en"].append(english)
    return found


def _novels(folder: Path) -> Iterator[str]:
    if not (paths := sorted(folder.glob("*.xml"))):
        raise WididError(f"Cannot read the training data {folder}: it holds no novel in XML.")
    for path in paths:
        body = path.read_text(encoding="utf-8").partition("<body")[2]
        for paragraph in re.findall(r"<p\b[^>]*>(.*?)</p>", body, re.DOTALL):
            yield html.unescape(re.sub("<[^>]+>", "", paragraph))


def lemmatised(paragraphs: list[str], language: str) -> list[Sentence]:
    """Each distinct sentence. A word that hardly recurs is mostly a name, and is left untagged."""
    texts = dict.fromkeys(text for own in paragraphs for text in _SENTENCE_END.split(" ".join(own.split())))
    words = {text: found for text in texts if len(found := list(_WORD.finditer(text))) >= _SHORTEST}
    forms = {word[0] for found in words.values() for word in found}
    known = language in SUPPORTED_LANGUAGES
    lemmas = {form: simplemma.lemmatize(form, language) if known else form for form in forms}
    counts = Counter(lemmas[word[0]] for found in words.values() for word in found)
    return [
        Sentence(text, tuple(Tag(*word.span(), lemmas[word[0]], "") for word in kept))
        for text, found in words.items()
        if (kept := [word for word in found if counts[lemmas[word[0]]] >= _RAREST])
    ]
