"""Training on made-up archives in the real formats, and what becomes of the adapter afterwards."""

import io
import json
import shutil
import tarfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from tests.tiny_model import LAYERS, save_tiny_model
from widid.adapters import is_base_of
from widid.embedding import embed
from widid.encoder.encoder import load_encoder
from widid.encoder.training import steps
from widid.encoder.training.build import build_adapter
from widid.encoder.training.frozen import Base
from widid.encoder.training.material import prepare
from widid.encoder.training.model import UpperLayers
from widid.encoder.training.plain_text import lemmatised, read_paragraphs
from widid.encoder.training.plan import Plan, Teaching
from widid.encoder.training.sources import WordNet, read_semcor
from widid.encoder.training.teaching import chosen_text, prepare_teaching, taught_vectors
from widid.errors import WididError
from widid.geometry import unit
from widid.hub import model_revision
from widid.recipes import Embedding, View, get_recipe
from widid.tokens import Input
from widid.tuning import fit_head, save_model
from widid.usage import Usage

SYNSETS = {
    "00000001": ("ape", 'an insect that makes honey; "the apes fly"'),
    "00000002": ("ape", "a small van"),
    "00000003": ("ape", "a busy person"),
    "00000004": ("la", "a note"),
    "00000005": ("di", "a day"),
}
CUES = {1: ["miele", "vola", "fiore", "cera"], 2: ["motore", "ruota", "strada", "guida"]}


def tagged(lemma, number):
    return f"<wf cmd=done pos=NN lemma={lemma} wnsn=1 lexsn=1:05:0{number}::>{lemma}</wf>"


def write_archive(path, files):
    with tarfile.open(path, "w:xz") as archive:
        for name, lines in files.items():
            member, content = tarfile.TarInfo(name), "\n".join(lines).encode()
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data") / "training"
    folder.mkdir()
    nouns = [f"{offset} 05 n 01 {word} 0 000 | {gloss}  " for offset, (word, gloss) in SYNSETS.items()]
    keys = [f"{word}%1:05:0{offset[-1]}:: {offset} 1 0" for offset, (word, _) in SYNSETS.items()]
    write_archive(
        folder / "wordnet3.0.tar.xz", {"wn/data.noun": ["  1 notice", *nouns], "wn/index.sense": keys}
    )
    sentences = [
        f"<s snum=1>{tagged('la', 4)}{tagged('ape', sense)}<wf cmd=ignore>{first}_{second}</wf>"
        f"{tagged('di', 5)}{tagged('la', 4)}<punc>.</punc></s>"
        for sense, cues in CUES.items()
        for first in cues
        for second in cues
    ]
    write_archive(folder / "semcor3.0.tar.xz", {"semcor/brown1/tagfiles/br-a01": sentences})
    plain = [
        f"la ape {a} {b} con una {b} {a} della piovra ." for own in CUES.values() for a in own for b in own
    ]
    pairs = [f"{text.replace('ape', '<word>ape</word>')}\t{text}\tT" for text in plain]
    write_archive(folder / "am2ico.tar.xz", {"am2ico/data/eu/dev.tsv": ["one\ttwo\tlabel", *pairs, ""]})
    (folder.parent / "eltec_ita").mkdir()
    (folder.parent / "eltec_ita/novel.xml").write_text(
        f"<TEI><p>Head</p><body><p>{' '.join(plain)}</p><p n='2'>Le <hi>api</hi> &amp; noi</p></body></TEI>"
    )
    return folder.parent


@pytest.fixture(scope="module")
def plan(tiny_model):
    return Plan(
        tiny_model,
        tiny_model,
        frozen=2,
        depth=LAYERS,
        rank=4,
        level_steps=3,
        closing_steps=4,
        batch_tokens=70,
        learning_rate=0.05,
    )


@pytest.fixture(scope="module")
def trained(data, plan, tmp_path_factory):
    """The settings for a copy of the tiny model with a trained adapter beside it."""
    work = tmp_path_factory.mktemp("work")
    shutil.copytree(plan.model, work, dirs_exist_ok=True)
    return Embedding(str(work), (View("lemma"),), 20, adapter=build_adapter(plan, data, work))


def uses_of(sense):
    return [Usage(f"la ape {a} {b} di la.", 3, 6, "ape") for a in CUES[sense] for b in CUES[sense]]


def test_the_archives_are_read_with_their_spans(data):
    wordnet = WordNet(data / "training/wordnet3.0.tar.xz")
    assert wordnet.definitions["noun.00000001"] == "ape: an insect that makes honey"
    assert [(s.text[t.start : t.end], t.lemma) for s in wordnet.examples for t in s.tags] == [("apes", "ape")]
    *_, last = read_semcor(data / "training/semcor3.0.tar.xz", wordnet)
    assert last.text == "la ape guida guida di la."
    assert [(last.text[t.start : t.end], t.sense[-1]) for t in last.tags[1:3]] == [("ape", "2"), ("di", "5")]


def test_training_lowers_the_loss_and_the_merged_adapter_gives_its_vectors(data, plan, trained):
    work = Path(trained.model)
    base = Base(plan.model)
    material = prepare(plan, base, data, work, 0)
    model = UpperLayers(base, range(plan.frozen, plan.depth), plan.rank, material.sense_loss.width)
    examples = [example for step in material.steps for example in step]
    tags = [tag for example in examples for tag in example.tags]
    weights = torch.load(next(work.glob("checkpoint-*.pt")))["model"]
    with torch.no_grad():
        model.load_state_dict(
            {key: value for key, value in weights.items() if "maps" not in key}, strict=False
        )
        head_alone = model(model.targets(examples))
        model.load_state_dict(weights)
        expected = model(model.targets(examples))
    assert material.sense_loss(expected, tags) < material.sense_loss(head_alone, tags)
    inputs = [
        Input(example.input.ids, rows)
        for example in examples
        for rows in np.split(example.input.rows, np.cumsum(example.sizes)[:-1])
    ]
    for fp32 in (True, False):
        merged = unit(load_encoder(trained.model, trained.adapter, fp32=fp32).encode(inputs, [LAYERS])[:, 0])
        assert np.linalg.norm(merged - expected.numpy()) < 0.4 * np.linalg.norm(merged - head_alone.numpy())


def test_in_eight_bits_a_vector_does_not_depend_on_its_company(trained):
    usages = uses_of(1)[::5] + uses_of(2)[::5]
    together = embed(usages, trained, cache=False)
    alone = np.concatenate([embed([usage], trained, cache=False) for usage in usages])
    np.testing.assert_allclose(alone, together, atol=1e-5)


def test_plain_text_loses_its_markup_and_labels_and_gains_lemmas(data):
    found = read_paragraphs(data / "training/am2ico.tar.xz", data / "eltec_ita")
    assert {language: len(own) for language, own in found.items()} == {"en": 32, "eu": 32, "it": 2}
    assert (found["eu"], found["it"][1]) == (found["en"], "Le api & noi")
    texts = [f"Quelle case sono vicine alle strade piene, dice {name}." for name in ("Ugo", "Ada", "Pia")]
    sentences = lemmatised([" ".join(texts), texts[0]], "it")
    assert [sentence.text for sentence in sentences] == texts
    tagged_words = {texts[2][tag.start : tag.end]: tag.lemma for tag in sentences[2].tags}
    assert tagged_words["case"] == "casa" and "Pia" not in tagged_words


@pytest.fixture(scope="module")
def teaching(plan):
    teacher = replace(plan, frozen=1, learning_rate=0.1)
    return Teaching(plan, teacher, {"eu": 9000, "en": 9000}, frozen=1, own_weight=0.2, learning_rate=0.003)


def test_missing_or_broken_text_is_refused(data, teaching, tmp_path):
    with pytest.raises(WididError, match="no text in the language fi"):
        chosen_text(replace(teaching, tokens={"fi": 100}), None, data, 0)
    write_archive(tmp_path / "cut.tar.xz", {"de/dev.tsv": ["one\ttwo\tlabel", "a\tb\tT", "a"]})
    with pytest.raises(WididError, match=r"de/dev\.tsv:3 is not a pair"):
        read_paragraphs(tmp_path / "cut.tar.xz", data / "eltec_ita")
    with pytest.raises(WididError, match="holds no novel"):
        read_paragraphs(tmp_path / "cut.tar.xz", tmp_path)


def test_a_pupil_starts_as_it_was_and_moves_towards_its_teacher(data, teaching, trained, tmp_path):
    def vectors(plan):
        return embed(
            uses, replace(trained, model=str(work), adapter=build_adapter(plan, data, work), fp32=True)
        )

    work = Path(shutil.copytree(trained.model, tmp_path / "work"))
    uses = [Usage(f"la ape {a} {a} con una {a} {a} della piovra .", 3, 6, "ape") for a in CUES[1] + CUES[2]]
    pupil, teacher = vectors(teaching.pupil), vectors(teaching.teacher)
    np.testing.assert_allclose(vectors(replace(teaching, learning_rate=0)), pupil, atol=0.005)
    assert np.linalg.norm(vectors(teaching) - teacher) < 0.95 * np.linalg.norm(pupil - teacher)


def test_each_word_is_taught_the_vector_that_the_teacher_gives_it(data, teaching, trained):
    tokenizer = Base(trained.model).tokenizer
    text = chosen_text(teaching, tokenizer, data, 0)
    taught = taught_vectors(teaching.pupil, Path(trained.model, trained.adapter), [own for _, own in text])
    material = prepare_teaching(teaching, tokenizer, text, taught, 0)
    tags = [tag for step in material.steps for example in step for tag in example.tags]
    uses = [Usage(own.text, tag.start, tag.end) for _, own in text for tag in own.tags]
    expected = embed(uses, replace(trained, views=(View("form"),), window=None), cache=False)
    np.testing.assert_allclose(material.sense_loss.targets(tags), expected, atol=0.002)


def test_a_training_interrupted_at_every_checkpoint_ends_in_the_same_weights(
    data, teaching, tmp_path, monkeypatch
):
    def interrupt(message):
        cuts.append(message)
        raise KeyboardInterrupt

    whole, resumed, cuts = build_adapter(teaching, data, tmp_path / "whole"), None, []
    monkeypatch.setattr(steps, "_SAVE_EVERY", 9)
    monkeypatch.setattr(steps, "_log", SimpleNamespace(info=interrupt))
    while not resumed:
        with suppress(KeyboardInterrupt):
            resumed = build_adapter(teaching, data, tmp_path / "cut")
    assert resumed == whole and len(cuts) > 5


def test_an_adapter_knows_its_base_and_its_own_content(trained, tmp_path):
    assert is_base_of(trained.model, trained.adapter)
    other = str(save_tiny_model(tmp_path, seed=1))
    with pytest.raises(WididError, match="is neither in"):
        embed(uses_of(1), replace(trained, model=other))
    copy = Path(shutil.copy(Path(trained.model) / f"{trained.adapter}.safetensors", other))
    assert not is_base_of(other, trained.adapter)
    copy.write_bytes(copy.read_bytes()[:-1] + b"?")
    with pytest.raises(WididError, match="changed or damaged"):
        is_base_of(other, trained.adapter)


def test_a_head_learns_what_matters_for_words_it_has_not_seen():
    random = np.random.default_rng(0)
    senses = random.integers(2, size=800)
    vectors = unit(np.c_[2 * senses - 1, random.standard_normal((800, 7))])
    pairs = random.integers(400, size=(3000, 2))
    matrix = fit_head(vectors, pairs, senses[pairs[:, 0]] == senses[pairs[:, 1]])

    def accuracy(rows):
        return np.mean((rows[400:] @ rows[400:].T > 0) == (senses[400:, None] == senses[400:]))

    assert accuracy(vectors) < 0.85 < 0.95 < accuracy(vectors @ matrix)


def test_a_saved_model_brings_its_recipe_and_its_head(trained, tmp_path):
    recipe = replace(get_recipe(), embedding=trained).adjusted(threshold=0.123)
    before = embed(uses_of(1), trained)
    matrix = np.random.default_rng(0).standard_normal((before.shape[1],) * 2)
    save_model(tmp_path / "made", recipe, matrix)
    revision = model_revision(str(tmp_path / "made"))
    folder = (tmp_path / "made").rename(tmp_path / "moved")
    loaded = get_recipe(model=str(folder))
    assert (loaded.clustering, model_revision(str(folder))) == (recipe.clustering, revision)
    np.testing.assert_allclose(embed(uses_of(1), loaded.embedding), unit(before @ matrix), atol=1e-4)
    stored = json.loads((folder / "recipe.json").read_text())
    for change, message in [({"format_version": 2}, "newer"), ({"recipe": {}}, "damaged")]:
        (folder / "recipe.json").write_text(json.dumps(stored | change))
        with pytest.raises(WididError, match=message):
            get_recipe(model=str(folder))
