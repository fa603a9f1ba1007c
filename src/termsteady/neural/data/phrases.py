"""The phrase table, and the sampled forks that stand in for real ones in pre-training (Zhang et al. 2023)."""

import random
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path as File

from termsteady.consistency.lattice import Fork, Path, leftmost
from termsteady.languages.text import Span, Text
from termsteady.neural.settings import LatticeSettings

Count = tuple[str, str, str, int]
"""A source word's key, a rendering's key, one spelling of that rendering, and how often it was seen."""

Translations = dict[str, tuple[str, int]]
"""By each rendering's key: its commonest spelling, and its count."""

_MOST_OTHERS = 3

# SQLite takes the bare column `form` from the row that has the maximum.
_SUMMARY = """
CREATE TABLE phrases (word TEXT, key TEXT, form TEXT, count INTEGER, PRIMARY KEY (word, key)) WITHOUT ROWID;
INSERT INTO phrases SELECT word, key, form, total FROM (
    SELECT word, key, form, max(count), sum(count) AS total FROM seen GROUP BY word, key
) WHERE total >= {least_count} AND word NOT IN (
    SELECT word FROM seen GROUP BY word ORDER BY sum(count) DESC, word LIMIT {frequent_words}
);
PRAGMA user_version = 1;
"""


def count_phrases(source: Text, reference: Text, spans: dict[int, Span]) -> list[Count]:
    seen = Counter(
        (source.keys[w], reference.key(*span), reference.surface(*span)) for w, span in spans.items()
    )
    return [(*phrase, count) for phrase, count in seen.items()]


def write_table(path: File, counts: Iterable[Count], settings: LatticeSettings) -> None:
    """The table is an SQLite file, so that neither building nor reading it has to fit in memory."""
    with closing(sqlite3.connect(path)) as database:
        database.execute("CREATE TEMP TABLE seen (word, key, form, count, PRIMARY KEY (word, key, form))")
        database.executemany(
            "INSERT INTO seen VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET count = count + excluded.count",
            counts,
        )
        database.executescript(_SUMMARY.format(**settings.model_dump()))


@contextmanager
def opened(table: File) -> Iterator[Callable[[str], Translations]]:
    """Looks up a source word's key."""
    query = "SELECT key, form, count FROM phrases WHERE word = ?"
    with closing(sqlite3.connect(table)) as database:
        yield lambda word: {key: (form, count) for key, form, count in database.execute(query, [word])}


def sampled_forks(
    table: File, source: Text, draft: Text, spans: dict[int, Span], rng: random.Random
) -> list[Fork]:
    """For each word with two translations or more: its rendering in the draft, and up to three others."""
    found = []
    with opened(table) as translations:
        for word, span in sorted(spans.items()):
            known = translations(source.keys[word])
            if len(known) < 2:
                continue
            _, own_count = known.pop(draft.key(*span), ("", 0))
            others = rng.sample(sorted(known.values()), min(rng.randint(1, _MOST_OTHERS), len(known)))
            candidates = sorted([(draft.surface(*span), own_count), *others], key=lambda one: -one[1])
            total = sum(count + 1 for _, count in candidates)  # smoothed: the draft's own may be unseen
            paths = [Path(form, (count + 1) / total) for form, count in candidates]
            found.append(Fork(span, source.lexemes[word].text, paths))
    return leftmost(found)
