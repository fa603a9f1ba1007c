"""Every key of a recipe, with its default."""

import re
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from termsteady.errors import TermsteadyError
from termsteady.languages import language
from termsteady.packing import PARAGRAPH_CHARACTERS


def _code(tag: str) -> str:
    try:
        return language(tag).code
    except TermsteadyError as error:
        raise ValueError(str(error).rstrip(".")) from None


def _pattern(text: str) -> str:
    try:
        return re.compile(text).pattern
    except re.error as error:
        raise ValueError(f"it is not a regular expression ({error})") from None


def _template(text: str) -> str:
    if set("{}") & set(re.sub(r"\{(corpus|source|target)\}", "", text)):
        raise ValueError("only {corpus}, {source} and {target} may stand in braces")
    return text


Share = Annotated[float, Field(ge=0, lt=1)]
Code = Annotated[str, AfterValidator(_code)]
Template = Annotated[str, AfterValidator(_template)]
Unit = Literal["sentence", "paragraph", "document", "pseudo-document"]

_NOTE = r"(?:T/?L ?N(?:ote)?s?|T/?L|T/N|E/N|ED|(?i:(?:TL|translator|editor)(?:['’]?s)? notes?))\s*[:：]"


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


class Files(Table):
    """Where each corpus that a stage names is found."""

    folder: str = "."
    format: Literal["plain", "guofeng", "toy"] = "plain"
    source: Template = "{corpus}.{source}"
    target: Template = "{corpus}.{target}"
    docs: Template = "{corpus}.docs"
    drafts: Template = "{corpus}.draft.{target}"
    notes: Annotated[str, AfterValidator(_pattern)] = rf"[(\[]\s*{_NOTE}[^)\]]*[)\]]?|^\W*{_NOTE}.*"
    """What a translator's note looks like in the GuoFeng format."""


class VocabularySettings(Table):
    size: Annotated[int, Field(ge=280)] = 32_000  # the bytes and the special tokens take 262
    coverage: Annotated[float, Field(ge=0.98, le=1)] = 0.9995  # SentencePiece's own range and default
    joint: bool = True
    moses: bool = False
    lowercase: bool = False
    sample: PositiveInt = 1_000_000
    """The most lines that pieces are learnt from."""


class ModelSettings(Table):
    architecture: Literal["transformer", "g-transformer", "mega"] = "transformer"
    width: Annotated[int, Field(ge=4, multiple_of=2)] = 512
    feed_forward: PositiveInt = 2048
    encoder_layers: PositiveInt = 6
    decoder_layers: PositiveInt = 6
    dropout: Share = 0.3
    attention_dropout: Share = 0.0
    hidden_dropout: Share = 0.0
    heads: PositiveInt = 8
    global_layers: NonNegativeInt = 2
    key_width: PositiveInt = 128
    value_width: PositiveInt = 1024
    ema_order: PositiveInt = 16
    max_distance: PositiveInt = 1023
    chunk: PositiveInt | None = None
    pointer: bool = False
    """A copy mechanism, for repair models that are too small to learn copying otherwise."""
    pointer_follows: bool = False

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.architecture != "mega" and self.width % self.heads:
            raise ValueError(f"width {self.width} must be a multiple of heads, which is {self.heads}")
        return self


class LatticeSettings(Table):
    enabled: bool = False
    positions: bool = True
    weights: bool = True
    trigger: bool = True
    links: Literal["encoder", "diagonal"] = "encoder"
    """Diagonal links pair the i-th words of both sides, which suits only synthetic text."""
    frequent_words: NonNegativeInt = 100
    least_count: PositiveInt = 2


class Swaps(Table):
    """Drafts made from the references, by the phrase table of these corpora."""

    corpora: list[str] = []
    share: Share = 0.2


class SearchSettings(Table):
    beam: PositiveInt = 5
    length_exponent: NonNegativeFloat = 1.0
    length_ratio: NonNegativeFloat = 1.2
    length_margin: PositiveInt = 10
    keep_sentences: bool = True
    batch_tokens: PositiveInt = 2048
    int8: bool = True
    """On a CPU, a plain Transformer for single segments runs in CTranslate2."""


class Packing(Table):
    """How sentences are put together for a model."""

    unit: Unit = "sentence"
    paragraph_characters: PositiveInt = PARAGRAPH_CHARACTERS
    instance_tokens: PositiveInt = 512

    @property
    def instance_limit(self) -> int:
        """Documents stay strictly below `instance_tokens`. With a limit of 0, each segment stands alone."""
        return self.instance_tokens - 1 if self.unit in ("document", "pseudo-document") else 0


class Stage(Packing):
    train: list[str] = []
    valid: list[str] = []
    group_only: bool = False

    batch_tokens: PositiveInt = 4096
    batch_side: Literal["longer", "target"] = "longer"
    batches_per_update: PositiveInt = 1
    label_smoothing: Share = 0.1
    word_dropout: Share = 0.0
    word_dropout_epochs: PositiveInt | None = None
    precision: Literal["auto", "float32", "bfloat16", "float16"] = "auto"

    schedule: Literal["inverse-sqrt", "linear"] = "inverse-sqrt"
    rate: PositiveFloat = 5e-4
    initial_rate: NonNegativeFloat = 0.0
    loaded_rate_factor: NonNegativeFloat = 0.2
    warmup: PositiveInt = 4000
    betas: Annotated[list[Share], Field(min_length=2, max_length=2)] = [0.9, 0.98]
    weight_decay: NonNegativeFloat = 0.0
    clip: PositiveFloat | None = None

    best_by: Literal["loss", "bleu"] = "loss"
    patience: PositiveInt = 10
    validate_every: PositiveInt | None = None
    max_updates: PositiveInt | None = None
    max_epochs: PositiveInt | None = None


class Design(Table):
    """What a trained model has to remember of its recipe."""

    task: Literal["translate", "repair"] = "translate"
    source_language: Code
    target_language: Code
    vocabulary: VocabularySettings = VocabularySettings()
    model: ModelSettings = ModelSettings()
    lattice: LatticeSettings = LatticeSettings()
    search: SearchSettings = SearchSettings()

    @property
    def one_vocabulary(self) -> bool:
        """A repair model reads and writes the same language."""
        return self.vocabulary.joint or self.task == "repair"

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if self.lattice.enabled and self.task != "repair":
            raise ValueError('lattice.enabled needs task = "repair"')
        if self.lattice.enabled and self.model.architecture == "mega":
            raise ValueError("MEGA has no positions to lay a lattice out with; use a Transformer")
        if self.model.pointer_follows and not self.model.pointer:
            raise ValueError("model.pointer_follows needs model.pointer")
        if self.model.pointer and not self.one_vocabulary:
            raise ValueError("model.pointer copies tokens, so it needs vocabulary.joint")
        if self.model.architecture == "g-transformer" and not self.search.keep_sentences:
            raise ValueError("a G-Transformer cannot do without search.keep_sentences")
        return self


class Config(Design):
    """The `config.json` of a trained model."""

    packing: Packing = Packing()


class Recipe(Design):
    seed: NonNegativeInt = 1
    start_from: str = ""
    drafts_from: str = ""
    drafts_engine: str = ""
    drafts_engine_model: str = ""
    swaps: Swaps = Swaps()
    files: Files = Files()
    training: Stage = Stage()
    """What the stages have in common."""
    stages: Annotated[dict[Annotated[str, Field(pattern=r"^[\w-]+$")], Stage], Field(min_length=1)]
    run: list[str] = []
    """The stages to run, if not all of them in the order written."""

    @property
    def makes_drafts(self) -> bool:
        return bool(self.drafts_from or self.drafts_engine or self.swaps.corpora)

    @property
    def plan(self) -> dict[str, Stage]:
        return {name: self.stages[name] for name in self.run or self.stages}

    def config(self, stage: Stage) -> Config:
        """The model as one stage trains it."""
        parts = {name: getattr(self, name) for name in Design.model_fields}
        if stage.group_only:
            parts["model"] = self.model.model_copy(update={"global_layers": 0})
        return Config(**parts, packing=Packing(**stage.model_dump(include=set(Packing.model_fields))))

    @model_validator(mode="after")
    def _stages_can_run(self) -> Self:
        if unknown := [name for name in self.run if name not in self.stages]:
            raise ValueError(f"run names {unknown[0]!r}, but the stages are {', '.join(self.stages)}")
        if self.task == "repair" and self.files.format == "guofeng" and not self.makes_drafts:
            raise ValueError("the GuoFeng format has no draft files, so set drafts_from")
        if self.makes_drafts and self.task != "repair":
            raise ValueError('drafts_from, drafts_engine and swaps need task = "repair"')
        if self.drafts_from and self.drafts_engine:
            raise ValueError('drafts_from and drafts_engine are both set, so set one of them to ""')
        if self.swaps.corpora and (self.drafts_from or self.drafts_engine):
            raise ValueError("swaps.corpora makes the drafts, so drafts_from and drafts_engine must be empty")
        for name, stage in self.plan.items():
            if not stage.train or not stage.valid:
                raise ValueError(f'stages.{name} needs corpora, as in train = ["news"] and valid = ["dev"]')
            if stage.schedule == "linear" and (stage.max_updates or 0) <= stage.warmup:
                raise ValueError(f"stages.{name} has a linear schedule, which needs max_updates above warmup")
        return self
