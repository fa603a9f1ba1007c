import json
import random
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from termsteady import glossary
from termsteady.cli import main
from termsteady.consistency.findings import Finding, Note, Occurrence, Place, Rendering, Result
from termsteady.document import Edit, Segment
from termsteady.glossary import Entry
from termsteady.report import review

LANGUAGES = ("zh", "en")


class Book:
    """Builds a result, one line for each mention."""

    def __init__(self):
        self.source, self.target, self.findings, self.steady, self.notes = [], [], [], [], []

    def line(self, source, target, locked=False):
        self.source.append(Segment(source))
        self.target.append(Segment(target, f"line {len(self.target) + 1}", locked))
        return len(self.target) - 1

    def term(self, term, counts, confidence=0.9, before="Then ", after=" ran.", document="", locked=False):
        choice, renderings = next(iter(counts)), []
        for text, count in counts.items():
            occurrences = []
            for _ in range(count):
                line = self.line(f"𠮷{term}跑了。", before + text + after, locked)
                place = Place(line, len(before), len(before + text))
                edit = Edit(*place, choice) if text != choice and not locked else None
                occurrences.append(Occurrence(Place(line, 1, 1 + len(term)), place, confidence, edit))
            renderings.append(Rendering(text, occurrences))
        finding = Finding(term, document, renderings, choice, confidence, ["spelled alike"])
        (self.findings if len(counts) > 1 else self.steady).append(finding)
        return self

    def html(self, entries=(), title="A book"):
        result = Result(self.source, self.target, LANGUAGES, self.findings, self.steady, self.notes)
        return review.render(result, entries, title)


@pytest.fixture
def book():
    return (
        Book()
        .term("沈舟", {"Shen Zhou": 4, "Shen Chou": 1}, 0.8)
        .term("米拉", {"Mira": 3, "Mirra": 2, "Myra": 1}, 0.95)
        .term("青云宗", {"Azure Sect": 2, "Qingyun Sect": 1}, 0.6)
        .term("诺拉", {"Nóra": 2, "Norah": 1}, 0.5)
        .term("陆青", {"Lu Qing": 2})
    )


@pytest.fixture(scope="module")
def tab(browser):
    """Shared, because opening a tab takes longer than most tests."""
    return browser.new_context(offline=True).new_page()


@pytest.fixture
def show(tab, tmp_path):
    """Opens a page from the disk. Any script error or request for another file fails the test."""
    path, faults = tmp_path / "review.html", []
    listeners = {
        "request": lambda request: request.url == path.as_uri() or faults.append(request.url),
        "weberror": lambda error: faults.append(error.error),
        "console": lambda message: message.type == "error" and faults.append(message.text),
    }
    for event, listener in listeners.items():
        tab.context.on(event, listener)

    def show(html, page=tab):
        path.write_text(html, encoding="utf-8")
        page.goto(path.as_uri())
        return page

    yield show
    for event, listener in listeners.items():
        tab.context.remove_listener(event, listener)
    for page in tab.context.pages[1:]:
        page.close()
    if tab.url.startswith("file:"):
        tab.evaluate("localStorage.clear()")
        tab.goto("about:blank")
    assert not faults


@pytest.fixture
def download(tmp_path):
    def download(page):
        with page.expect_download() as started:
            page.get_by_role("button", name="Download glossary").click()
        started.value.save_as(tmp_path / "glossary.csv")
        return glossary.read(tmp_path / "glossary.csv", LANGUAGES)

    return download


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def terms(page):
    return page.locator("[role=option] strong").all_text_contents()


def data_of(html):
    return json.loads(re.search(r'id="data">(.*?)</script>', html)[1])


def test_findings_come_surest_first_with_their_evidence(show, book):
    page = show(book.html())
    assert terms(page) == ["米拉", "沈舟", "青云宗", "诺拉"]
    expect(page.locator(".facts")).to_have_text("95% confidence · spelled alike")
    expect(page.locator("#summary")).to_have_text("zh → en · 4 findings · 6 fixes · 0 notes")


def test_deciding_by_mouse(show, book, download):
    page = show(book.html())
    page.get_by_role("button", name="Allow too").last.click()
    page.get_by_role("button", name="Accept").click()
    page.get_by_role("button", name="Reject").click()
    page.get_by_role("button", name="Qingyun Sect").click()
    page.get_by_role("option").last.click()
    page.get_by_label("Another rendering").fill("  Nora  Lee ")
    page.get_by_role("button", name="Use", exact=True).click()
    expect(page.locator("#decided")).to_have_text("4 of 4 decided")
    assert download(page) == [
        Entry("米拉", "Mira", ("Myra",)),
        Entry("沈舟", leave=True),
        Entry("青云宗", "Qingyun Sect"),
        Entry("诺拉", "Nora Lee"),
    ]


def test_deciding_by_keyboard(show, book, tmp_path):
    page = show(book.html())
    press(page, "Shift+Digit3 a r 2 9 ArrowDown t")
    page.keyboard.type("Dara 2")  # These letters are commands outside the field.
    press(page, "Enter")
    with page.expect_download() as started:
        press(page, "d")
    assert started.value.path().read_bytes().decode() == (
        "\ufeffterm,rendering,variants,leave,note\r\n米拉,Mira,Myra,,\r\n沈舟,,,yes,\r\n"
        "青云宗,Qingyun Sect,,,\r\n诺拉,Dara 2,,,\r\n"
    )


def test_undo_takes_back_the_decision_that_moved_on(show, book, download):
    page = show(book.html())
    press(page, "a r u Control+a")
    expect(page.locator("h2")).to_contain_text("沈舟")
    assert download(page) == [Entry("米拉", "Mira")]


def test_a_control_keeps_the_focus_after_it_is_used(show, book):
    page = show(book.html())
    page.get_by_role("button", name="Allow too").first.focus()
    press(page, "Enter")
    expect(page.get_by_role("button", name="Allowed")).to_be_focused()
    press(page, "Enter")
    expect(page.get_by_role("button", name="Allowed")).to_have_count(0)


def test_decisions_follow_the_term_through_search_and_reload(show, book, download):
    page = show(book.html())
    press(page, "/")
    page.keyboard.type("NORA")
    assert terms(page) == ["诺拉"]
    press(page, "Enter r")
    page.reload()
    expect(page.get_by_role("option").last).to_contain_text("Left alone")
    page.get_by_label("Undecided").check()
    assert terms(page) == ["米拉", "沈舟", "青云宗"]
    assert download(page) == [Entry("诺拉", leave=True)]


def test_a_term_of_two_documents_has_one_decision(show, download):
    book = Book().term("米拉", {"Mira": 2, "Myra": 1}, document="one")
    page = show(book.term("米拉", {"Myra": 2, "Mira": 1}, document="two").html())
    press(page, "a")
    expect(page.locator("h2")).to_have_text("米拉→MiraChanged")
    assert download(page) == [Entry("米拉", "Mira")]


def test_two_tabs_share_their_decisions(show, tab, book, download):
    one, other = show(book.html()), show(book.html(), tab.context.new_page())
    press(one, "a")
    press(other, "j r")
    expect(one.locator("#decided")).to_have_text("2 of 4 decided")
    assert set(download(one)) == {Entry("米拉", "Mira"), Entry("沈舟", leave=True)}


def test_the_download_keeps_earlier_entries_and_their_notes(show, book, download):
    earlier = [Entry("老王", leave=True), Entry("米拉", "Mira", ("Mimi",), note='the "heroine", 16')]
    page = show(book.html(earlier))
    expect(page.get_by_role("option").first).to_contain_text("In glossary")
    press(page, "2 j a")
    entries = download(page)
    assert entries == [earlier[0], Entry("米拉", "Mirra", ("Mimi",)), Entry("沈舟", "Shen Zhou")]
    assert entries[1].note == earlier[1].note


def test_decisions_left_in_the_browser_do_not_undo_a_later_glossary(show, book, download):
    press(show(book.html()), "a")
    edited = [Entry("米拉", "Meera")]
    assert download(show(book.html(edited))) == edited


def test_a_steady_name_can_be_renamed(show, book, download):
    page = show(book.html())
    page.get_by_role("button", name="Steady").click()
    page.get_by_label("Another rendering").fill("Lu Ching")
    press(page, "Enter")
    expect(page.locator("ins").first).to_have_text("Lu Ching")
    assert download(page) == [Entry("陆青", "Lu Ching")]


def test_without_storage_the_page_warns_and_still_downloads(show, tab, book, download):
    page = tab.context.new_page()
    page.add_init_script("Object.defineProperty(window, 'localStorage', {get() { throw Error() }})")
    show(book.html(), page)
    press(page, "a")
    expect(page.locator("#notice")).to_contain_text("cannot keep your decisions")
    assert download(page) == [Entry("米拉", "Mira")]


def test_highlights_count_code_points(show):
    page = show(Book().term("米拉", {"Mira": 1, "Mirra": 1}, before="🙂𠮷 ").html())
    assert page.locator(".source mark").all_text_contents() == ["米拉"] * 2
    assert page.locator(".target :is(mark, del, ins)").all_text_contents() == ["Mira", "Mirra", "Mira"]
    expect(page.locator(".target").last).to_have_text("🙂𠮷 MirraMira ran.")


def test_the_change_shown_follows_the_decision(show):
    book = Book().term("青云宗", {"Azure Sect": 1, "Cloud Sect": 1}, before="Join a ")
    occurrences = book.findings[0].renderings[1].occurrences
    occurrences[0] = Occurrence(Place(1, 1, 4), Place(1, 7, 17), 0.9, Edit(1, 5, 12, "an Azure"))
    page = show(book.html())
    changes = page.locator("del, ins")
    assert changes.all_text_contents() == ["a Cloud Sect", "an Azure Sect"]
    press(page, "2")
    assert changes.all_text_contents() == ["Azure Sect", "Cloud Sect"]
    expect(page.locator(".target").last).to_have_text("Join a Cloud Sect ran.")
    for keys in ("Shift+Digit1", "r"):
        press(page, keys)
        assert changes.count() == 0


def test_a_locked_segment_is_never_shown_as_changed(show):
    page = show(Book().term("米拉", {"Mira": 1, "Mirra": 1}, locked=True).html())
    press(page, "a")
    expect(page.locator(".place").last).to_have_text("line 2 · kept: the segment is locked")
    assert page.locator("del").count() == 0


def test_strips_show_where_each_rendering_occurs(show):
    page = show(Book().term("米拉", {"Mira": 30, "Myra": 10}).html())
    spans = page.locator(".rendering .strip path").evaluate_all(
        "paths => paths.map(path => path.getBBox()).map(box => [box.x, box.x + box.width])"
    )
    shares = [edge / review.STRIP_CELLS for span in spans for edge in span]
    assert shares == pytest.approx([0, 0.75, 0.75, 1], abs=0.02)


def test_markup_in_the_text_stays_text(show):
    markup = "</script><!--<b>&amp;"
    book = Book().term(markup, {markup: 1, "<i>": 1}, before=markup, document=markup)
    book.notes.append(Note("omitted", markup))
    page = show(book.html(title="</title>" + markup))
    assert page.title() == "</title>" + markup
    assert terms(page) == [markup]
    expect(page.locator(".target").last).to_have_text(f"{markup}<i>{markup} ran.")
    page.get_by_role("button", name="Notes").click()
    expect(page.locator(".notes li")).to_have_text("omitted" + markup)


def test_the_page_writes_the_same_bytes_as_saving_does(show, download, tmp_path):
    pieces = [*"=+-@#'\"\\|;,，、 \t\n\u200b.1e米🙂", "TRUE", "Mira", "$&"]
    generator = random.Random(5)

    def text():
        return "".join(generator.choices(pieces, k=generator.randint(0, 3))) + generator.choice("a1\\'")

    by_term = {
        glossary.entry.key(term): Entry(term, text(), (text(), text()), note=text())
        for term in (text() for _ in range(500))
    }
    download(show(Book().html(list(by_term.values()))))
    glossary.save(tmp_path / "saved.csv", [], by_term.values(), LANGUAGES)
    assert (tmp_path / "glossary.csv").read_bytes() == (tmp_path / "saved.csv").read_bytes()


def test_notes_are_shown_and_searched_when_nothing_drifts(show):
    book = Book()
    book.notes += [
        Note("omitted", "line 3 has no translation"),
        Note("collision", "陆青 and 路清 read alike"),
    ]
    page = show(book.html())
    expect(page.locator("#detail")).to_have_text("No drift was found.")
    press(page, "a r 1 u t j")
    page.get_by_role("button", name="Notes 2").click()
    page.get_by_label("Search").fill("陆青")
    expect(page.locator(".notes li")).to_have_text("collision陆青 and 路清 read alike")


def test_dark_mode_swaps_light_and_dark(show, book):
    page = show(book.html())
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        colours = page.locator("body").evaluate(
            "body => [getComputedStyle(body).color, getComputedStyle(body).backgroundColor]"
        )
        text, background = (sum(map(int, re.findall(r"\d+", colour))) for colour in colours)
        assert background - text > 500 if scheme == "light" else text - background > 500


def test_5000_findings_put_only_a_screenful_in_the_document(show, download):
    book = Book()
    for number in range(5000):
        book.term(f"名{number}", {f"Name{number}": 2, f"Nome{number}": 1})
    page = show(book.html())
    press(page, "End a")
    expect(page.locator("[aria-selected=true]")).to_be_in_viewport()
    page.locator("#list").evaluate("list => list.scrollTop = list.scrollHeight / 2")
    expect(page.get_by_role("option", name="名2502")).to_be_in_viewport()
    assert page.locator("*").count() < 500
    page.get_by_label("Search").fill("nome1234")
    assert terms(page) == ["名1234"]
    assert download(page) == [Entry("名4999", "Name4999")]


def test_a_name_with_100000_occurrences_makes_a_small_page(show):
    html = Book().term("米拉", {"Mira": 60_000, "Mirra": 40_000}).html()
    assert len(html) - len(Book().html()) < 10_000
    page = show(html)
    page.get_by_role("button", name="Show 17 more").click()
    expect(page.locator(".more").last).to_have_text("20 of 40,000 mentions shown")
    expect(page.locator(".place").last).to_have_text("line 100000")


def test_the_page_holds_no_more_of_the_book_than_it_shows():
    filler = " and so on" * 10
    book = Book().term("米拉", {"Mira": 1, "Mirra": 1}, before=f"FAR{filler} ", after=f"{filler} FAR")
    book.line("秘密", "SECRET")
    html = book.html()
    assert not re.search("FAR|SECRET|秘密", html)
    before, *_, after = data_of(html)["findings"][0]["renderings"][0]["mentions"][0]["target"]
    assert re.fullmatch(r"…((and|so|on) )+", before)
    assert re.fullmatch(r"( (and|so|on))+…", after)


def test_a_rare_unchanged_mention_is_among_those_shown():
    book = Book().term("米拉", {"Mira": 1, "Mirra": 500})
    occurrences = book.findings[0].renderings[1].occurrences
    occurrences[7] = Occurrence(occurrences[7].source, occurrences[7].target, held="it may be a nickname")
    assert "it may be a nickname" in book.html()


def test_the_whole_loop_through_the_command(show, download, tmp_path):
    examples = Path(__file__).parents[2] / "examples"
    output, report = tmp_path / "fixed.txt", tmp_path / "report.html"
    repair = ["repair", *(str(examples / f"lantern.{code}.txt") for code in ("zh", "en")), "-o", str(output)]
    assert main([*repair, "--report", str(report)]) == 0
    page = show(report.read_text("utf-8"))
    page.get_by_role("option").filter(has_text="托尔文").click()
    press(page, "r")
    page.get_by_role("option").filter(has_text="米拉").click()
    press(page, "t")
    page.keyboard.type("Mirabel")
    press(page, "Enter")
    download(page)
    assert main([*repair, "--glossary", str(tmp_path / "glossary.csv")]) == 0
    text = output.read_text("utf-8")
    assert set(re.findall(r"Mi\w+", text)) == {"Mirabel"}
    assert "Tolwen" in text
    assert "Shen Chou" not in text
