"""The peers' side of `neural.py`, which runs this file with the peers' Python, without termsteady."""

import json
import logging
import sys
import time
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence

PAD, UNKNOWN, OPEN, CLOSE = range(4)
Task = dict[str, Any]
Work = Callable[[Any], int]
"""Does one batch, and returns the target tokens that it learnt or wrote."""


def timed(work: Work, batches: list[Any], task: Task) -> float:
    """Tokens a second, after one batch to warm up."""
    clock = time.process_time if task["cpu_time"] else time.perf_counter
    work(batches[0])
    started = clock()
    return sum(map(work, batches)) / (clock() - started)


def padded(rows: list[list[int]]) -> torch.Tensor:
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=PAD)


def joey(task: Task) -> float:
    """Joey NMT's own model, batch, loss and optimiser, called as its `TrainManager` calls them."""
    from joeynmt.batch import Batch
    from joeynmt.builders import build_optimizer
    from joeynmt.model import build_model
    from joeynmt.vocabulary import Vocabulary

    names = {"pad": "<pad>", "unk": "<unk>", "bos": "<s>", "eos": "</s>", "sep": None}
    symbols = {f"{name}_token": token for name, token in names.items()}
    symbols |= {"unk_id": 0, "pad_id": 1, "bos_id": OPEN, "eos_id": CLOSE, "sep_id": None, "lang_tags": []}
    vocabulary = Vocabulary([str(id) for id in range(4, task["vocabulary"])], SimpleNamespace(**symbols))
    stack = {
        "type": "transformer",
        "num_layers": task["layers"],
        "num_heads": task["heads"],
        "layer_norm": "post",
    }
    stack |= {"hidden_size": task["width"], "ff_size": 4 * task["width"], "dropout": task["dropout"]}
    stack |= {"embeddings": {"embedding_dim": task["width"], "scale": True}}
    settings = {"encoder": stack, "decoder": stack, "tied_embeddings": True, "tied_softmax": True}
    model = build_model(settings | {"initializer": "xavier_uniform"}, vocabulary, vocabulary).train()
    model.loss_function = ("crossentropy", 0.1)
    adam = {"optimizer": "adam", "learning_rate": 1e-5, "adam_betas": (0.9, 0.98), "weight_decay": 0.0}
    optimizer = build_optimizer(adam, model.parameters())

    def learn(pairs: list[list[list[int]]]) -> int:
        sources, targets = (
            [source[1:] for source, _ in pairs],
            [target for _, target in pairs],
        )  # it has no source <s>
        source, target = (padded(side).clamp(min=vocabulary.pad_index) for side in (sources, targets))
        lengths, numbers = torch.tensor([*map(len, sources)]), torch.arange(len(pairs))
        batch = Batch(source, lengths, None, target, None, numbers, torch.device("cpu"), 1, CLOSE)
        batch.sort_by_src_length()
        (model(return_type="loss", **vars(batch))[0] / batch.ntokens).backward()
        optimizer.step()
        model.zero_grad()
        return int(batch.ntokens)

    return timed(learn, task["training"], task)


def generate(task: Task) -> float:
    from transformers import MarianConfig, MarianMTModel

    sizes = {"layers": task["layers"], "attention_heads": task["heads"], "ffn_dim": 4 * task["width"]}
    config = MarianConfig(
        **{f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in sizes.items()},
        **{"vocab_size": task["vocabulary"], "d_model": task["width"], "activation_function": "relu"},
        **{
            "pad_token_id": PAD,
            "decoder_start_token_id": OPEN,
            "eos_token_id": CLOSE,
            "forced_eos_token_id": CLOSE,
        },
    )
    model = MarianMTModel(config).eval()

    def translate(sources: list[list[int]]) -> int:
        ids, words = padded(sources), len(sources[-1]) - 2
        output = model.generate(
            ids, attention_mask=ids != PAD, num_beams=task["beam"], max_new_tokens=words + 1
        )
        return int((output > CLOSE).sum())

    with torch.inference_mode():
        return timed(translate, task["search"], task)


if __name__ == "__main__":
    logging.disable(logging.INFO)
    given = json.loads(Path(sys.argv[2]).read_bytes())
    torch.set_num_threads(given["threads"])
    print({"joey": joey, "generate": generate}[sys.argv[1]](given))
