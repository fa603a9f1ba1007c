import random
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from termsteady import Options, check_lines
from termsteady.align.encoder import Encoder
from termsteady.cache import Cache

EXAMPLES = Path(__file__).parents[1] / "examples"
SOURCE, DRAFT = ((EXAMPLES / f"lantern.{code}.txt").read_text("utf-8").splitlines() for code in ("zh", "en"))


@pytest.fixture
def encoded(monkeypatch):
    """The segments that reach the encoder."""
    seen, encode = [], Encoder.encode

    def counting(self, segments, joined=False):
        seen.extend(segments := list(segments))
        return encode(self, segments, joined)

    monkeypatch.setattr(Encoder, "encode", counting)
    return seen


def test_a_rerun_encodes_nothing_and_finds_the_same(encoded):
    first = check_lines(SOURCE, DRAFT)
    assert first.edits
    assert encoded
    encoded.clear()
    assert check_lines(SOURCE, DRAFT) == first
    assert not encoded


def test_after_a_new_chapter_the_old_lines_are_not_linked_again(encoded):
    whole = check_lines(SOURCE, DRAFT, Options(cache=False))
    afresh = len(encoded)
    check_lines(SOURCE[:-2], DRAFT[:-2])
    encoded.clear()
    assert check_lines(SOURCE, DRAFT) == whole
    assert 0 < len(encoded) < 0.7 * afresh


def test_without_the_cache_nothing_is_read_or_kept(results_file, encoded):
    check_lines(SOURCE, DRAFT, Options(cache=False))
    assert not results_file.exists()
    afresh = len(encoded)
    check_lines(SOURCE, DRAFT)
    encoded.clear()
    check_lines(SOURCE, DRAFT, Options(cache=False))
    assert len(encoded) == afresh


def test_the_cache_is_private_and_holds_no_text(results_file):
    check_lines(SOURCE, DRAFT)
    assert stat.S_IMODE(results_file.stat().st_mode) == 0o600
    assert not any(name.encode() in results_file.read_bytes() for name in ("Torvin", "托尔文"))


@pytest.mark.parametrize("seed", range(8))
def test_a_damaged_cache_changes_no_result_and_is_rebuilt(results_file, encoded, seed):
    right = check_lines(SOURCE, DRAFT)
    data, rng = bytearray(results_file.read_bytes()), random.Random(seed)
    for _ in range(10 * seed**3):
        data[rng.randrange(len(data))] = rng.randrange(256)
    results_file.write_bytes({0: b"not a database" * 99, 1: data[: len(data) // 2]}.get(seed, data))
    assert check_lines(SOURCE, DRAFT) == check_lines(SOURCE, DRAFT) == right
    encoded.clear()
    assert check_lines(SOURCE, DRAFT) == right
    assert not encoded


def test_a_cache_that_cannot_be_written_is_one_warning(results_file, caplog):
    results_file.mkdir()
    assert check_lines(SOURCE, DRAFT).edits
    assert ["without the cache" in message for message in caplog.messages] == [True]


def test_the_oldest_results_make_room(results_file):
    cache = Cache(results_file, limit=1 << 20)
    keys = [cache.key(number) for number in range(1000)]
    for first in range(0, len(keys), 20):
        cache.put(dict.fromkeys(keys[first : first + 20], bytes(5000)))
    assert results_file.stat().st_size < 1.2 * (1 << 20)
    assert 100 < len(kept := list(cache.get(keys))) < 210
    assert kept == keys[-len(kept) :]


def test_results_of_another_maker_are_not_used(results_file):
    assert Cache(results_file, "one").key("text") != Cache(results_file, "other").key("text")


def test_runs_at_the_same_time_lose_nothing(results_file):
    def run(number):
        cache = Cache(results_file)
        for step in range(20):
            cache.put({cache.key(number, step): bytes([number, step]), cache.key("shared"): b"same"})
            assert cache.get([cache.key(number, step)]) == {cache.key(number, step): bytes([number, step])}

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(run, range(4)))
    with closing(sqlite3.connect(results_file)) as database:
        assert database.execute("SELECT count(*) FROM results").fetchone() == (81,)
