"""Each toy recipe learns its task, and a model without the recipe's addition does not."""

import runpy
from pathlib import Path

import pytest

TOYS = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "neural_toys.py"))


@pytest.mark.parametrize(
    ("name", "least", "most_without"),
    [("transformer", 0.9, None), ("g-transformer", 0.95, 0.45), ("mega", 0.5, 0.1), ("lattice", 0.95, 0.6)],
)
def test_a_toy_recipe_learns_what_its_model_adds(tmp_path, name, least, most_without):
    assert min(TOYS["trained"](name, {}, tmp_path / "with").values()) > least
    if most_without:
        assert (
            max(TOYS["trained"](name, TOYS["CONTROLS"][name], tmp_path / "without").values()) < most_without
        )
