"""Every setting that a prediction depends on, and the presets."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, Self

from widid.adapters import is_base_of
from widid.conventions import expects_markers
from widid.errors import WididError
from widid.hub import BASE_MODEL, LARGE_MODEL, RECIPE_FILE, stored_recipe
from widid.measures import MEASURES

RECIPE_VERSION = 1
"""Of the recipe file in a trained folder."""
CLUSTERERS = ("app", "ap", "agglomerative")


@dataclass(frozen=True)
class View:
    """One pass through the encoder.

    The target is shown as its `form`, as its `lemma`, as its lemma with an `echo` of it after the text,
    as a `mask`, or `marked` as XL-LEXEME expects. With `shared`, the text is left as it is, so that one pass
    serves all of its targets. With `text`, the vector is that of the whole text.
    `layers` are averaged. They count twelfths of the model's depth, so 12 is always the last.
    The views of a usage are added up, each times its `weight`.
    """

    target: Literal["form", "lemma", "echo", "mask", "marked", "shared", "text"]
    layers: tuple[int, ...] = (12,)
    weight: float = 1


@dataclass(frozen=True)
class Embedding:
    """`window` is tokens on each side of the target; None takes all that fit.

    `fp32` switches bf16 and int8 off.
    `adapter` names trained weights that are merged into the model; see `widid.adapters`.
    """

    model: str
    views: tuple[View, ...]
    window: int | None = None
    standardise: bool = False
    fp32: bool = False
    adapter: str | None = None

    def in_one_pass(self) -> Self:
        """Rougher vectors, for which usages with one text share a pass. Compare them with no others."""
        return replace(self, views=(View("shared", self.views[0].layers),), window=None)


@dataclass(frozen=True)
class Clustering:
    """How uses become senses.

    `preference` is affinity propagation's, as a cosine; None takes the median similarity.
    `weighted` lets a prototype count as all the uses that it stands for.
    `threshold` is the mean cosine distance below which two clusters are one sense; None joins none.
    `relative` draws the threshold towards the word's own spread; see `clustering.joining_distance`.
    `min_size` is the fewest uses that found a sense in a large period; a smaller cluster is dissolved.
    `reach` spares those of its uses that are farther than this from every sense.
    `patience` is how many unchanged iterations end affinity propagation. The paper's 15 can end it before a
    new sense has emerged beside a prototype.
    `max_age` retires a sense after that many periods in a row without a use.
    """

    method: str = "app"
    preference: float | None = None
    weighted: bool = False
    threshold: float | None = None
    relative: bool = False
    min_size: int = 1
    patience: int = 15
    max_age: int | None = None
    reach: float | None = None

    def __post_init__(self) -> None:
        if self.method not in CLUSTERERS:
            raise WididError(f"Unknown clusterer {self.method!r}. Choose from {', '.join(CLUSTERERS)}.")
        if self.method == "agglomerative" and self.threshold is None:
            raise WididError("Agglomerative clustering needs a --threshold with this preset.")


@dataclass(frozen=True)
class Recipe:
    """`measure` is the one reported as graded change.

    A sense that is gained or lost counts as binary change only if the senses' JSD is `least_jsd` or more.
    """

    embedding: Embedding
    clustering: Clustering
    measure: str
    least_jsd: float = 0

    def __post_init__(self) -> None:
        if self.measure not in MEASURES:
            raise WididError(f"Unknown measure {self.measure!r}. Choose from {', '.join(MEASURES)}.")

    def adjusted(
        self,
        *,
        measure: str | None = None,
        method: str | None = None,
        threshold: float | None = None,
        fp32: bool = False,
    ) -> Self:
        """The recipe with the settings that are given in place of its own."""
        clustering = replace(
            self.clustering,
            method=method or self.clustering.method,
            threshold=self.clustering.threshold if threshold is None else threshold,
        )
        embedding = replace(self.embedding, fp32=fp32 or self.embedding.fp32)
        return replace(self, embedding=embedding, clustering=clustering, measure=measure or self.measure)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        views = tuple(
            View(**{**view, "layers": tuple(view["layers"])}) for view in stored["embedding"]["views"]
        )
        embedding = Embedding(**{**stored["embedding"], "views": views})
        return cls(
            embedding, Clustering(**stored["clustering"]), stored["measure"], stored.get("least_jsd", 0)
        )


_SENSES = Clustering(preference=0.8, weighted=True, relative=True, min_size=5, patience=50)
PRESETS = {
    "default": Recipe(
        Embedding(BASE_MODEL, (View("lemma", (10,)),), window=24, adapter="senses-9a9eea8f"),
        replace(_SENSES, threshold=0.39, reach=0.5),
        "njsd_apd_prt",
        least_jsd=0.35,
    ),
    "large": Recipe(
        Embedding(LARGE_MODEL, (View("lemma", (10,)),), window=24, adapter="senses-edd1a549"),
        replace(_SENSES, threshold=0.43, reach=0.6),
        "njsd_apd_prt",
        least_jsd=0.4,
    ),
    "untrained": Recipe(
        Embedding(BASE_MODEL, (View("echo"), View("mask", weight=0.75)), window=32, standardise=True),
        replace(_SENSES, preference=0.6, threshold=0.52),
        "apd_prt",
    ),
    "paper": Recipe(
        Embedding("google-bert/bert-base-multilingual-cased", (View("form"),)), Clustering(), "apdp_canberra"
    ),
    "dwugs-it": Recipe(
        Embedding("pierluigic/xl-lexeme", (View("marked"),)),
        Clustering("agglomerative", threshold=0.5),
        "apd",
    ),
}


def get_recipe(preset: str | None = None, model: str | None = None) -> Recipe:
    """A preset, with another model if one is given.

    A trained folder brings its own recipe, and a model trained on marked targets is always fed so. The
    default's adapter fits one model alone; any other is read as `untrained` does.
    """
    if (name := preset or "default") not in PRESETS:
        raise WididError(f"Unknown preset {name!r}. Choose from {', '.join(PRESETS)}.")
    recipe = PRESETS[name]
    if model is None:
        return recipe
    if name == "large" and not is_base_of(model, recipe.embedding.adapter or ""):
        raise WididError(
            f"The preset large was trained on {LARGE_MODEL}, not {model}. Leave out one of them."
        )
    if stored_recipe(model) is not None:
        if name != "default":
            raise WididError(f"{model} was trained with a recipe of its own. Leave out the preset {name}.")
        recipe = _trained_recipe(model)
    elif expects_markers(model):
        recipe = PRESETS["untrained"] if name == "default" else recipe
        marked = PRESETS["dwugs-it"]
        recipe = replace(recipe, embedding=marked.embedding)
        if name in ("default", "untrained"):
            clustering = replace(recipe.clustering, threshold=marked.clustering.threshold, relative=False)
            recipe = replace(recipe, clustering=clustering, measure=marked.measure)
    elif recipe.embedding.adapter and not is_base_of(model, recipe.embedding.adapter):
        recipe = PRESETS["untrained"]
    return replace(recipe, embedding=replace(recipe.embedding, model=model))


def _trained_recipe(folder: str) -> Recipe:
    try:
        stored = stored_recipe(folder)
        if stored["format_version"] > RECIPE_VERSION:
            raise WididError(f"{folder} was trained by a newer version of this package. Upgrade to use it.")
        return Recipe.from_dict(stored["recipe"])
    except (KeyError, TypeError) as error:
        raise WididError(
            f"The {RECIPE_FILE} in {folder} is damaged ({error!r}). Train the model again."
        ) from None
