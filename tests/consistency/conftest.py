import pytest

from termsteady import Options, check_lines


@pytest.fixture
def run(tmp_path):
    """Checks rows of "source | translation". `glossary` is the rows of a CSV file."""

    def run(languages, text, glossary=None, **options):
        rows = [row.strip().split(" | ") for row in text.strip().splitlines()]
        if glossary:
            options["glossary"] = tmp_path / "glossary.csv"
            options["glossary"].write_text(f"term,rendering,variants,leave\n{glossary}\n", encoding="utf-8")
        source, target = languages.split("-")
        return check_lines(
            *zip(*rows, strict=True), Options(source_language=source, target_language=target, **options)
        )

    return run
