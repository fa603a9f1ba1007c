"""What befalls a real run: a full disk, Ctrl-C, a kill, and inputs of an extreme shape."""

import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import termsteady
from termsteady.cache import cache_folder

EXAMPLES = Path(__file__).parents[2] / "examples"
SOURCE, DRAFT = (EXAMPLES / f"lantern.{code}.txt" for code in ("zh", "en"))
# Runs the command, and sends itself a signal just after the first call of a function.
STRICKEN = """
import importlib, os, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it ignored
from termsteady.cli import main
module, name, number = importlib.import_module(sys.argv[1]), sys.argv[2], int(sys.argv[3])
function = getattr(module, name)
def stricken(*arguments):
    result = function(*arguments)
    os.kill(os.getpid(), number)
    return result
setattr(module, name, stricken)
sys.exit(main(sys.argv[4:]))
"""


@pytest.fixture
def repair(encoder, tmp_path):
    """Repairs the example in a process with a cache of its own, over an earlier output."""
    (cache := tmp_path / "cache").mkdir()
    (cache / "encoders").symlink_to(cache_folder() / "encoders")
    (tmp_path / "out.txt").write_text("earlier")

    def repair(*program, **options):
        command = [
            sys.executable,
            *(program or ("-m", "termsteady")),
            "repair",
            SOURCE,
            DRAFT,
            "-o",
            "out.txt",
        ]
        environment = os.environ | {"TERMSTEADY_CACHE": str(cache)}
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, **options
        )
        return done.returncode, done.stderr, (tmp_path / "out.txt").read_text("utf-8")

    return repair


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize(
    "moment", ["termsteady.align.blocks _packed", "termsteady.cache _used_bytes", "os fsync"]
)
def test_a_stopped_run_loses_nothing_and_the_next_one_finishes(repair, blow, moment):
    expected = (130, "termsteady: interrupted\n") if blow == signal.SIGINT else (-blow, "")
    assert repair("-c", STRICKEN, *moment.split(), str(int(blow))) == (*expected, "earlier")
    status, errors, text = repair()
    assert (status, errors, "Tolwen" in text, "Torvin" in text) == (0, "", False, True)


@pytest.mark.parametrize(("room", "status"), [(500, 2), (20_000, 0)])
def test_a_full_disk_costs_the_cache_or_else_is_one_error(repair, tmp_path, room, status):
    found, errors, text = repair(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    assert (found, text == "earlier", "Cannot write out.txt" in errors) == (status, status == 2, status == 2)
    assert (errors.count("without the cache"), errors.count("\n")) == (1, 1 + (status == 2))
    assert {path.name for path in tmp_path.iterdir()} == {"cache", "out.txt"}


def test_a_whole_story_many_times_over_on_one_line():
    source, draft = (" ".join(path.read_text("utf-8").split("\n") * 8) for path in (SOURCE, DRAFT))
    (repaired,) = termsteady.check_lines([source], [draft]).repaired
    assert not any(slip in repaired for slip in ("Mirra", "Mila", "Tolwen", "沈舟"))
    assert repaired.count("Old Shen") == draft.count("Old Shen")


def test_one_slip_among_thousands_of_mentions_in_hundreds_of_files(tmp_path):
    deeds = {
        "笑了": "smiled",
        "走进了房间": "walked into the room",
        "在海边等了很久": "waited by the sea for long",
    }
    rows = [
        (f"第{day}天，米拉{zh}。", f"On day {day}, Mira {en}.")
        for day in range(1000)
        for zh, en in deeds.items()
    ]
    right = [en for _, en in rows]
    rows[1234] = (rows[1234][0], rows[1234][1].replace("Mira", "Mirra"))
    for side, code in enumerate(("zh", "en")):
        (tmp_path / code).mkdir()
        for chapter in range(300):
            lines = [row[side] for row in rows[10 * chapter : 10 * chapter + 10]]
            (tmp_path / code / f"{chapter}.txt").write_text("\n".join(lines), "utf-8")
    assert termsteady.repair(tmp_path / "zh", tmp_path / "en", output=tmp_path / "out").repaired == right
    assert "Mirra" not in (tmp_path / "out/123.txt").read_text("utf-8")
