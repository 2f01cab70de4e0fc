"""The steps of training, with a checkpoint to resume from."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch

from widid.encoder.training.examples import Example
from widid.encoder.training.model import UpperLayers
from widid.encoder.training.objective import PairLoss, SenseLoss, TeacherLoss

_WARM_UP = 30
_SAVE_EVERY = 50
_log = logging.getLogger("widid")


@dataclass(frozen=True, eq=False)
class Material:
    """`steps` has each step's examples, and `for_head` the batches that the head starts from.

    After `level_steps`, the learning rate falls to 0 and uses are also compared with each other.
    """

    steps: list[list[Example]]
    level_steps: int
    for_head: list[list[Example]]
    sense_loss: SenseLoss | TeacherLoss


def train(
    model: UpperLayers, material: Material, rate: float, checkpoint: Path, start: Callable[[], None]
) -> None:
    """`start` gives the model its first weights, where there is no checkpoint."""
    optimiser = torch.optim.Adam(model.parameters(), betas=(0.9, 0.98))
    pair_loss, done, total, losses = PairLoss(material.sense_loss, model), 0, len(material.steps), []
    if checkpoint.exists():
        saved = torch.load(checkpoint, weights_only=True)
        model.load_state_dict(saved["model"])
        optimiser.load_state_dict(saved["optimiser"])
        pair_loss.memory, done = saved["memory"], saved["done"]
    else:
        start()
    for step, examples in enumerate(material.steps[done:], start=done + 1):
        share = min(step / _WARM_UP, 1, (total + 1 - step) / max(total - material.level_steps, 1))
        optimiser.param_groups[0]["lr"] = rate * share
        optimiser.zero_grad()
        states, tags = model.targets(examples), [tag for example in examples for tag in example.tags]
        loss = material.sense_loss(model(states), tags)
        (loss + pair_loss(states, tags) if step > material.level_steps else loss).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()
        losses.append(loss.item())
        if step % _SAVE_EVERY == 0 or step == total:
            saved = {"model": model.state_dict(), "optimiser": optimiser.state_dict()}
            torch.save(saved | {"memory": pair_loss.memory, "done": step}, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
            _log.info(f"step {step:,} of {total:,}: loss {sum(losses) / len(losses):.3f}")
            losses.clear()
