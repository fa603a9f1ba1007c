"""TMX: two of a translation memory's languages."""

from termsteady.errors import TermsteadyError
from termsteady.formats.inline import copy_into, inline_runs
from termsteady.formats.part import Blank, Copy, Input, Part, is_in_language, language_of
from termsteady.formats.runs import Run, has_prose, passage
from termsteady.formats.tree import Element, decode_xml, parse_xml


def read(given: Input) -> Part:
    origin = decode_xml(given.data, str(given.path), given.encoding)
    root = parse_xml(origin)
    if root.name != "tmx":
        raise TermsteadyError(f"{given.path} is not TMX: it starts with <{root.tag}>. Check its extension.")
    units = [{tuv.get("lang").lower(): tuv for tuv in tu.elements("tuv")} for tu in root.find("tu")]
    tags = list(dict.fromkeys(tag for unit in units for tag in unit))
    declared = "".join(header.get("srclang") for header in root.elements("header"))
    source_language, target_language = _chosen_languages(given, tags, declared)
    sources, passages = [], []
    blanks: dict[int, Blank] = {}
    for number, unit in enumerate(units, 1):
        source, target = (
            [variant for tag, variant in unit.items() if is_in_language(tag, language)]
            for language in (source_language, target_language)
        )
        if len(source) > 1 or len(target) > 1:
            raise _choice_needed(given, tags)
        if source or target:
            original = passage(origin, _runs(source), f"unit {number}")
            sources.append(original.segment)
            if has_prose(original.runs) and not has_prose(_runs(target)):
                copy = _copy(origin.text, source[0], target, target_language)
                blanks[len(sources) - 1] = Blank(original, copy.source, copy)
            passages.append(passage(origin, _runs(target), f"unit {number}"))
    return Part(passages, sources, (source_language, target_language), blanks=blanks)


def _copy(text: str, source: Element, targets: list[Element], language: str) -> Copy:
    content = source.elements("seg")[0].inner
    if segments := [seg for target in targets for seg in target.elements("seg")]:
        return copy_into(text, content, segments[0])
    place = targets[0].outer if targets else (source.outer[1], source.outer[1])
    attribute = "lang" if "lang" in source.attributes else "xml:lang"  # TMX 1.1 has no prefix
    return Copy(content, place, f'<tuv {attribute}="{language}"><seg>', "</seg></tuv>")


def _runs(variants: list[Element]) -> list[Run]:
    return [run for variant in variants for seg in variant.elements("seg") for run in inline_runs(seg, {})]


def _chosen_languages(given: Input, tags: list[str], declared: str) -> tuple[str, str]:
    def covered(language: str | None) -> list[str]:
        return [tag for tag in tags if language and is_in_language(tag, language)]

    def other_than(language: str | None) -> str | None:
        """The one language that is left, as narrowly as its tags allow."""
        rest = [tag for tag in tags if tag not in covered(language)]
        if len(rest) > 1:
            rest = list({language_of(tag) for tag in rest})
        return rest[0] if len(rest) == 1 else None

    source, target = given.languages
    if source is None:
        # A header may say *all*, or name the language that the user wants repaired.
        choices = (declared, language_of(declared), other_than(target), *tags[:1] * (len(tags) <= 2))
        source = next((c for c in choices if covered(c) and not {*covered(c)} & {*covered(target)}), None)
    target = target or other_than(source)
    present = covered(source) and (covered(target) or given.to_translate)
    if not (source and target and present) or {*covered(source)} & {*covered(target)}:
        raise _choice_needed(given, tags)
    return source, target


def _choice_needed(given: Input, tags: list[str]) -> TermsteadyError:
    if given.to_translate:
        return TermsteadyError(f"{given.path} holds {', '.join(tags)}. Give --from and --to.")
    if len(tags) < 2:
        return TermsteadyError(f"{given.path} holds no translations. Export it again with two languages.")
    return TermsteadyError(f"{given.path} holds {', '.join(tags)}. Choose two of them with --from and --to.")
