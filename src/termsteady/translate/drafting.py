"""From the segments of a source to a translation of each: ask, realign, and ask again for what is missing."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from termsteady.align.encoder import Encoder
from termsteady.consistency.selection import Lookup
from termsteady.glossary import Entry
from termsteady.languages import Language
from termsteady.languages.sentences import sentence_spans
from termsteady.languages.text import Text
from termsteady.report.progress import tracked
from termsteady.translate.asking import Asker
from termsteady.translate.engine import Answer, Engine, Rejected, Request
from termsteady.translate.jaccard import realign_to_anchors
from termsteady.translate.journal import Journal
from termsteady.translate.options import TranslateOptions
from termsteady.translate.paragraphs import Piece, default_characters, halves, is_long, paragraphs
from termsteady.translate.placeholders import markers
from termsteady.translate.realign import parted, realign


@dataclass
class Draft:
    texts: list[str]
    """For each segment. One without letters stays as it is, and a failed one is empty."""
    failures: dict[int, str] = field(default_factory=dict)
    """Why each failed segment did."""
    redone: int = 0
    """How many pieces the engine dropped from their paragraph."""
    sent: int = 0
    """How many requests this run made."""


class _Job(NamedTuple):
    pieces: list[Piece]
    request: Request


class Drafter:
    def __init__(
        self,
        engine: Engine,
        languages: tuple[Language, Language],
        options: TranslateOptions,
        encoder: Callable[[], Encoder],
        journal: Journal,
        glossary: Sequence[Entry] = (),
    ) -> None:
        """`encoder` loads the aligner's encoder, which translating by sentence does not need."""
        self._traits, self._languages, self._options, self._encoder = (
            engine.traits,
            languages,
            options,
            encoder,
        )
        self._asker = Asker(engine, journal, languages)
        self._lookup = Lookup(glossary, languages[0]) if glossary and self._traits.instructed else None

    def draft(self, segments: Sequence[str], documents: Sequence[Sequence[int]]) -> Draft:
        """`documents` lists the segments of each. Paragraphs and context never reach from one to another."""
        draft = Draft(list(segments))
        done: dict[Piece, str] = {}
        jobs = [
            job for rows in documents for job in self._jobs([Piece(row, 0, segments[row]) for row in rows])
        ]
        while jobs:
            anchors = [self._job([piece]) for job in jobs if self._needs_anchors(job) for piece in job.pieces]
            answers = self._asker.ask([job.request for job in (*jobs, *anchors)], self._is_last_try)
            again: list[_Job] = []
            for job in tracked(jobs, len(jobs), "Realigning"):
                answer = answers[job.request]
                if isinstance(answer, list):
                    for piece, share in zip(job.pieces, self._shares(job, answer, answers), strict=True):
                        if share:
                            done[piece] = " ".join(filter(None, map(str.strip, share.splitlines())))
                        else:
                            draft.redone += 1
                            again += [self._job([piece])] if job.pieces[1:] else self._by_sentence(piece)
                elif isinstance(answer, Rejected) and not self._is_last_try(job.request, answer):
                    again += self._smaller(job)
                else:
                    draft.failures |= {piece.segment: answer.reason for piece in job.pieces}
            jobs = again

        shares = defaultdict(list)
        for piece in sorted(done):
            shares[piece.segment].append(done[piece])
        for row in (*shares, *draft.failures):
            draft.texts[row] = (
                "" if row in draft.failures else (" " * self._languages[1].spaced).join(shares[row])
            )
        draft.sent = self._asker.sent
        return draft

    def _jobs(self, document: list[Piece]) -> Iterator[_Job]:
        traits, source = self._traits, self._languages[0]
        limit = (
            self._options.paragraph_characters or traits.paragraph_characters or default_characters(source)
        )
        unit, context = self._options.unit or traits.unit, ""
        for pieces in paragraphs(document, source, unit, limit, marks_ends=traits.instructed):
            yield self._job(pieces, context)
            # The source, not its translation: requests can then run side by side, and a change ends here.
            context = "\n".join(piece.text for piece in pieces)[-limit:] * traits.instructed

    def _job(self, pieces: list[Piece], context: str = "") -> _Job:
        texts = tuple(piece.text for piece in pieces)
        mentions = self._lookup.mentions(Text(texts, self._languages[0])) if self._lookup else []
        terms = {entry.term: entry.rendering for _, entry in mentions if entry.rendering}
        return _Job(pieces, Request(texts, context, tuple(terms.items())))

    def _needs_anchors(self, job: _Job) -> bool:
        return self._options.realign == "jaccard" and len(job.pieces) > 1

    def _shares(self, job: _Job, answer: list[str], answers: dict[Request, Answer]) -> list[str]:
        """Each piece's translation, or "" where it must be asked for again."""
        texts, translation = job.request.texts, "\n".join(answer)
        shares: Sequence[str | None]
        if self._is_one_sentence(job.request):
            return [translation]
        if len(answer) == len(texts) > 1 and all(map(str.strip, answer)):
            shares = [text.strip() for text in answer]
        elif self._needs_anchors(job):
            found = (answers[self._job([piece]).request] for piece in job.pieces)
            anchors = [anchor[0] if isinstance(anchor, list) else "" for anchor in found]
            shares = realign_to_anchors(anchors, translation, self._languages[1])
        else:
            shares = realign(texts, translation, self._languages, self._encoder())
        pairs = zip(texts, shares, strict=True)
        kept = [share if share and markers(share) == markers(text) else "" for text, share in pairs]
        for index, (piece, following) in enumerate(pairwise(job.pieces)):
            # Within a segment the engine may join sentences as it likes, if both are kept.
            joinable = following.segment == piece.segment and kept[index + 1]
            if not joinable and piece.text.endswith((".", "。")):
                kept[index : index + 2] = parted(kept[index], kept[index + 1], self._languages[1])
        return kept

    def _is_one_sentence(self, request: Request) -> bool:
        return len(request.texts) == 1 and len(sentence_spans(request.texts[0], self._languages[0])) == 1

    def _is_last_try(self, request: Request, answer: Rejected) -> bool:
        can_be_cut = answer.too_long and is_long(request.texts[0], self._languages[0])
        return self._is_one_sentence(request) and not request.context and not can_be_cut

    def _smaller(self, job: _Job) -> list[_Job]:
        """Without context, which may be what was too long or what a filter objected to."""
        if middle := len(job.pieces) // 2:
            return [self._job(job.pieces[:middle]), self._job(job.pieces[middle:])]
        if job.request.context or not self._is_one_sentence(job.request):
            return self._by_sentence(job.pieces[0])
        return [self._job([half]) for half in halves(job.pieces[0], self._languages[0])]

    def _by_sentence(self, piece: Piece) -> list[_Job]:
        return [self._job([sentence]) for sentence in piece.sentences(self._languages[0])]
