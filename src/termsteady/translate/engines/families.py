"""How each family of pretrained translators is told which languages to use."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import langcodes
from babel import Locale

from termsteady.errors import TermsteadyError
from termsteady.languages import language
from termsteady.translate.engines import Tags

MODEL_TYPES = ("marian", "m2m_100", "t5", "mt5")
# Where ISO 639-1 has a group of languages, these models name its standard member.
_MEMBERS = {
    **{"ar": "arb", "ay": "ayr", "az": "azj", "fa": "pes", "ff": "fuv", "kr": "knc", "ku": "kmr"},
    **{"lv": "lvs", "mg": "plt", "mn": "khk", "ms": "zsm", "ne": "npi", "no": "nob", "om": "gaz"},
    **{
        "or": "ory",
        "ps": "pbt",
        "qu": "quy",
        "sq": "als",
        "sw": "swh",
        "uz": "uzn",
        "yi": "ydd",
        "zh": "cmn",
    },
}


class Framing(NamedTuple):
    prompt: str = ""
    """Text before the source."""
    source: tuple[str, ...] = ()
    """Tokens before that."""
    target: tuple[str, ...] = ()
    """Tokens that the output is made to start with."""


def framing(name: str, config: Mapping[str, Any], vocabulary: Collection[str], tags: Tags) -> Framing:
    """`config` holds the model's settings and its tokenizer's."""
    source, target = (language(tag).code for tag in tags)
    if config["model_type"] == "marian":
        pair = str(config.get("source_lang")), str(config.get("target_lang"))
        # A longer code may be that of a group, such as "gem".
        if any(
            len(ours) == 2 and ours != wanted for ours, wanted in zip(pair, (source, target), strict=True)
        ):
            raise wrong_pair(name, [" to ".join(pair)], tags)
        if any(token.startswith(">>") and token.endswith("<<") for token in vocabulary):
            return Framing(source=(_token(name, ">>{}<<", vocabulary, tags[1]),))
        return Framing()
    if config["model_type"] == "m2m_100":
        is_nllb = "nllb" in str(config.get("tokenizer_class")).lower() or "eng_Latn" in vocabulary
        ours, theirs = (_token(name, "{}" if is_nllb else "__{}__", vocabulary, tag, is_nllb) for tag in tags)
        return Framing(source=(ours,), target=(theirs,))
    tasks = {
        task.removeprefix("translation_").replace("_", " "): settings["prefix"]
        for task, settings in (config.get("task_specific_params") or {}).items()
        if task.startswith("translation_") and "prefix" in settings
    }
    if tasks and f"{source} to {target}" not in tasks:
        raise wrong_pair(name, list(tasks), tags)
    default = f"translate {english_name(source)} to {english_name(target)}: "
    return Framing(tasks.get(f"{source} to {target}", default))


def _token(name: str, form: str, vocabulary: Collection[str], tag: str, needs_script: bool = False) -> str:
    code = language(tag).code
    script = str(langcodes.Language.get(tag).maximize().script).replace("Kore", "Hang")
    long_codes = [langcodes.Language.get(code, normalize=False).to_alpha3(), _MEMBERS.get(code)]
    choices = [f"{long}_{script}" for long in long_codes]
    for choice in choices if needs_script else [*choices, tag.replace("-", "_"), code, *long_codes]:
        if (token := form.format(choice)) in vocabulary:
            return token
    raise TermsteadyError(f"{name} does not know the language {tag}. Name another model with --engine.")


def english_name(tag: str) -> str:
    """Such as "German" or "Chinese (Taiwan)"."""
    names, parsed = Locale("en"), langcodes.Language.get(tag, normalize=False)
    varieties = [names.scripts.get(parsed.script or ""), names.territories.get(parsed.territory or "")]
    name: str = names.languages.get(language(tag).code, tag)
    return f"{name} ({', '.join(filter(None, varieties))})" if any(varieties) else name


def wrong_pair(name: str, pairs: list[str], tags: Tags) -> TermsteadyError:
    return TermsteadyError(
        f"{name} translates {', '.join(pairs)}, not {tags[0]} to {tags[1]}. "
        "Check --from and --to, or name another model with --engine."
    )
