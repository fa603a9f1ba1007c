"""Builds what a recipe trains on: its vocabulary, drafts, phrase table and instances."""

import functools
import json
import logging
import random
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from tqdm import tqdm

from termsteady.consistency import lattice
from termsteady.consistency.lattice import Cut, Fork, cut
from termsteady.files import write_atomically
from termsteady.languages import language
from termsteady.languages.text import Text
from termsteady.neural.data import dataset, links, phrases, swaps
from termsteady.neural.data.corpus import Corpus
from termsteady.neural.data.drafters import Drafts
from termsteady.neural.data.lines import Line
from termsteady.neural.data.workshop import Workshop, digest
from termsteady.neural.drafts import Draft
from termsteady.neural.settings import Packing, Recipe, Stage
from termsteady.neural.tokens import Tokens
from termsteady.neural.vocabulary import Spelling, Vocabularies, file_names, learn_pieces
from termsteady.packing import pack

_log = logging.getLogger(__name__)

_CHUNK_LINES = 2000
_TABLE = "phrases.sqlite"

Chunk = list[list[Line]]
"""Whole documents: the work that one process takes at a time."""


class Preparation:
    """`start` and `drafter` are the folders of the models that `start_from` and `drafts_from` name."""

    def __init__(self, recipe: Recipe, workshop: Workshop, start: Path | None, drafter: Path | None) -> None:
        self.recipe, self.workshop = recipe, workshop
        self.languages = language(recipe.source_language), language(recipe.target_language)
        self._identity = (dataset.VERSION, recipe.source_language, recipe.target_language)
        self._drafts = Drafts(recipe, drafter, workshop.folder) if drafter or recipe.drafts_engine else None
        self.vocabularies = Vocabularies.read(start or self._learn_vocabularies(), recipe)
        self._swap_table = self._phrase_table(recipe.swaps.corpora) if recipe.swaps.corpora else None

    def datasets(self, stage: Stage) -> tuple[dataset.Dataset, dataset.Dataset]:
        """For training and for validation."""
        sampled = self.recipe.lattice.enabled and stage.unit == "pseudo-document"
        table = self._phrase_table(stage.train) if sampled else None
        packing = self.recipe.config(stage).packing
        return self._dataset(stage.train, packing, table), self._dataset(stage.valid, packing, table)

    def _learn_vocabularies(self) -> Path:
        recipe, settings = self.recipe, self.recipe.vocabulary
        names = sorted({name for stage in recipe.plan.values() for name in stage.train})
        corpora = [Corpus(recipe, name) for name in names]
        # The languages that each file learns from. A repair model has only one file, even if it is not joint.
        sides = [(0, 1)] if settings.joint else [(0,), (1,)][recipe.task == "repair" :]

        def finish(_: object, folder: Path) -> None:
            lines = _sample((line for corpus in corpora for line in corpus.lines()), settings.sample)
            spellings = [Spelling(settings, side.code) for side in self.languages]
            for name, wanted in zip(file_names(recipe), sides, strict=True):
                spelt = (spellings[i].apply((line.source, line.target)[i]) for line in lines for i in wanted)
                write_atomically(folder / name, learn_pieces(spelt, settings.size, settings.coverage))

        key = digest(self._identity, settings, sides, [corpus.digest() for corpus in corpora])
        return self.workshop.make(f"vocabulary-{key}", finish)

    def _phrase_table(self, names: Sequence[str]) -> Path:
        settings, corpora = self.recipe.lattice, [Corpus(self.recipe, name) for name in names]

        def count(_: int, chunk: Chunk) -> bytes:
            lines = [line for document in chunk for line in document]
            source, reference = self._texts(lines, [line.target for line in lines])
            spans = links.renderings(source, reference, settings)
            return json.dumps(phrases.count_phrases(source, reference, spans)).encode()

        def finish(shards: Iterator[Path], folder: Path) -> None:
            counts = (row for path in shards for row in json.loads(path.read_bytes()))
            phrases.write_table(folder / _TABLE, counts, settings)

        used = settings.model_dump(include={"links", "frequent_words", "least_count"})
        key = digest(self._identity, used, [corpus.digest() for corpus in corpora])
        return self.workshop.make(f"phrases-{key}", finish, self._chunks(corpora, "Phrase table"), count)

    def _dataset(self, names: Sequence[str], packing: Packing, table: Path | None) -> dataset.Dataset:
        recipe, corpora = self.recipe, [Corpus(self.recipe, name, packing) for name in names]
        seed = recipe.seed if packing.unit == "pseudo-document" else 0

        def encode(number: int, chunk: Chunk) -> bytes:
            sources = self._sources(chunk, table, random.Random(f"{seed} {number}"))
            target = self.vocabularies.target.encode
            pairs = [
                [(next(sources), Tokens.sentence(target(line.target))) for line in lines] for lines in chunk
            ]
            return dataset.shard(pairs, recipe.lattice.enabled)

        # Positions and weights are switched off in the model, so those ablations share their data.
        forks = recipe.lattice.enabled and (
            recipe.lattice.links,
            recipe.lattice.trigger,
            table and table.name,
        )
        key = digest(
            *(self._identity, recipe.task, recipe.vocabulary, packing, seed, forks),
            self._drafts and self._drafts.identity,
            self._swap_table and (self._swap_table.name, recipe.swaps.share),
            *(side.pieces for side in self.vocabularies),
            [corpus.digest() for corpus in corpora],
        )
        finish = functools.partial(dataset.merge, packing=packing, seed=seed)
        chunks = self._chunks(corpora, "Preparing")
        return dataset.Dataset(self.workshop.make(f"{packing.unit}s-{key}", finish, chunks, encode))

    def _chunks(self, corpora: Sequence[Corpus], label: str) -> Iterator[Chunk]:
        leads = self.workshop.cluster.leads
        for corpus in corpora:
            name, hidden = f"{label} {corpus.name}", None if leads else True
            with tqdm(desc=name, unit=" lines", leave=False, disable=hidden, delay=1) as bar:
                for chunk in pack(corpus.documents(), len, _CHUNK_LINES):
                    yield chunk
                    bar.update(sum(map(len, chunk)))
            if corpus.skipped and corpus.packing and leads:
                _log.warning(f"{corpus.name}: left out {corpus.skipped} line(s) with text on only one side.")

    def _sources(self, chunk: Chunk, table: Path | None, rng: random.Random) -> Iterator[Tokens]:
        """What the encoder reads for each line of a chunk."""
        lines, settings = [line for document in chunk for line in document], self.recipe.lattice
        if self.recipe.task == "translate":
            return (Tokens.sentence(self.vocabularies.source.encode(line.source)) for line in lines)
        drafts = [line.draft for line in lines]
        if self._drafts:
            drafts = self._drafts.of([[line.source for line in document] for document in chunk])
        elif self._swap_table:
            # Seeded by the text alone, so that systems to be compared learn from the same drafts.
            texts, chance = self._texts(lines, [line.target for line in lines]), random.Random(digest(lines))
            drafts = swaps.swapped(self._swap_table / _TABLE, *texts, self.recipe.swaps.share, chance)
        if not settings.enabled:
            cuts = [Cut([draft], []) for draft in drafts]
        elif table:
            source, draft = self._texts(lines, drafts)
            spans = links.renderings(source, draft, settings)
            cuts = cut(draft, phrases.sampled_forks(table / _TABLE, source, draft, spans, rng))
        else:
            remaining = iter(drafts)
            documents = [self._texts(document, list(islice(remaining, len(document)))) for document in chunk]
            found = zip(documents, self._real_forks(documents), strict=True)
            cuts = [part for (_, draft), forks in found for part in cut(draft, forks)]
        return (Draft.of(part, self.vocabularies).lattice(settings) for part in cuts)

    def _real_forks(self, documents: Sequence[tuple[Text, Text]]) -> list[list[Fork]]:
        """Kept apart from the instances: linking is slow, and serves any vocabulary and any ablation."""
        settings = self.recipe.lattice

        def find() -> bytes:
            found = links.real_forks(documents, settings)
            return json.dumps([[(f.span, f.trigger, f.paths) for f in forks] for forks in found]).encode()

        key = digest(self._identity, settings.links, [[text.segments for text in pair] for pair in documents])
        return [
            [Fork((a, b), word, [lattice.Path(*path) for path in paths]) for (a, b), word, paths in forks]
            for forks in json.loads(self.workshop.kept(f"forks/{key}.json", find))
        ]

    def _texts(self, lines: Sequence[Line], translations: Sequence[str]) -> tuple[Text, Text]:
        return Text([line.source for line in lines], self.languages[0]), Text(translations, self.languages[1])


def _sample(lines: Iterator[Line], size: int) -> list[Line]:
    """Every line has the same chance, and only the sample is ever in memory."""
    rng, kept = random.Random(0), list(islice(lines, size))
    for seen, line in enumerate(lines, size + 1):
        if (place := rng.randrange(seen)) < size:
            kept[place] = line
    return kept
