"""Fits a model and stores it in the form that `termsteady.consistency.model` reads."""

import json
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from termsteady.consistency import model

COEFFICIENTS = Path(model.__file__).with_name("coefficients")


def network(features, values, labels, hidden, penalty, epochs, members=1) -> dict:
    """One hidden layer. Several members are averaged in log-odds, which makes one wider layer."""
    mean, scale = values.mean(axis=0), values.std(axis=0) + 1e-3
    nets = [
        MLPClassifier(
            (hidden,),
            alpha=penalty,
            batch_size=256,
            max_iter=epochs,
            learning_rate_init=2e-3,
            random_state=seed,
        ).fit((values - mean) / scale, labels)
        for seed in range(members)
    ]
    weights = np.hstack([net.coefs_[0] for net in nets]) / scale[:, None]
    biases = np.hstack([net.intercepts_[0] for net in nets]) - mean @ weights
    output = np.vstack([net.coefs_[1] for net in nets]) / members
    alive = (np.maximum(values[:20_000] @ weights + biases, 0).std(axis=0) * np.abs(output[:, 0])) > 1e-3
    last = (output[alive], np.mean([net.intercepts_[1] for net in nets], axis=0))
    return _stored(features, [(weights[:, alive], biases[alive]), last])


def ranker(features, differences) -> dict:
    """A linear score under which each winner, less its loser, comes out positive."""
    scale = differences.std(axis=0) + 1e-3
    values = np.vstack([differences, -differences]) / scale
    labels = np.arange(len(values)) < len(differences)
    weights = LogisticRegression(C=0.05, fit_intercept=False).fit(values, labels).coef_[0] / scale
    return _stored(features, [(weights[:, None], np.zeros(1))])


def _stored(features, layers) -> dict:
    return {
        "features": list(features),
        "layers": [[np.round(array.astype(float), 4).tolist() for array in layer] for layer in layers],
    }


def store(name: str, stored: dict) -> None:
    (COEFFICIENTS / f"{name}.json").write_text(json.dumps(stored) + "\n")
    model.fitted.cache_clear()
