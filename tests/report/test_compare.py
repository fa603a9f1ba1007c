import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termsteady.cli import main
from termsteady.report.compare import _marked

MARKUP = "</script><img src=x> <b>&amp;"
TEXTS = {
    "source.txt": [f"诺拉开了第{n}扇门。" for n in range(16)],
    "draft.txt": [f"🙂 Norah opened door {n}. {MARKUP}" for n in range(16)],
    "repaired.txt": [f"🙂 Nora opened door {n}. {MARKUP}" for n in range(16)],
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TERMSTEADY_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    for name, lines in TEXTS.items():
        (tmp_path / name).write_text("\n".join(lines), "utf-8")
    (tmp_path / "out").mkdir()
    assert main(["compare", *TEXTS, "-o", "out/page.html", "--seed", "987654321"]) == 0
    return tmp_path


@pytest.fixture
def page(browser, folder):
    with browser.new_context(offline=True) as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto((folder / "out/page.html").as_uri())
        yield page
        assert not errors


def prefer_repaired(page):
    page.keyboard.press("2" if "Norah" in page.locator("td").nth(1).inner_text() else "1")


def save(page, path):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save answers").click()
    download.value.save_as(path)
    return json.loads(path.read_bytes())


def test_a_judge_answers_by_keyboard_across_a_reload_and_is_tallied(page, folder, capsys):
    page.get_by_label("Your name").press_sequentially("Eve 12")
    page.keyboard.press("Enter")
    prefer_repaired(page)
    page.keyboard.press("0")
    page.reload()
    assert page.locator("#position").inner_text() == "Group 3 of 4"
    prefer_repaired(page)
    prefer_repaired(page)
    assert "All groups are answered" in page.locator("#notice").inner_text()
    save(page, folder / "answers.json")

    assert main(["compare", "--tally", "answers.json"]) == 0  # from another folder than the key's
    assert re.search(r"Eve 12 +3 \(75%\) +1 \(25%\) +0 \(0%\) +0 +0\.25", capsys.readouterr().out)
    assert main(["compare", "--tally", "answers.json", "--key", "out/page.key.json", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["b"], result["together"]["better"]) == ("repaired.txt", 3)


def test_an_answer_can_be_changed_and_a_skipped_group_comes_back(page, folder):
    for key in ("ArrowRight", "1", "ArrowLeft"):
        page.keyboard.press(key)
    assert "First" in page.get_by_role("button", pressed=True).inner_text()
    page.get_by_role("button", name="Second is better").click()
    page.keyboard.down("0")
    page.keyboard.down("0")  # held, so it must not answer the next group too
    page.keyboard.press("1")
    assert page.locator("#position").inner_text() == "Group 1 of 4"
    assert save(page, folder / "answers.json")["answers"] == [None, "second", "equal", "first"]


def test_text_stays_text_and_differences_are_marked(page):
    cells = page.locator("td").all_inner_texts()
    assert len(cells) == 12 and set(cells) <= {line for lines in TEXTS.values() for line in lines}
    assert sorted(page.locator("mark").all_inner_texts()) == ["Nora"] * 4 + ["Norah"] * 4


def test_without_storage_the_page_works_and_warns(page):
    page.add_init_script("Storage.prototype.getItem = Storage.prototype.setItem = () => { throw Error(); }")
    page.reload()
    page.keyboard.press("1")
    assert page.locator("#answered").inner_text() == "1 answered"
    assert "cannot keep your progress" in page.locator("#notice").inner_text()


def test_the_page_holds_nothing_that_tells_the_order(folder):
    html = (folder / "out/page.html").read_text("utf-8")
    assert not re.search("draft|repaired|987654321", html)
    data = json.loads(re.search(r'id="data">(.*?)</script>', html)[1])
    assert data.keys() == {"comparison", "languages", "groups"}
    assert sorted(group[0][1][1] for group in data["groups"]) == ["Nora", "Nora", "Norah", "Norah"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([*TEXTS, "-o", "draft.txt"], "would overwrite the input"),
        ([*TEXTS, "-o", "out"], "not an ordinary file"),
        ([*TEXTS], "Give either"),
        ([*TEXTS, "-o", "new.html", "--groups", "0"], "Give 1 or more"),
        (["source.txt", "draft.txt", "draft.txt", "-o", "new.html"], "nothing to judge"),
        (["--tally"], "no answers"),
    ],
)
def test_a_wrong_request_writes_nothing(folder, capsys, arguments, message):
    before = {path: path.read_bytes() for path in folder.glob("*.*")}
    assert main(["compare", *arguments]) == 2
    assert message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in folder.glob("*.*")} == before


@given(st.text("ab 门开.", max_size=20), st.text("ab 门开.", max_size=20))
def test_marking_loses_no_text_and_leaves_only_what_is_shared(first, second):
    marked = _marked(first, second)
    assert ["".join(pieces) for pieces in marked] == [first, second]
    assert len({"".join(pieces[::2]).replace(" ", "") for pieces in marked}) == 1
