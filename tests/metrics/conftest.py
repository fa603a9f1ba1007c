import json

import pytest

from termsteady.cli import main


@pytest.fixture
def write(tmp_path):
    def write(name, lines):
        path = tmp_path / name
        path.write_text(lines if isinstance(lines, str) else "".join(f"{line}\n" for line in lines), "utf-8")
        return path

    return write


@pytest.fixture
def run(capsys):
    """Runs `termsteady score`. Gives what it printed, parsed if it is JSON, or else the error message."""

    def run(*arguments, status=0):
        assert main(["score", *map(str, arguments)]) == status
        printed = capsys.readouterr()
        if status:
            assert not printed.out
            return printed.err
        return json.loads(printed.out) if "--json" in arguments else printed.out

    return run
