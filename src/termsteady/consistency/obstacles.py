"""When a variant may well be drift, yet the choice is too weak to be written over it."""

import regex

from termsteady.consistency.chains import Candidate, Chain, Mention
from termsteady.consistency.likeness import sound
from termsteady.consistency.linked import Linked
from termsteady.consistency.verdicts import Variant
from termsteady.languages.text import Span, Text

_ALIKE, _SAME = 0.6, 0.9  # sound likeness
_FIRM_VOTES = 3
_GRAMMAR, _KNOWN, _UNKNOWN = 6.0, 3.0, 1.5  # Zipf frequencies


def obstacle(linked: Linked, chain: Chain, variant: Variant, choice: Candidate) -> str:
    """Why the variant is only reported, or "". The drift model cannot tell that the choice is wrong."""
    features, mention = variant.features, variant.mention
    assert mention.target
    votes, against = len(choice.mentions), len(variant.candidate.mentions)
    firm = votes >= _FIRM_VOTES and votes >= 2 * against
    # Without capitals, a few wrong links can pass for a name.
    firm = firm and (linked.target.has_capitals or 2 * votes >= len(chain.mentions))
    faithful = features["choice_sounds_like_term"] > _ALIKE
    if votes < _FIRM_VOTES and _garbles_source(linked, mention, choice, features["choice_frequency"]):
        return "the choice looks like a misspelling"
    if (votes == 1 and _has_loose_edge(linked.target, choice.span)) or (
        features["sound_likeness"] < _ALIKE and _has_loose_edge(linked.target, mention.target)
    ):
        return "it is unclear where the name ends"
    if regex.match(r"\p{Lu}{2}\p{Ll}{2}", choice.forms[0]) and features["choice_sounds_like_term"] < 1:
        return "the choice looks like a misspelling"
    if linked.target.surface(*mention.target) == linked.source.surface(*mention.source) and (
        features["sound_likeness"] > _SAME and not features["variant_foreign"]
    ):
        return "it is spelt as in the source"
    if features["variant_foreign"]:
        # An engine that mostly leaves a name alone does not know it, and its rare attempts are guesses.
        return "" if faithful or firm or not features["is_name"] else "too few mentions back the translation"
    if features["is_name"] and features["sound_likeness"] > _ALIKE and (faithful or firm):
        known = features["variant_frequency"] > _KNOWN and features["choice_frequency"] < _UNKNOWN
        return "the choice looks like a misspelling" if known and not firm else ""
    if linked.dangles(mention.source, mention.target):
        return "it is unclear where the name ends"
    if not faithful and features["is_name"] and linked.target.language.capitalises_nouns:
        return "it may be an ordinary noun"
    # Capitals show that both are names. Without them, the choice must have most of the chain.
    names = features["target_has_capitals"] and min(features["proper"], features["choice_proper"]) > 0.5
    if features["choice_sounds_like_term"] == 1 or (
        firm and (faithful or names or features["choice_share"] > 0.7)
    ):
        return ""
    return "too few mentions back the choice"


def _garbles_source(linked: Linked, mention: Mention, choice: Candidate, frequency: float) -> bool:
    """Whether a name that could have been copied, as both sides have its script, became an unknown word."""
    source, target = linked.source, linked.target
    copyable = target.language.spaced and source.lexemes[mention.source[0]].script == target.script
    ours, theirs = sound(source, mention.source), sound(target, choice.span)
    return copyable and frequency < _UNKNOWN and not (ours.startswith(theirs) or theirs.startswith(ours))


def _has_loose_edge(target: Text, span: Span) -> bool:
    """Whether, in a script without spaces, the span begins or ends with a function word that stands alone."""
    edges = (word for word in (span[0], span[1] - 1) if not target.cuts_word(word, word + 1))
    return not target.language.spaced and any(
        target.lexemes[word].frequency > _GRAMMAR and not target.lexemes[word].key for word in edges
    )
