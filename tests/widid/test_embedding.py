import json
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file

from tests.tiny_model import save_tiny_model
from widid import embedding
from widid.adapters import read_adapter
from widid.calibration import calibration_usages
from widid.embedding import embed
from widid.encoder import encoder, hardware
from widid.encoder.packed import PackedModel
from widid.encoder.training.plan import PLANS
from widid.errors import WididError
from widid.hub import model_folder
from widid.recipes import PRESETS, Embedding, Recipe, View, get_recipe
from widid.usage import Usage

USAGES = calibration_usages()[::9]


def plain_vectors(model, usages, layer):
    tokenizer, network = (
        transformers.AutoTokenizer.from_pretrained(model),
        transformers.AutoModel.from_pretrained(model),
    )
    vectors = []
    for usage in usages:
        encoding = tokenizer(usage.text, return_tensors="pt")
        rows = sorted({encoding.char_to_token(place) for place in range(usage.start, usage.end)})
        rows = [row for row in rows if encoding.tokens()[row] != "▁"]
        with torch.no_grad():
            vectors.append(
                network(**encoding, output_hidden_states=True).hidden_states[layer][0, rows].mean(0)
            )
    return torch.stack(vectors).numpy()


def save_random(folder, config):
    letters = sorted({letter for usage in USAGES for letter in usage.text})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    transformers.BertTokenizer(vocab=vocabulary, do_lower_case=False).save_pretrained(folder)
    torch.manual_seed(0)
    config.vocab_size, config.initializer_range = len(pieces), 0.2
    transformers.AutoModelForMaskedLM.from_config(config).save_pretrained(folder)
    return str(folder)


CONFIGS = {
    "packed": transformers.BertConfig(
        hidden_size=16, num_hidden_layers=4, num_attention_heads=2, intermediate_size=8
    ),
    "through transformers": transformers.DistilBertConfig(dim=16, n_layers=4, n_heads=2, hidden_dim=8),
}


@pytest.mark.parametrize("kind", CONFIGS)
def test_vectors_equal_a_plain_transformers_loop(tmp_path, kind):
    model, usages = save_random(tmp_path, CONFIGS[kind]), USAGES[:15]
    ours = embed(usages, Embedding(model, (View("form", (6, 9)),), fp32=True))
    expected = (plain_vectors(model, usages, 2) + plain_vectors(model, usages, 3)) / 2
    np.testing.assert_allclose(ours, expected, atol=1e-4)


def test_real_weights_equal_transformers_and_bf16_stays_close(real_model):
    usages, raw = USAGES[:6], Embedding(real_model, (View("form"),), fp32=True)
    np.testing.assert_allclose(embed(usages, raw), plain_vectors(real_model, usages, 12), atol=1e-3)
    exact, quick = (embed(usages, replace(raw, fp32=fp32)) for fp32 in (True, False))
    assert np.linalg.norm(exact - quick) < 0.05 * np.linalg.norm(exact - exact.mean(axis=0))


def test_a_vector_does_not_depend_on_its_company(tiny_model):
    settings = replace(get_recipe(model=tiny_model).embedding, fp32=True)
    together = embed(USAGES, settings, cache=False)
    np.testing.assert_allclose(embed(USAGES[::-1], settings, cache=False)[::-1], together, atol=1e-5)
    np.testing.assert_allclose(embed(USAGES[3:4], settings, cache=False), together[3:4], atol=1e-5)


def test_the_cache_tells_models_settings_spans_and_lemmas_apart(tiny_model, tmp_path):
    base, usage = Embedding(tiny_model, (View("lemma"),), 8), Usage("un ape e poi un ape vola", 3, 6, "ape")
    variants = [
        (usage, base),
        (usage, replace(base, model=str(save_tiny_model(tmp_path, seed=1)))),
        (usage, replace(base, window=1)),
        (usage, replace(base, standardise=True)),
        (usage, replace(base, views=(View("mask"),))),
        (usage, replace(base, views=(View("lemma", (6,)),))),
        (replace(usage, start=16, end=19), base),
        (replace(usage, lemma="tac"), base),
    ]
    cached = [embed([item], settings).tobytes() for item, settings in variants]
    assert len(set(cached)) == len(variants)
    assert cached == [embed([item], settings).tobytes() for item, settings in variants]


def test_an_interrupted_run_resumes(tiny_model, monkeypatch):
    monkeypatch.setattr(embedding, "_CHUNK", 10)
    settings, encode, encoded = Embedding(tiny_model, (View("form"),), 5), encoder.Encoder.encode, []
    monkeypatch.setattr(encoder.Encoder, "encode", lambda *a: encoded.append(len(a[1])) or encode(*a))

    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        embed(USAGES, settings, progress=interrupt)
    assert encoded == [10]
    embed(USAGES, settings)
    assert sum(encoded) == len(USAGES)


@pytest.mark.parametrize(("flag", "rows"), [("mean_tokens", slice(None)), ("cls_token", slice(1))])
def test_a_model_with_markers_is_fed_and_pooled_as_it_declares(tmp_path, flag, rows):
    folder = save_tiny_model(tmp_path, markers=True)
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling/config.json").write_text(json.dumps({f"pooling_mode_{flag}": True}))
    (folder / "sentence_bert_config.json").write_text(json.dumps({"max_seq_length": 12}))
    modules = [{"path": "", "type": "models.Transformer"}, {"path": "1_Pooling", "type": "models.Pooling"}]
    (folder / "modules.json").write_text(json.dumps(modules))
    recipe = get_recipe(model=str(folder)).adjusted(fp32=True)
    ours = embed([Usage("la ape e il tac di una ape in un campanello con la piovra", 3, 6)], recipe.embedding)

    # Seven tokens are spare, so each side gets three; the short left side passes none on.
    tokens = ["<s>", "▁la", "▁", "<t>", "▁ape", "</t>", "▁", "e", "▁il", "</s>"]
    ids = list(map(encoder.load_encoder(str(folder), fp32=True).tokenizer.token_to_id, tokens))
    with torch.no_grad():
        states = transformers.AutoModel.from_pretrained(folder)(torch.tensor([ids])).last_hidden_state[0]
    np.testing.assert_allclose(ours[0], states[rows].mean(0), atol=1e-4)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize("kind", CONFIGS)
def test_a_pickle_gives_its_tensors_and_runs_no_code(tmp_path, kind):
    plain, pickled, trapped = (tmp_path / name for name in ("plain", "pickled", "trapped"))
    tensors = load_file(Path(save_random(plain, CONFIGS[kind])) / "model.safetensors")
    for folder, content in [(pickled, tensors), (trapped, tensors | {"extra": Trap(tmp_path / "sprung")})]:
        shutil.copytree(plain, folder, ignore=shutil.ignore_patterns("*.safetensors"))
        torch.save(content, folder / "pytorch_model.bin")

    def vectors(folder):
        return embed(USAGES[:5], Embedding(str(folder), (View("form"),)))

    np.testing.assert_array_equal(vectors(pickled), vectors(plain))
    with pytest.raises(WididError, match="not bare tensors"):
        vectors(trapped)
    assert not (tmp_path / "sprung").exists()


def test_targets_in_one_text_share_a_pass_and_get_their_own_rows(tiny_model, monkeypatch):
    text = "la ape e il tac di una  piovra " * 30
    usages = [Usage(text, *word.span()) for word in re.finditer(r"\w+", text)]
    settings, passes = Embedding(tiny_model, (View("lemma"),), 4, fp32=True).in_one_pass(), []
    states = PackedModel.target_states
    monkeypatch.setattr(PackedModel, "target_states", lambda *a: passes.extend(a[1]) or states(*a))
    together = embed(usages, settings, cache=False)
    assert len(passes) < 6
    for row in (0, 7, 100, len(usages) - 1):
        np.testing.assert_allclose(embed([usages[row]], settings, cache=False)[0], together[row], atol=1e-5)
    short = [Usage("la ape il tac", 3, 6), Usage("la ape il tac", 10, 13)]
    np.testing.assert_allclose(embed(short, settings), plain_vectors(tiny_model, short, 4), atol=1e-4)


@pytest.mark.parametrize("device", ["cuda:63", "mps"])
def test_an_unusable_gpu_gives_the_processor_and_one_line(tiny_model, caplog, device):
    if device == "mps" and torch.backends.mps.is_available():
        pytest.skip("this machine has one")
    settings = Embedding(tiny_model, (View("form"),))
    found = [embed(USAGES, settings, cache=False, device=name) for name in (device, device, "cpu")]
    np.testing.assert_array_equal(found[0], found[2])
    (line,) = caplog.messages
    assert line.endswith("the processor does the work.")
    with pytest.raises(WididError, match="Unknown device 'gpu'"):
        embed(USAGES, settings, device="gpu")


def test_a_missing_torch_is_named(tiny_model, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "widid.encoder.encoder")
    with pytest.raises(WididError, match="needs the package torch"):
        embed(USAGES, Embedding(tiny_model, (View("form"),)), cache=False)


def test_a_model_that_cannot_be_downloaded_gives_one_line(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(WididError, match=r"^Cannot download the model no/such-model .*--model\.$"):
        model_folder("no/such-model")


@pytest.mark.parametrize("preset", ["default", "large"])
def test_a_shipped_adapter_is_whole_and_ends_where_its_preset_reads(preset):
    settings, plan = get_recipe(preset).embedding, PLANS[preset]
    tensors = read_adapter(settings.model, settings.adapter)
    adapted = {int(name.split(".")[0]) for name in tensors if name.endswith(".up")}
    first = getattr(plan, "pupil", plan)
    assert (settings.model, adapted) == (first.model, set(range(plan.frozen, first.depth)))
    assert settings.views[0].layers == (first.depth / {"default": 1, "large": 2}[preset],)


def test_an_adapter_is_put_on_no_other_model(tiny_model):
    assert get_recipe(model=tiny_model) == get_recipe("untrained", tiny_model)
    with pytest.raises(WididError, match="large was trained on"):
        get_recipe("large", tiny_model)


def test_the_default_tells_senses_apart_in_a_language_whose_senses_it_was_not_given(real_model):
    texts = [
        "Il pescatore ha preso una spigola con la rete calata dalla barca.",
        "I tonni finiscono nella rete dei pescherecci.",
        "Il computer si collega alla rete per scaricare la posta elettronica.",
        "Ho trovato in rete il sito con tutti i video.",
    ]
    usages = [Usage(text, text.index(" rete") + 1, text.index(" rete") + 5, "rete") for text in texts]
    vectors = embed(usages, get_recipe().embedding)
    cosines = vectors @ vectors.T
    assert min(cosines[0, 1], cosines[2, 3]) > cosines[:2, 2:].max()
    assert get_recipe(model=str(model_folder(real_model))).embedding.adapter


def test_without_the_private_operators_of_torch_the_public_routine_runs(tiny_model, monkeypatch):
    settings = Embedding(tiny_model, (View("form"),), fp32=True)
    expected = embed(USAGES, settings, cache=False)
    monkeypatch.setattr(torch.ops, "mkldnn", None)
    monkeypatch.setattr(hardware, "onednn_runs", hardware.onednn_runs.__wrapped__)
    encoder.load_encoder.cache_clear()
    np.testing.assert_allclose(embed(USAGES, settings, cache=False), expected, atol=1e-4)


@pytest.mark.parametrize("preset", PRESETS)
def test_a_recipe_survives_json(preset):
    assert Recipe.from_dict(json.loads(json.dumps(get_recipe(preset).to_dict()))) == get_recipe(preset)


def test_threads_change_no_vector_and_are_given_back(tiny_model):
    usages = [Usage("la ape " + "e il tac di una piovra " * size, 3, 6) for size in range(1, 60)]
    settings, threads, found = Embedding(tiny_model, (View("form"),), fp32=True), torch.get_num_threads(), []
    try:
        for count in (1, 3):
            torch.set_num_threads(count)
            found.append(embed(usages, settings, cache=False))
        with ThreadPoolExecutor() as fresh:
            assert (torch.get_num_threads(), fresh.submit(torch.get_num_threads).result()) == (3, 3)
    finally:
        torch.set_num_threads(threads)
    np.testing.assert_array_equal(*found)


def test_every_adapter_that_a_store_may_name_is_still_shipped():
    for name in ("senses-01f58689", "senses-9a9eea8f", "senses-edd1a549"):
        assert read_adapter("no folder", name)["head.weight"].shape[0] == 384


@pytest.mark.parametrize("has_bf16", [False, True])
def test_an_adapted_model_runs_as_it_was_trained_on_any_x86(monkeypatch, has_bf16):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: has_bf16)
    monkeypatch.setattr(hardware, "onednn_runs", lambda kind: True)
    chosen = [hardware.choose_hardware(hardware.CPU, fp32=False, int8=int8).dtype for int8 in (True, False)]
    assert chosen == [torch.int8, torch.bfloat16 if has_bf16 else torch.float32]
