"""Plots the validation losses. Systems share a panel where they learn to write the same text."""

import io
from collections import defaultdict
from collections.abc import Iterable

from matplotlib.figure import Figure
from systems import Trained

_TITLES = {
    "pretrain": "Repair, pre-training",
    "finetune": "Repair, fine-tuning",
    "translation": "Translation",
}
_COLUMNS = 3


def plot(models: Iterable[Trained]) -> bytes:
    """A PNG picture."""
    panels = defaultdict(list)
    for model in models:
        panels[f"{_TITLES[model.stage]}, {'-'.join(model.languages)}"].append(model)
    rows, columns = -(-len(panels) // _COLUMNS), min(len(panels), _COLUMNS)
    figure = Figure(figsize=(4 * columns, 3.2 * rows), layout="constrained")
    for place, (title, group) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(rows, columns, place)
        for model in group:
            points = [(one["tokens"] / 1e6, one["loss"]) for one in model.progress.validations]
            axes.plot(*zip(*points, strict=True), marker=".", label=model.name)
        axes.set(title=title, xlabel="Million target tokens", ylabel="Validation loss")
        axes.grid(alpha=0.3)
        axes.legend(fontsize="small")
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=100)
    return picture.getvalue()
