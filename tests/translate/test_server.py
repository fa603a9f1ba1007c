"""What OpenAI-compatible servers do wrong, played by a mock."""

import json
import threading

import pytest

FAILED = "[not translated]"
ALONE = ("--paragraph-characters", "50")  # one line of the story


def test_lines_go_together_and_nothing_optional_is_sent(job, mock):
    assert job.run() == 0
    assert job.lines == job.german
    assert "\n".join(sorted(mock.asked, key=job.source.read_text().index)) == "\n".join(job.english)
    assert len(mock.asked) < 3
    assert all(body.keys() == {"model", "messages"} for body in mock.bodies)
    job.run("--temperature", "0", "--max-tokens", "99")
    assert (mock.bodies[0]["temperature"], mock.bodies[0]["max_tokens"]) == (0, 99)


def test_a_request_has_the_paragraph_before_and_only_its_own_terms(job, mock, tmp_path):
    (terms := tmp_path / "terms.csv").write_text("en,de\nharbour,Hafen\nkitchen,Küche\n", encoding="utf-8")
    (docs := tmp_path / "docs.txt").write_text("a\na\nb\nb\nb\nb\n")
    job.run(*ALONE, "--glossary", str(terms), "--docs", str(docs))
    told = {body["messages"][1]["content"]: body["messages"][0]["content"] for body in mock.bodies}
    first, second, third = (told[line] for line in job.english[:3])
    assert "Hafen" in first and "Küche" not in first
    assert "Küche" in second and "Hafen" not in second and job.english[0] in second
    assert job.english[1] not in third, "that is another document"


def test_no_more_requests_run_at_once_than_allowed(job, mock):
    together, lock, running = threading.Barrier(2), threading.Lock(), [0]

    def fault(text):
        with lock:
            running.append(running[-1] + 1)
        together.wait(30)
        with lock:
            running.append(running[-1] - 1)

    mock.fault = fault
    assert job.run(*ALONE, "--concurrency", "2") == 0
    assert max(running) == 2


def test_a_line_given_twice_in_place_of_the_next_is_rejected(job, mock):
    twice = job.german[1], job.german[2]
    mock.fault = lambda text: (
        job.english[1] in text and mock.reply(mock.translation(text).replace(*twice[::-1]))
    )
    assert job.run() == 0
    assert job.lines == job.german


def test_a_dropped_line_is_translated_again_alone(job, mock):
    mock.fault = lambda text: "\n" in text and mock.reply(mock.translation(text.replace(job.english[2], "")))
    assert job.run("--json") == 0
    assert job.lines == job.german
    assert (mock.asked[-1], json.loads(job.out)["redone"]) == (job.english[2], 1)


def test_sentences_that_were_joined_by_a_comma_are_parted_again(job, mock):
    mock.fault = lambda text: mock.reply(mock.translation(text).replace(".\nEin", ", ein").replace("\n", " "))
    assert (job.run("--unit", "document"), job.lines, len(mock.asked)) == (0, job.german, 1)


def test_a_long_sentence_whose_answer_breaks_off_is_translated_in_halves(job, mock):
    english, german = ([line.replace(".", ",") for line in lines] for lines in (job.english, job.german))
    mock.phrases = dict(zip((line[:-1] for line in english), (line[:-1] for line in german), strict=True))
    job.save("one.txt", " ".join(english)[:-1] + ".")
    mock.fault = lambda text: mock.reply(mock.translation(text)[:200])
    assert (job.run(), job.lines) == (0, [" ".join(german)[:-1] + "."])


def test_a_sentence_dropped_from_inside_a_line_is_not_lost(job, mock):
    job.save("one.txt", " ".join(job.english[:3]))
    mock.fault = lambda text: text.count(".") > 1 and mock.reply(" ".join(job.german[:2]))
    assert job.run() == 0
    assert job.lines == [" ".join(job.german[:3])]


@pytest.mark.parametrize(
    ("content", "more"),
    [
        ("<think>use <t> tags</think><t>Hallo.</t>", {}),
        ("<think></think>\n\nHallo.", {}),
        ("a greeting, then</think>Hallo.", {}),
        ("Hallo.", {"reasoning_content": "a greeting"}),
        ("Hallo.", {"reasoning": "a greeting"}),
        ("Here is the translation:\n\n```\nHallo.\n```", {}),
    ],
)
def test_reasoning_and_wrapping_are_removed(job, mock, content, more):
    job.save("hello.txt", "Hello.")
    mock.fault = lambda text: mock.reply(content, **more)
    assert (job.run(), job.lines) == (0, ["Hallo."])


BAD_ANSWERS = {
    "empty": lambda mock, text: mock.reply(""),
    "null": lambda mock, text: mock.reply(None),
    "no choice": lambda mock, text: (200, {"choices": []}),
    "cut off": lambda mock, text: mock.reply("Ein Sturm", "length"),
    "filtered": lambda mock, text: mock.reply("Ein Sturm", "content_filter"),
    "refused": lambda mock, text: mock.reply("No.", refusal="No."),
    "filtered with 400": lambda mock, text: mock.error(400, "No.", "content_filter"),
    "only reasoning": lambda mock, text: mock.reply("<think>Ein Sturm"),
    "a copy": lambda mock, text: mock.reply(text),
    "a loop": lambda mock, text: mock.reply("Ja " * 400),
}


@pytest.mark.parametrize("kind", BAD_ANSWERS)
def test_a_bad_answer_is_never_kept_and_only_its_line_is_marked(job, mock, kind):
    mock.fault = lambda text: job.english[2] in text and BAD_ANSWERS[kind](mock, text)
    assert job.run() == 2
    assert job.lines == [*job.german[:2], FAILED, *job.german[3:]]
    assert job.err.count("line ") == 1 and "line 3: " in job.err

    mock.fault = lambda text: None
    assert (job.run(), job.lines, mock.asked) == (0, job.german, [job.english[2]])


@pytest.mark.parametrize(
    ("line", "status"),
    [("Hello world.", 2), ("open the red door", 2), ("The Lord of the Rings", 0), ("Das ist nicht gut.", 0)],
)
def test_a_copy_is_refused_unless_it_is_a_title_or_in_the_target_language(job, line, status):
    job.save("one.txt", line)
    assert (job.run(), job.output.exists()) == (status, not status)


def test_a_filtered_line_does_not_take_the_next_with_it_as_context(job, mock):
    mock.fault = lambda text: job.english[2] in json.dumps(mock.bodies[-1]) and mock.reply("")
    assert job.run(*ALONE, "--concurrency", "1") == 2
    assert job.lines == [*job.german[:2], FAILED, *job.german[3:]]


def test_a_loop_is_flagged_and_has_no_part_in_the_repair(job, mock):
    job.save("zh.txt", "好。\n门开了。")
    mock.phrases = {"好。": "Yes " * 80, "门开了。": "The door opened."}
    assert job.run("--from", "zh", "--to", "en", "--unit", "sentence", repair=True) == 2
    assert job.lines == [FAILED, "The door opened."]
    assert "line 1: the answer repeats itself" in job.err


def test_a_paragraph_that_always_gets_503_is_marked_and_retried_next_time(job, mock):
    mock.fault = lambda text: text == job.english[1] and mock.error(503, "Overloaded")
    assert job.run(*ALONE) == 2
    assert job.lines == [job.german[0], FAILED, *job.german[2:]]
    assert "line 2: the server answered 503 (Overloaded)" in job.err
    assert mock.asked.count(job.english[1]) == 3, "the client tries twice more"

    mock.fault = lambda text: None
    assert (job.run(*ALONE), job.lines, mock.asked) == (0, job.german, [job.english[1]])


@pytest.mark.parametrize("status", [408, 409, 429, 500])
def test_a_passing_fault_is_retried(job, mock, status):
    mock.fault = lambda text: mock.asked.count(text) == 1 and mock.error(status, "Slow down")
    assert (job.run(), job.lines) == (0, job.german)


def test_an_outage_stops_the_run_and_writes_nothing(job, mock):
    job.save("many.txt", "".join(f"This is line {n}.\n" for n in range(50)))
    mock.fault = lambda text: mock.error(503, "Down")
    assert job.run("--unit", "sentence", "--concurrency", "1") == 2
    assert "in a row" in job.err and len(set(mock.asked)) == 8 and not job.output.exists()


def test_a_silent_server_is_given_up_on(job, mock):
    job.save("hello.txt", "Hello.")
    over = threading.Event()
    mock.fault = lambda text: over.wait(60) and None
    assert job.run("--timeout", "0.1") == 2
    over.set()
    assert "--timeout" in job.err and not job.output.exists()


@pytest.mark.parametrize(
    "error",
    [
        (429, "Request too large for m on tokens per min (TPM)"),
        (400, "request (900 tokens) exceeds the available context size (512 tokens)"),
        (500, "Context size has been exceeded."),
        (413, "No"),
    ],
)
def test_an_oversized_request_is_split_and_earlier_work_is_on_disk(job, mock, error):
    saved = []

    def fault(text):
        if job.english[0] not in text and "\n" in text:
            saved.append(job.german[0] in job.journal.read_text(encoding="utf-8"))
            return mock.error(*error)
        return None

    mock.fault = fault
    assert (job.run("--paragraph-characters", "100", "--concurrency", "1"), job.lines) == (0, job.german)
    assert saved and all(saved)


def test_a_prompt_that_the_server_cut_is_not_kept(job, mock):
    lines = [f"On day {n} the old man left, and on day {n + 1} he came back." for n in range(400)]
    job.save("long.txt", " ".join(lines))

    def fault(text):
        cut = len(text.split()) > 2050
        return (
            mock.reply("Abgeschnitten." if cut else "", usage={"prompt_tokens": 2050})
            if cut
            else mock.error(402, "")
        )

    mock.fault = fault
    job.run("--paragraph-characters", "1000000", "--concurrency", "1")
    assert mock.asked == [" ".join(lines), lines[0]]
    kept = job.journal.read_text(encoding="utf-8")
    assert "Abgeschnitten" not in kept and "read only 2050 tokens" in kept


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        ((429, {"error": {"message": "Pay.", "code": "insufficient_quota"}}), "quota is used up"),
        ((401, {"error": {"message": "Wrong key sk-secret\x1b[2J"}}), "OPENAI_API_KEY"),
        ((404, {"error": {"message": "No model m"}}), "--engine-model"),
        ((200, b"<html>Welcome</html>"), "OpenAI-compatible"),
        ((200, {"hello": 1, "choices": [1]}), "OpenAI-compatible"),
    ],
)
def test_a_fault_that_cannot_pass_stops_the_run_and_never_shows_the_key(
    job, mock, monkeypatch, answer, advice
):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    mock.fault = lambda text: text != job.english[0] and answer
    assert job.run(*ALONE, "--concurrency", "1") == 2
    assert set(mock.asked) == set(job.english[:2]) and set(mock.keys) == {"Bearer sk-secret"}
    assert advice in job.err and "\x1b" not in job.err and not job.output.exists()
    kept = job.journal.read_text(encoding="utf-8")
    assert job.german[0] in kept and "sk-secret" not in kept + job.out + job.err


def test_text_goes_nowhere_but_to_the_given_address(job, mock, serve, monkeypatch):
    other = serve()
    for name in ("OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy"):
        monkeypatch.setenv(name, other.url)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    mock.fault = lambda text: mock.error(
        307, "Moved", headers=[("Location", f"{other.url}/chat/completions")]
    )
    assert job.run() == 2
    assert mock.asked and not other.asked and "not followed" in job.err


def test_no_model_is_assumed_and_no_password_is_repeated(job, mock):
    assert job.run("--engine-model", "") == 2 and "--engine-model" in job.err
    assert job.run("--engine", mock.url.replace("//", "//me:hunter2@")) == 2
    assert "hunter2" not in job.err and not mock.asked


def test_a_server_that_has_stopped_is_named(job, mock):
    mock.shutdown()
    mock.server_close()
    assert job.run() == 2
    assert f"Cannot reach {mock.url}" in job.err
