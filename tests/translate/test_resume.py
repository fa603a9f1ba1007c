"""Paid work is never lost."""

import subprocess
import sys
import threading

ALONE = ("--paragraph-characters", "50", "--concurrency", "1")


def test_after_a_kill_the_same_command_goes_on_and_gives_the_same_bytes(job, mock):
    job.save("four.txt", "\r\n".join(job.english[:4]))
    job.run(*ALONE, "--no-cache")
    whole = job.output.read_bytes()
    assert not job.journal.exists()
    job.output.unlink()

    reached, killed = threading.Event(), threading.Event()
    mock.fault = lambda text: text == job.english[2] and (reached.set() or killed.wait(120)) and None
    with subprocess.Popen([sys.executable, "-m", "termsteady", *job.arguments(*ALONE)]) as process:
        assert reached.wait(120)
        process.kill()
    killed.set()
    assert not job.output.exists()
    assert (job.run(*ALONE), job.output.read_bytes(), mock.asked) == (0, whole, job.english[2:4])


def test_a_line_that_a_kill_cut_short_is_done_again(job, mock):
    job.run(*ALONE)
    job.journal.write_bytes(job.journal.read_bytes()[:-9])
    assert (job.run(*ALONE), job.lines, mock.asked) == (0, job.german, job.english[-1:])
    assert (job.run(*ALONE), mock.asked) == (0, [])


def test_a_change_redoes_only_what_it_affects(job, mock, tmp_path):
    job.run(*ALONE)
    job.run(*ALONE, "--timeout", "9", "--concurrency", "3", repair=True)
    assert mock.asked == []

    mock.phrases["A dog barked."] = "Ein Hund bellte."
    job.save("story.txt", "\n".join([job.english[0], "A dog barked.", *job.english[2:]]))
    job.run(*ALONE)
    assert mock.asked == ["A dog barked.", job.english[2]], "the next has it as context"

    (terms := tmp_path / "terms.csv").write_text("en,de\nlake,See\n")
    job.run(*ALONE, "--glossary", str(terms))
    assert mock.asked == job.english[-1:]

    for change in (("--engine-model", "other"), ("--to", "de-CH"), ("--no-cache",)):
        job.run(*ALONE, *change)
        assert len(mock.asked) == 6


def test_another_file_in_the_journals_place_is_left_alone(job, mock):
    job.journal.write_text("my notes")
    assert job.run() == 2
    assert "not a resume file" in job.err and job.journal.read_text() == "my notes" and not mock.asked
