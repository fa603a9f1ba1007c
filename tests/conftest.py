import pytest
from hypothesis import settings

from termsteady.align.encoder import Encoder

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def encoder():
    return Encoder()


@pytest.fixture(autouse=True)
def results_file(tmp_path_factory, monkeypatch):
    """Each test starts with an empty cache of results, and leaves the user's alone."""
    path = tmp_path_factory.mktemp("cache") / "results.sqlite"
    monkeypatch.setattr("termsteady.align.encoder.results_file", lambda: path)
    return path
