"""The settings that give the shipped adapters."""

from collections.abc import Mapping
from dataclasses import dataclass

from widid.hub import BASE_MODEL, DEFINITION_MODEL, LARGE_MODEL


@dataclass(frozen=True)
class Plan:
    """Layers up to `frozen` stay as they are, those up to `depth` are adapted, and the rest are dropped.

    `tokens` of tagged text and `definitions` as text make the pool, of which no sentence is read twice. The
    head starts from the first `head_sentences`. The learning rate is level for `level_steps`, then falls to 0
    in `closing_steps`, which also swap targets and compare uses with each other.
    """

    model: str = BASE_MODEL
    definition_model: str = DEFINITION_MODEL
    frozen: int = 6
    depth: int = 10
    rank: int = 32
    tokens: int = 820_000
    definitions: int = 2500
    head_sentences: int = 4096
    level_steps: int = 400
    closing_steps: int = 250
    batch_tokens: int = 1000
    learning_rate: float = 8e-4


@dataclass(frozen=True)
class Teaching:
    """The `pupil`, once trained, goes on to learn from the `teacher`, on so many `tokens` of each language.

    Its targets are the teacher's vectors plus `own_weight` times its own first ones, since the two together
    agree with annotators better than either. Layers above `frozen` are adapted.
    """

    pupil: Plan
    teacher: Plan
    tokens: Mapping[str, int]
    frozen: int = 2
    own_weight: float = 0.67
    learning_rate: float = 2.5e-4


_LARGE = Plan(
    LARGE_MODEL,
    frozen=16,
    depth=20,
    rank=16,
    head_sentences=1200,
    level_steps=200,
    closing_steps=200,
    batch_tokens=650,
)
_TOKENS = {
    "it": 240_000,
    "de": 200_000,
    "en": 150_000,
    "ru": 100_000,
    "fi": 80_000,
    "zh": 80_000,
    "tr": 50_000,
    "id": 50_000,
    "ar": 50_000,
}
PLANS: dict[str, Plan | Teaching] = {"default": Teaching(Plan(), _LARGE, _TOKENS), "large": _LARGE}
