"""Runs in COMET's own Python, where termsteady is not installed: comet_worker.py QUESTION ANSWER."""

import json
import sys
from importlib.metadata import version
from pathlib import Path


def main(question: Path, answer: Path) -> None:
    from comet import download_model, load_from_checkpoint
    from torch import cuda

    asked = json.loads(question.read_bytes())
    name, triples = asked["model"], asked["triples"]
    model = load_from_checkpoint(name if Path(name).is_file() else download_model(name))
    samples = [{"src": source, "mt": output, "ref": reference} for source, output, reference in triples]
    scores = model.predict(samples, batch_size=16, gpus=int(cuda.is_available()), progress_bar=False).scores

    limit = model.encoder.max_positions - 2
    # Unified models, such as XCOMET, read the three texts as one input.
    together = sum if type(model).__name__ in ("UnifiedMetric", "XCOMETMetric") else max
    too_long = [
        index
        for index, triple in enumerate(triples)
        if together(len(ids) for ids in model.encoder.tokenizer(triple)["input_ids"]) > limit
    ]
    found = {"scores": scores, "too_long": too_long, "limit": limit, "version": version("unbabel-comet")}
    answer.write_text(json.dumps(found))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
