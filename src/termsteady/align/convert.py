"""Turns a BERT-like checkpoint into an int8 CTranslate2 encoder, without torch."""

import json
from pathlib import Path
from typing import Any, cast

import numpy as np
from ctranslate2.specs import common_spec, transformer_spec
from huggingface_hub import snapshot_download
from safetensors import safe_open

from termsteady.align.tokenizer import SENTENCEPIECE, convert_tokenizer
from termsteady.errors import TermsteadyError

_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_ROBERTA_FAMILY = ("roberta", "xlm-roberta", "camembert")
_ACTIVATIONS = {
    "gelu": common_spec.Activation.GELU,
    "gelu_new": common_spec.Activation.GELUTanh,
    "relu": common_spec.Activation.RELU,
}
# DistilBERT, and BERT checkpoints that came from TensorFlow, have other names for the same things.
_BERT_NAMES = {
    "transformer.layer": "encoder.layer",
    "attention.q_lin": "attention.self.query",
    "attention.k_lin": "attention.self.key",
    "attention.v_lin": "attention.self.value",
    "attention.out_lin": "attention.output.dense",
    "sa_layer_norm": "attention.output.LayerNorm",
    "ffn.lin1": "intermediate.dense",
    "ffn.lin2": "output.dense",
    "output_layer_norm": "output.LayerNorm",
    ".gamma": ".weight",
    ".beta": ".bias",
}
_BERT_SETTINGS = {
    "n_layers": "num_hidden_layers",
    "n_heads": "num_attention_heads",
    "activation": "hidden_act",
}


def convert(model: str, layer: int, output: Path) -> None:
    """Writes the first `layer` layers of `model`, a folder or a Hugging Face name, into `output`."""
    folder = _fetch(model)
    try:
        config = json.loads((folder / "config.json").read_bytes())
        config = {_BERT_SETTINGS.get(key, key): value for key, value in config.items()}
        if not 1 <= layer <= config["num_hidden_layers"]:
            raise TermsteadyError(
                f"{model} has layers 1 to {config['num_hidden_layers']}, and no layer {layer}. "
                "Choose another with --layer."
            )
        encoder = _encoder_spec(_Weights(folder / "model.safetensors"), config, layer)
        special = convert_tokenizer(folder, output)
    except (OSError, TermsteadyError):
        raise
    except Exception as error:  # `tokenizers` raises plain exceptions
        raise TermsteadyError(
            f"{model} cannot be read as a BERT-like encoder ({type(error).__name__}: {error}). "
            "Give --encoder a BERT, DistilBERT, RoBERTa or XLM-R model with float32 or float16 weights."
        ) from error

    spec = transformer_spec.TransformerEncoderModelSpec(encoder)
    spec.config.layer_norm_epsilon = config.get("layer_norm_eps", 1e-12)
    spec.register_vocabulary([""] * len(encoder.embeddings[0].weight))
    spec.validate()
    spec.save(str(output))
    # The encoder is fed ids. Its own copy of the vocabulary would only slow every start.
    (output / "vocabulary.json").write_text('["<unk>"]')
    window = encoder.position_encodings.encodings.shape[0]
    (output / "encoder.json").write_text(json.dumps({"window": window} | special))


def _fetch(model: str) -> Path:
    folder = Path(model)
    if not folder.is_dir():
        try:
            folder = Path(snapshot_download(model, allow_patterns=[*_FILES, SENTENCEPIECE]))
        except Exception as error:  # the hub's client and its HTTP library share no base class
            reason = str(error).strip().partition("\n")[0]
            raise TermsteadyError(
                f"Could not download the encoder {model} ({reason}). Check the name and the network, "
                "or give --encoder a folder that holds the model."
            ) from error
    if missing := [name for name in _FILES if not (folder / name).is_file()]:
        raise TermsteadyError(
            f"The encoder {model} lacks {' and '.join(missing)}; it needs {', '.join(_FILES)}."
        )
    return folder


class _Weights:
    """A checkpoint's tensors under BERT's names, read only when asked for."""

    def __init__(self, path: Path) -> None:
        checkpoint = cast(Any, safe_open(path, "numpy"))
        self._file = checkpoint
        self._keys = {}
        for key in checkpoint.keys():  # noqa: SIM118 (not a dict)
            name = key
            for theirs, ours in _BERT_NAMES.items():
                name = name.replace(theirs, ours)
            self._keys[name if name.startswith(("embeddings.", "encoder.")) else name.partition(".")[2]] = key

    def __contains__(self, name: str) -> bool:
        return name in self._keys

    def __getitem__(self, name: str) -> Any:
        return self._file.get_tensor(self._keys[name]).astype(np.float32)

    def quantize(self, spec: Any, *names: str) -> None:
        """Stacks matrices as int8 with a scale per row; in blocks, since the embeddings run to gigabytes."""
        blocks, scales = [], []
        for name in names:
            matrix = self._file.get_slice(self._keys[f"{name}.weight"])
            rows = matrix.get_shape()[0]
            for start in range(0, rows, 8192):
                block = matrix[start : min(start + 8192, rows)].astype(np.float32)
                scales.append(127 / np.maximum(np.abs(block).max(axis=1), 1e-12))
                blocks.append(np.rint(block * scales[-1][:, None]).astype(np.int8))
        spec.weight, spec.weight_scale = np.concatenate(blocks), np.concatenate(scales)

    def linear(self, spec: Any, *names: str) -> None:
        self.quantize(spec, *names)
        spec.bias = np.concatenate([self[f"{name}.bias"] for name in names])

    def norm(self, spec: Any, name: str) -> None:
        spec.gamma, spec.beta = self[f"{name}.LayerNorm.weight"], self[f"{name}.LayerNorm.bias"]


def _encoder_spec(weights: _Weights, config: dict[str, Any], layers: int) -> Any:
    if "encoder.relative_attention_bias.weight" in weights or (
        config.get("position_embedding_type", "absolute") != "absolute"
    ):
        raise ValueError("it uses relative positions")
    spec = transformer_spec.TransformerEncoderSpec(
        layers,
        config["num_attention_heads"],
        pre_norm=False,
        activation=_ACTIVATIONS[config["hidden_act"]],
        layernorm_embedding=True,
    )
    spec.scale_embeddings = False
    weights.quantize(spec.embeddings[0], "embeddings.word_embeddings")
    first_position = config["pad_token_id"] + 1 if config.get("model_type") in _ROBERTA_FAMILY else 0
    positions = weights["embeddings.position_embeddings.weight"][first_position:]
    if (token_types := "embeddings.token_type_embeddings.weight") in weights:
        positions = positions + weights[token_types][0]  # every token has type 0
    spec.position_encodings.encodings = positions
    weights.norm(spec.layernorm_embedding, "embeddings")
    for index, layer in enumerate(spec.layer):
        name, attention = f"encoder.layer.{index}", layer.self_attention
        weights.linear(
            attention.linear[0], *(f"{name}.attention.self.{x}" for x in ("query", "key", "value"))
        )
        weights.linear(attention.linear[1], f"{name}.attention.output.dense")
        weights.norm(attention.layer_norm, f"{name}.attention.output")
        weights.linear(layer.ffn.linear_0, f"{name}.intermediate.dense")
        weights.linear(layer.ffn.linear_1, f"{name}.output.dense")
        weights.norm(layer.ffn.layer_norm, f"{name}.output")
    return spec
