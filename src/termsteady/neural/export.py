"""Runs a plain Transformer in CTranslate2, which searches faster than PyTorch can."""

import tempfile
from collections.abc import Sequence
from typing import Any

import ctranslate2
import torch
from ctranslate2.specs import transformer_spec
from torch import Tensor

from termsteady.neural.models.network import Network, sinusoids
from termsteady.neural.search import Hypothesis, in_batches, word_limits
from termsteady.neural.settings import Config, SearchSettings
from termsteady.neural.tokens import CLOSE, OPEN, SPECIALS, UNKNOWN, Tokens

LONGEST = 2048
"""The positions that are exported."""


def exportable(config: Config) -> bool:
    """CTranslate2 has no lattices or pointers, and cannot keep count of the sentences in an instance."""
    plain = config.model.architecture == "transformer" and not (
        config.lattice.enabled or config.model.pointer
    )
    return plain and not config.packing.instance_limit


class Exported:
    """Its tokens are the network's ids, written as numbers."""

    def __init__(self, network: Network, compute_type: str = "int8") -> None:
        spec = _spec(network)
        spec.validate()
        with tempfile.TemporaryDirectory() as folder:
            spec.save(folder)
            threads = torch.get_num_threads()
            self._runtime = ctranslate2.Translator(folder, compute_type=compute_type, intra_threads=threads)

    def search(self, sources: Sequence[Tokens], settings: SearchSettings) -> list[Hypothesis]:
        """Like `search.search`, for sources of one sentence."""
        return in_batches(sources, settings, lambda batch: self._search_batch(batch, settings))

    def _search_batch(self, sources: list[Tokens], settings: SearchSettings) -> list[Hypothesis]:
        limits = [word_limits(source, settings)[0] for source in sources]
        results = self._runtime.translate_batch(
            [[*map(str, source.ids.tolist())] for source in sources],
            beam_size=settings.beam,
            length_penalty=settings.length_exponent,
            max_input_length=0,
            max_decoding_length=max(limits),
            suppress_sequences=[[str(token)] for token in range(SPECIALS) if token != CLOSE],
            return_scores=True,
        )
        return [
            Hypothesis(
                [[*map(int, found.hypotheses[0][:limit])]], found.scores[0], len(found.hypotheses[0]) >= limit
            )
            for found, limit in zip(results, limits, strict=True)
        ]


def _spec(network: Network) -> Any:
    settings = network.settings
    weights = {name: tensor.cpu() for name, tensor in network.state_dict().items()}

    def linear(spec: Any, *names: str) -> None:
        spec.weight, spec.bias = (
            torch.cat([weights[f"{name}.{kind}"] for name in names]).numpy() for kind in ("weight", "bias")
        )

    def sublayer(spec: Any, name: str, linears: Sequence[Any], *parts: Sequence[str]) -> None:
        for target, names in zip(linears, parts, strict=True):
            linear(target, *(f"{name}.{part}" for part in names))
        spec.layer_norm.gamma, spec.layer_norm.beta = (
            weights[f"{name}.norm.{kind}"].numpy() for kind in ("weight", "bias")
        )

    layers = settings.encoder_layers, settings.decoder_layers
    spec = transformer_spec.TransformerSpec.from_config(layers, settings.heads, pre_norm=False)
    query, key_value, output = "main.query", "main.key_value", "main.output"
    for side, stack, size in (("encoder", spec.encoder, 2), ("decoder", spec.decoder, 3)):
        stack.position_encodings.encodings = sinusoids(torch.arange(LONGEST), settings.width).numpy()
        for index, layer in enumerate(stack.layer):
            names = [f"{side}.{size * index + part}" for part in range(size)]
            sublayer(
                layer.self_attention, names[0], layer.self_attention.linear, [query, key_value], [output]
            )
            if side == "decoder":
                sublayer(layer.attention, names[1], layer.attention.linear, [query], [key_value], [output])
            sublayer(layer.ffn, names[-1], [layer.ffn.linear_0, layer.ffn.linear_1], ["widen"], ["narrow"])
    target: Tensor = weights["embedding.weight"]
    source = weights.get("source_embedding.weight", target)
    spec.encoder.embeddings[0].weight = source.numpy()
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = target.numpy()
    spec.register_source_vocabulary([*map(str, range(len(source)))])
    spec.register_target_vocabulary([*map(str, range(len(target)))])
    spec.config.unk_token, spec.config.eos_token = str(UNKNOWN), str(CLOSE)
    spec.config.bos_token = spec.config.decoder_start_token = str(OPEN)
    return spec
