"""From the training data to an adapter's file."""

import hashlib
from functools import partial
from pathlib import Path

import torch

from widid.adapters import base_fingerprint, read_adapter, write_adapter
from widid.encoder.training.frozen import Base
from widid.encoder.training.material import prepare
from widid.encoder.training.model import UpperLayers
from widid.encoder.training.plan import Plan, Teaching
from widid.encoder.training.steps import train
from widid.encoder.training.teaching import chosen_text, prepare_teaching, taught_vectors


def build_adapter(plan: Plan | Teaching, data: Path, work: Path, seed: int = 0) -> str:
    """Train, or go on from the checkpoints in `work`. The adapter is written there, and its name returned."""
    if isinstance(plan, Plan):
        return _learn_senses(plan, data, work, seed)
    pupil, teacher = (_learn_senses(own, data, work, seed) for own in (plan.pupil, plan.teacher))
    return teach(plan, work / pupil, work / teacher, data, seed)


def _learn_senses(plan: Plan, data: Path, work: Path, seed: int) -> str:
    base = Base(plan.model)
    material = prepare(plan, base, data, work, seed)
    torch.manual_seed(seed)
    model = UpperLayers(base, range(plan.frozen, plan.depth), plan.rank, material.sense_loss.width)
    tags = [tag for examples in material.for_head for example in examples for tag in example.tags]
    start = partial(model.start_by_regression, material.for_head, material.sense_loss.targets(tags))
    train(model, material, plan.learning_rate, _checkpoint(work, plan, seed), start)
    return _write(work, plan, base, model)


def teach(plan: Teaching, pupil: Path, teacher: Path, data: Path, seed: int) -> str:
    """The two adapters are given without their files' suffix. The new one is written beside the pupil's."""
    base, work = Base(plan.pupil.model), pupil.parent
    text = chosen_text(plan, base.tokenizer, data, seed)
    sentences = [sentence for _, sentence in text]
    taught = taught_vectors(plan.teacher, teacher, sentences)
    taught.add_(taught_vectors(plan.pupil, pupil, sentences), alpha=plan.own_weight)
    material = prepare_teaching(plan, base.tokenizer, text, taught, seed)
    torch.manual_seed(seed)
    model = UpperLayers(base, range(plan.frozen, plan.pupil.depth), plan.pupil.rank, taught.shape[1])
    first = {
        name: torch.tensor(values).float() for name, values in read_adapter(str(work), pupil.name).items()
    }
    start = partial(model.start_from, first, material.for_head)
    train(model, material, plan.learning_rate, _checkpoint(work, plan, pupil.name, teacher.name, seed), start)
    return _write(work, plan.pupil, base, model)


def _checkpoint(work: Path, *settings: object) -> Path:
    return work / f"checkpoint-{hashlib.sha256(repr(settings).encode()).hexdigest()[:8]}.pt"


@torch.no_grad()
def _write(work: Path, plan: Plan, base: Base, model: UpperLayers) -> str:
    tensors = model.export() | {
        f"{name}.inputs": values
        for name, values in base.statistics.items()
        if int(name.split(".")[0]) < plan.depth
    }
    arrays = {name: values.numpy() for name, values in tensors.items()}
    return write_adapter(work, "senses", arrays | {"base": base_fingerprint(plan.model)})
