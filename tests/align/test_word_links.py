import json

import numpy as np
import pytest
from safetensors.numpy import save_file

from termsteady import TermsteadyError
from termsteady.align.encoder import Encoder
from termsteady.align.words import link_words
from termsteady.languages import language


def links(encoder, languages, source, target):
    blocks = link_words(encoder, [source], [target], *map(language, languages.split("-")))
    return {pair for block in blocks for pair in block.pairs()}


def test_words_link_across_a_change_of_order(encoder):
    found = links(encoder, "en-fr", ["the", "red", "house", "burned"], ["la", "maison", "rouge", "brûlait"])
    assert found == {(0, 0), (1, 2), (2, 1), (3, 3)}


def test_japanese_names_link_by_their_reading(encoder):
    found = links(
        encoder,
        "ja-en",
        ["足利", "義満", "は", "将軍", "で", "ある"],
        ["Yoshimitsu", "Ashikaga", "is", "a", "shogun"],
    )
    assert {(0, 1), (1, 0), (3, 4)} <= found


def test_a_segment_of_many_windows_and_blocks_is_linked_to_its_end(encoder):
    source = " ".join(f"on day {n} we sold {3 * n} apples ." for n in range(100, 400)).split()
    target = " ".join(f"am Tag {n} verkauften wir {3 * n} Äpfel ." for n in range(100, 400)).split()
    found = links(encoder, "en-de", source, target)
    # Three hundred sentences that differ only in their numbers are a hard case, so a few may be missed.
    hits = [(word, word) in found for word in range(2, len(source), 8)]
    assert min(np.mean(hits), np.mean(hits[-50:])) > 0.9


def test_batch_mates_do_not_change_a_segment(encoder):
    words = ["the", "lamp", "burned", "all", "night"]
    (alone,) = encoder.encode([words])
    _, among, empty = encoder.encode([words * 9, words, []])
    assert np.allclose(alone.vectors, among.vectors, atol=0.1)
    assert empty.vectors.shape[0] == 0


def tiny_bert(folder, rng):
    """A one-layer BERT with random weights, and a function that runs it in plain NumPy."""
    width, vocabulary = 32, ["[UNK]", "[CLS]", "[SEP]", "a", "b", "c"]
    layer = "encoder.layer.0."
    shapes = {f"{layer}attention.self.{name}": (width, width) for name in ("query", "key", "value")}
    shapes |= {
        f"{layer}{name}.dense": (width, width) for name in ("attention.output", "intermediate", "output")
    }
    shapes |= {
        f"{name}.LayerNorm": (width,) for name in ("embeddings", f"{layer}attention.output", f"{layer}output")
    }
    weights = {f"{name}.weight": rng.normal(len(shape) == 1, 0.2, shape) for name, shape in shapes.items()}
    weights |= {f"{name}.bias": rng.normal(0, 0.2, width) for name in shapes}
    for name, rows in (("word", len(vocabulary)), ("position", 16), ("token_type", 2)):
        weights[f"embeddings.{name}_embeddings.weight"] = rng.normal(size=(rows, width))
    save_file(
        {f"bert.{name}": value.astype(np.float32) for name, value in weights.items()},
        folder / "model.safetensors",
    )
    config = {"num_hidden_layers": 1, "num_attention_heads": 1, "hidden_act": "relu"}
    (folder / "config.json").write_text(json.dumps(config))
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {token: index for index, token in enumerate(vocabulary)},
        },
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))

    def dense(x, name):
        return x @ weights[f"{layer}{name}.weight"].T + weights[f"{layer}{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    def forward(ids):
        rows = {"word": ids, "position": range(len(ids)), "token_type": [0]}
        x = norm(
            sum(weights[f"embeddings.{name}_embeddings.weight"][list(at)] for name, at in rows.items()),
            "embeddings",
        )
        query, key, value = (dense(x, f"attention.self.{name}") for name in ("query", "key", "value"))
        attention = np.exp(query @ key.T / width**0.5)
        mixed = attention / attention.sum(-1, keepdims=True) @ value
        x = norm(x + dense(mixed, "attention.output.dense"), f"{layer}attention.output")
        return norm(
            x + dense(np.maximum(dense(x, "intermediate.dense"), 0), "output.dense"), f"{layer}output"
        )

    return forward


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TERMSTEADY_CACHE", str(tmp_path / "cache"))
    (tmp_path / "model").mkdir()
    return tmp_path / "model"


def test_a_converted_model_computes_what_bert_does(own_cache):
    forward = tiny_bert(own_cache, np.random.default_rng(0))
    short, long = Encoder(str(own_cache), 1).encode([["a", "c", "b"], ["a", "b"] * 40])
    assert np.abs(short.vectors - forward([1, 3, 5, 4, 2])[1:-1]).max() < 0.1
    assert len(long.vectors) == 80  # five times its window


def test_a_layer_that_the_model_lacks_is_named(own_cache):
    tiny_bert(own_cache, np.random.default_rng(0))
    with pytest.raises(TermsteadyError, match="layers 1 to 1, and no layer 6"):
        Encoder(str(own_cache))


def test_a_folder_without_a_model_says_what_it_lacks(own_cache):
    with pytest.raises(TermsteadyError, match=r"lacks config\.json"):
        Encoder(str(own_cache))
