"""Reading the training data: WordNet's senses and examples, and SemCor's tagged text."""

import re
import tarfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from widid.errors import WididError

_PARTS_OF_SPEECH = {"1": "noun", "2": "verb", "3": "adj", "4": "adv", "5": "adj"}
_SYNONYMS = 3


@dataclass(frozen=True, slots=True)
class Tag:
    """A word of a sentence, and its synset. It is `hidden` if something else is shown in its place."""

    start: int
    end: int
    lemma: str
    sense: str
    hidden: bool = False


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    tags: tuple[Tag, ...]


def read_archive(path: Path, pattern: str) -> dict[str, str]:
    """The text of each member whose name ends as `pattern` does."""
    try:
        with tarfile.open(path) as archive:
            files = {
                match[0]: file.read().decode()
                for member in archive
                if (match := re.search(f"{pattern}$", member.name)) and (file := archive.extractfile(member))
            }
    except (OSError, tarfile.TarError) as error:
        raise WididError(f"Cannot read the training data {path}: {error}") from None
    return dict(sorted(files.items()))


class WordNet:
    """`senses` has a lemma's synsets in all parts of speech; `keys` has the synset of a sense key."""

    def __init__(self, archive: Path) -> None:
        files = read_archive(archive, r"(data\.\w+|index\.sense)")
        self.keys: dict[str, str] = {}
        self.senses: dict[str, list[str]] = defaultdict(list)
        for line in files.pop("index.sense").splitlines():
            key, offset, *_ = line.split()
            lemma, kind = key.split("%")
            self.keys[key] = f"{_PARTS_OF_SPEECH[kind[0]]}.{offset}"
            self.senses[lemma.replace("_", " ")].append(self.keys[key])
        self.definitions: dict[str, str] = {}
        self.examples: list[Sentence] = []
        for name, text in files.items():
            for line in text.splitlines():
                if not line.startswith(" "):
                    self._add_synset(name.removeprefix("data."), line)

    def _add_synset(self, part_of_speech: str, line: str) -> None:
        head, _, gloss = line.partition(" | ")
        offset, _, _, count, *fields = head.split()
        sense = f"{part_of_speech}.{offset}"
        words = [word.partition("(")[0].replace("_", " ") for word in fields[: 2 * int(count, 16) : 2]]
        definition = gloss.partition('"')[0].strip(" ;:")
        self.definitions[sense] = f"{', '.join(words[:_SYNONYMS])}: {definition}"
        for example in re.findall('"(.+?)"', gloss):
            for word in words:
                if found := re.search(_inflections(word), example, re.IGNORECASE):
                    self.examples.append(Sentence(example, (Tag(*found.span(), word.lower(), sense),)))
                    break


def _inflections(word: str) -> str:
    stem, last = re.escape(word[:-1]), re.escape(word[-1])
    return rf"\b{stem}({last}(s|es|d|{last}?(ed|ing))?{'|ing' * (last == 'e')}{'|ie[sd]' * (last == 'y')})\b"


def read_semcor(archive: Path, wordnet: WordNet) -> Iterator[Sentence]:
    """Names are left untagged, since SemCor gives them only a class such as "person"."""
    for document in read_archive(archive, r"brown[12v]/tagfiles/br-\w+").values():
        for sentence in re.findall(r"<s snum=\d+>(.*?)</s>", document, re.DOTALL):
            text, tags = "", []
            for attributes, token in re.findall(r"<(?:wf|punc)([^>]*)>([^<]+)<", sentence):
                word = token.replace("_", " ").replace("``", '"').replace("''", '"')
                text += " " * bool(text and not re.match(r"[,.;:!?)]|'\w|n't", word))
                fields = dict(re.findall(r"(\w+)=(\S+)", attributes))
                sense = wordnet.keys.get(f"{fields.get('lemma')}%{fields.get('lexsn')}")
                if sense and "pn" not in fields:
                    tags.append(Tag(len(text), len(text + word), fields["lemma"].replace("_", " "), sense))
                text += word
            if tags:
                yield Sentence(text, tuple(tags))
