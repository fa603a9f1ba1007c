import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from termsteady.cli import main

EXAMPLES = Path(__file__).parents[2] / "examples"
SOURCE, DRAFT = (EXAMPLES / f"lantern.{code}.txt" for code in ("zh", "en"))
FIXES = {
    "Shen Chou": "Shen Zhou",
    "沈舟": "Shen Zhou",
    "Mila": "Mira",
    "Mirra": "Mira",
    "Tolwen": "Torvin",
    "Fog Harbor": "Wugang",
}


def fixed(text):
    for old, new in FIXES.items():
        text = text.replace(old, new)
    return text


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        return main([*map(str, arguments)]), *capsys.readouterr()

    return command


def process(*arguments, **environment):
    call = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        call, env=os.environ | environment, capture_output=True, encoding="utf-8", check=False
    )


@pytest.mark.parametrize(
    ("codec", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("gb18030", "\r")]
)
def test_the_example_is_repaired_and_no_other_byte_changes(command, codec, line_end):
    source, draft = (path.read_text("utf-8").replace("\n", line_end) for path in (SOURCE, DRAFT))
    Path("zh.txt").write_bytes(source.encode(codec))
    Path("en.txt").write_bytes(draft.encode(codec))
    status, out, _ = command(
        "repair", "zh.txt", "en.txt", "-o", "out.txt", *["--encoding", codec] * (codec == "gb18030")
    )
    assert status == 0
    assert Path("out.txt").read_bytes() == fixed(draft).encode(codec)
    assert "[Tolwen → Torvin]'s ship" in out
    assert command("check", "zh.txt", "out.txt")[0] == 0


def test_check_exits_with_1_and_prints_json(command):
    status, out, _ = command("check", SOURCE, DRAFT, "--json", "--no-cache")
    result = json.loads(out)
    assert (status, result["from"], result["to"]) == (1, "zh", "en")
    assert {edit["old"]: edit["replacement"] for edit in result["edits"]} == FIXES
    assert not list(Path().iterdir())


def test_merged_lines_are_paired_before_they_are_repaired(command):
    lines = DRAFT.read_text("utf-8").splitlines()
    merged = "\n".join([*lines[:4], f"{lines[4]} {lines[5]}", *lines[6:]])
    Path("en.txt").write_text(merged, "utf-8")
    command("repair", SOURCE, "en.txt", "-o", "out.txt")
    assert Path("out.txt").read_text("utf-8") == fixed(merged)
    assert "[4, 5]:[4]" in command("align", "sentences", SOURCE, "en.txt")[1].splitlines()


def test_a_folder_of_chapters_is_one_document_even_across_formats(command):
    for path, folder in ((SOURCE, "zh"), (DRAFT, "en")):
        lines = [line for line in path.read_text("utf-8").splitlines() if line]
        Path(folder).mkdir()
        for name, part in (("2", lines[:9]), ("10", lines[9:])):
            if folder == "zh":
                Path(folder, f"{name}.txt").write_text("\n".join(part), "utf-8")
            else:
                html = "".join(f"<p>{line}</p>\n" for line in part).replace("Tolwen", "Tol<b>wen</b>")
                Path(folder, f"{name}.html").write_text(html, "utf-8")
    assert command("repair", "zh", "en", "-o", "out")[0] == 0
    repaired = Path("out/10.html").read_text("utf-8")
    assert "<b>" in repaired
    assert "where Torvin's ship" in repaired.replace("<b>", "").replace("</b>", "")


def test_a_final_unit_of_an_xliff_job_is_reported_and_not_edited(command):
    pairs = zip(*(path.read_text("utf-8").splitlines() for path in (SOURCE, DRAFT)), strict=True)
    units = "".join(
        f'<unit id="{n}"><segment state="{"final" if "Tolwen" in en else "translated"}">'
        f"<source>{zh}</source><target>{en}</target></segment></unit>"
        for n, (zh, en) in enumerate(pairs)
    )
    job = (
        '<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="zh-CN" trgLang="en">'
        f'<file id="f">{units}</file></xliff>'
    )
    Path("job.xlf").write_text(job, "utf-8")
    _, out, _ = command("repair", "job.xlf", "-o", "out.xlf")
    repaired = Path("out.xlf").read_text("utf-8")
    assert ("Tolwen" in repaired, "Mirra" in repaired, "locked" in out) == (True, False, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((SOURCE, "missing.txt", "-o", "out.txt"), "missing.txt does not exist"),
        ((SOURCE, "empty.txt", "-o", "out.txt"), "empty.txt is empty"),
        ((SOURCE, "binary.txt", "-o", "out.txt"), "binary.txt is a binary file"),
        ((SOURCE, "draft.txt", "-o", "draft.txt"), "draft.txt"),
        ((SOURCE, "draft.txt", "-o", "out.txt", "--report", "draft.txt"), "draft.txt"),
        ((SOURCE, "-o", "out.txt"), "holds one language"),
        ((SOURCE, "other.txt", "-o", "out.txt"), "do not seem to be translations"),
        ((SOURCE, DRAFT, "-o", "out.txt", "--docs", "other.txt"), "other.txt has 4 lines"),
        ((SOURCE, DRAFT, "-o", "out.txt", "--edit-above", "90"), "from 0 to 1"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(command, arguments, message):
    files = {
        "empty.txt": b"",
        "binary.txt": bytes(range(256)),
        "draft.txt": DRAFT.read_bytes(),
        "other.txt": b"Preheat the oven and butter a deep tin.\nBeat four eggs with the sugar until pale.\n"
        b"Fold in the flour, then add grated lemon peel.\nBake for forty minutes and let the cake cool.\n",
    }
    for name, data in files.items():
        Path(name).write_bytes(data)
    status, out, err = command("repair", *arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == files


def test_align_words_prints_a_line_for_each_pair(command):
    Path("en").write_text("the red house\n\nthe dog\n")
    Path("fr").write_text("la maison rouge\n\nle chien\n")
    assert command("align", "words", "en", "fr", "--tokenized")[1] == "0-0 1-2 2-1\n\n0-0 1-1\n"


def test_offline_a_missing_model_is_one_message_and_a_cached_one_works(encoder, tmp_path):
    check = ("-m", "termsteady", "check", SOURCE, DRAFT)
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path), "LC_ALL": "C", "PYTHONUTF8": "0"}
    failed = process(*check, **offline, TERMSTEADY_CACHE=str(tmp_path))
    assert (failed.returncode, failed.stderr.count("\n")) == (2, 1)
    assert "Could not download the encoder" in failed.stderr
    assert "托尔文" in process(*check, **offline).stdout


@pytest.mark.parametrize(
    ("arguments", "unwanted"), [(["--help"], "numpy"), (["check", SOURCE, DRAFT], "torch transformers spacy")]
)
def test_heavy_libraries_stay_unloaded(arguments, unwanted):
    log = process("-X", "importtime", "-m", "termsteady", *arguments).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "termsteady.cli" in imported
    assert imported.isdisjoint(unwanted.split())
