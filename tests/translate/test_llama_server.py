"""A real llama.cpp server on loopback, with a model that is tiny but really instructed."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest
from huggingface_hub import snapshot_download

from termsteady import Options, TranslateOptions, translate_file
from termsteady.translate.engine import Rejected, Request
from termsteady.translate.engines import open_engine

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CONTEXT = 512


def write_gguf(folder, path):
    """llama.cpp reads only its own format, and its packages come without the converter."""
    import gguf
    from safetensors.torch import load_file

    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    vocabulary = json.loads((folder / "vocab.json").read_bytes())
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType["CONTROL" if t.startswith("<|") else "NORMAL"] for t in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    half = config["hidden_size"] // config["num_attention_heads"] // 2
    for name, tensor in load_file(folder / "model.safetensors").items():
        if name.endswith(("q_proj.weight", "k_proj.weight")):  # llama.cpp rotates neighbours, not halves
            tensor = tensor.unflatten(0, (-1, 2, half)).transpose(1, 2).flatten(0, 2)
        tensor = tensor.half() if tensor.ndim > 1 else tensor.float()
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), tensor.numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    if not (program := shutil.which("llama-server")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("llama-server is not on the PATH")
    model = tmp_path_factory.mktemp("llama") / "model.gguf"
    write_gguf(Path(snapshot_download(MODEL, allow_patterns=["*.json", "model.safetensors"])), model)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    flags = f"--host 127.0.0.1 --port {port} --ctx-size {CONTEXT} --parallel 1 --threads 1 --log-disable"
    with subprocess.Popen([program, "--model", model, *flags.split()]) as server:
        try:
            for _ in range(600):
                assert server.poll() is None, "llama-server stopped"
                with (
                    suppress(OSError),
                    build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/health"),
                ):
                    break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()
            model.unlink()


def settings(max_tokens):
    return TranslateOptions(
        engine_model=MODEL, temperature=0, max_tokens=max_tokens, concurrency=1, repair=False
    )


def test_a_file_is_translated_and_the_second_run_asks_only_for_what_failed(url, tmp_path):
    source, output = tmp_path / "fr.txt", tmp_path / "en.txt"
    source.write_text("Le chat est noir.\n\nLa maison est grande.\n", encoding="utf-8")
    given = (source, url, Options(source_language="fr", target_language="en"), settings(48))
    done = translate_file(*given, output=output)
    first = output.read_bytes()
    assert "cat" in done.lines[0] and done.lines[1] == ""
    # A model this small often just repeats its input, and that must not get through.
    assert "house" in done.lines[2] or (done.lines[2], *done.failures) == ("[not translated]", "line 3")
    again = translate_file(*given, output=output)
    assert (again.sent, output.read_bytes()) == (len(done.failures), first)


def test_an_overfull_context_and_a_cut_answer_both_ask_for_less(url):
    engine = open_engine(url, ("fr", "en"), settings(2))
    overfull, cut = engine.translate(
        [Request(("Le chat est noir. " * CONTEXT,)), Request(("Le chat est noir.",))]
    )
    assert isinstance(overfull, Rejected) and overfull.too_long and "context" in overfull.reason
    assert isinstance(cut, Rejected) and cut.too_long
