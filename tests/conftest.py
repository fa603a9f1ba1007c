import pytest
from hypothesis import settings

from termsteady.align.encoder import Encoder

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def encoder():
    return Encoder()
