"""A trained repair model: it chooses among a lattice's paths, or writes the text anew."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import regex
import torch
from torch import Tensor

from termsteady.consistency.lattice import Fork, cut
from termsteady.errors import TermsteadyError
from termsteady.languages.text import Text
from termsteady.neural.drafts import Draft
from termsteady.neural.folder import Model
from termsteady.neural.models.layout import Side
from termsteady.neural.models.network import Network, State
from termsteady.neural.tokens import PAD, Tokens
from termsteady.neural.translator import Writer

_LOOKAHEAD = 3  # tokens after a path that are scored with it, or the start of a name would beat the whole
_WORD = regex.compile(r"\p{Cased}+")


def load(folder: Path) -> "Repairer":
    return Repairer(Model.load(folder, "repair"), folder)


class Repairer(Writer):
    """A `consistency.trained.RepairModel`."""

    def __init__(self, model: Model, folder: Path) -> None:
        super().__init__(model)
        self.folder = folder

    def require_languages(self, source: str, target: str) -> None:
        if (source, target) != self.languages:
            raise TermsteadyError(
                f"The model in {self.folder} repairs translations from {' to '.join(self.languages)}, but "
                f"this one is from {source} to {target}. Name another model, or check --from and --to."
            )

    @torch.inference_mode()
    def choose(self, draft: Text, forks: Sequence[Fork]) -> list[list[float]]:
        """For each fork, the probability of each path, given the likeliest paths of the forks before it."""
        sources = self._sources(draft, forks)
        drafts = [Draft.of(part, self.model.vocabularies) for part in cut(draft, forks)]
        found: list[list[float]] = []
        for segments, source in self.model.instances(draft.segments, sources):
            if any(drafts[index].slots for index in segments):
                found += _walk(self.model.network, source, [drafts[index] for index in segments])
        return found

    def rewrite(self, draft: Text, forks: Sequence[Fork]) -> list[str]:
        (texts,) = self.write([draft.segments], [self._sources(draft, forks)])
        vocabulary = self.model.vocabularies.target
        recased = _recased(texts, draft) if self.model.config.vocabulary.lowercase else texts
        # What the model only copied keeps its own spacing and capitals.
        return [
            old if new == vocabulary.decode(vocabulary.encode(old)) else natural
            for old, new, natural in zip(draft.segments, texts, recased, strict=True)
        ]

    def _sources(self, draft: Text, forks: Sequence[Fork]) -> list[Tokens]:
        self.require_languages(self.languages[0], draft.language.code)
        settings = self.model.config.lattice
        cuts = cut(draft, forks if settings.enabled else ())
        return [Draft.of(part, self.model.vocabularies).lattice(settings) for part in cuts]


def _walk(network: Network, source: Tokens, drafts: Sequence[Draft]) -> Iterator[list[float]]:
    """Reads the draft into the decoder once. At each slot it tries every path, and goes on with the best."""
    state = network.start(Side.of([source], network.device))
    only = torch.zeros(1, dtype=torch.long, device=network.device)
    unread: list[int] = []
    for draft in drafts:
        unread += draft.between[0]
        for index, slot in enumerate(draft.slots):
            if len(unread) > 1:
                _, state = network.extend(state, only.new_tensor([unread[:-1]]), only)
            after = draft.between[index + 1]
            ahead = after[:_LOOKAHEAD] or draft.slots[index + 1].paths[0][:1]
            scores = _scores(network, state, [[unread[-1], *path, *ahead] for path in slot.paths])
            yield scores.softmax(0).tolist()
            unread = [unread[-1], *slot.paths[int(scores.argmax())], *after]


def _scores(network: Network, state: State, runs: list[list[int]]) -> Tensor:
    """The log-probability of each run after its first token."""
    longest = max(map(len, runs))
    ids = torch.tensor([run + [PAD] * (longest - len(run)) for run in runs], device=network.device)
    states, state = network.extend(state, ids[:, :-1], ids.new_zeros(len(runs)))
    scores = network.log_probabilities(states, state).gather(2, ids[:, 1:, None])[..., 0]
    return scores.masked_fill(ids[:, 1:] == PAD, 0).sum(1)


def _recased(texts: Sequence[str], draft: Text) -> Iterator[str]:
    """Gives each word the capitals that it has in the draft: in the same segment if it is there."""
    inner = Counter(
        word
        for index, lexeme in enumerate(draft.lexemes)
        if draft.proper[index] or not draft.opens_sentence(index)
        for word in _WORD.findall(lexeme.text)
    )
    usual = {word.lower(): word for word, _ in reversed(inner.most_common())}
    for text, segment in zip(texts, draft.segments, strict=True):
        yield _recased_segment(text, _WORD.findall(segment), usual)


def _recased_segment(text: str, words: list[str], usual: dict[str, str]) -> str:
    waiting: dict[str, list[str]] = {}
    for word in reversed(words):
        waiting.setdefault(word.lower(), []).append(word)

    def form(match: regex.Match[str]) -> str:
        word = waiting[match[0]].pop() if waiting.get(match[0]) else usual.get(match[0], match[0])
        opens = words and words[0][0].isupper() and not _WORD.search(text, 0, match.start())
        return word[0].upper() + word[1:] if opens else word

    return _WORD.sub(form, text)
