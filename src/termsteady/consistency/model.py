"""The small fitted models. `fitting/fit.py` writes their coefficients."""

import functools
import json
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import numpy as np

from termsteady.align.encoder import Floats


@dataclass(frozen=True)
class Model:
    """Log-odds from named features: linear, or with one hidden layer."""

    features: list[str]
    layers: list[tuple[Floats, Floats]]  # weights [inputs, outputs] and biases [outputs]

    @classmethod
    def parse(cls, stored: Mapping[str, Any]) -> "Model":
        layers = [(np.array(w, np.float32), np.array(b, np.float32)) for w, b in stored["layers"]]
        return cls(stored["features"], layers)

    def log_odds(self, values: Floats) -> Floats:
        """[rows, features] in the order of `features` to [rows]."""
        for weights, biases in self.layers[:-1]:
            values = np.maximum(values @ weights + biases, 0)
        weights, biases = self.layers[-1]
        result: Floats = (values @ weights + biases)[:, 0]
        return result

    def score(self, rows: list[dict[str, float]]) -> list[float]:
        values = np.array([[row[name] for name in self.features] for row in rows], np.float32)
        scores: list[float] = self.log_odds(values.reshape(len(rows), len(self.features))).tolist()
        return scores


@functools.cache
def fitted(name: str) -> Model:
    return Model.parse(json.loads((files(__package__) / "coefficients" / f"{name}.json").read_bytes()))
