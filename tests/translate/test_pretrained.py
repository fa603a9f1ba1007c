"""Hugging Face models: T5 with its real weights, and the other families with random ones."""

import json
import shutil

import pytest
import sentencepiece
import torch
import transformers

from termsteady import Options, TermsteadyError, TranslateOptions, translate_file, translate_lines
from termsteady.translate.engine import Rejected, Request
from termsteady.translate.engines import open_engine, store
from termsteady.translate.engines.families import Framing, framing
from termsteady.translate.engines.pretrained import _tokenizer

T5 = "google-t5/t5-small"
SETTINGS = TranslateOptions(repair=False)


@pytest.fixture(scope="module")
def t5():
    return open_engine(T5, ("en", "de"), SETTINGS)


@pytest.mark.parametrize(
    ("target", "words"),
    [("de", ["Haus", "Hund", "Garten", "Wasser"]), ("fr", ["maison", "chien", "jardin", "eau"])],
)
def test_t5_translates_a_page_and_each_paragraph_gets_its_own_words(tmp_path, target, words):
    source, output = tmp_path / "a.html", tmp_path / "b.html"
    source.write_text(
        "<h1>The <i>house</i></h1>\n<p>The <b>dog</b> is very tired.</p>\n"
        "<p>The children play in the <u>garden</u>.</p>\n<p>We drink <em>water</em> with <code>x</code>.</p>"
    )
    done = translate_file(source, T5, Options(target_language=target), output=output)
    lines = output.read_text(encoding="utf-8").splitlines()
    assert not done.failures and done.sent < 4 and "<code>x</code>" in lines[3]
    for line, word, tag in zip(lines, words, ["i", "b", "u", "em"], strict=True):
        assert f"{word}</{tag}>" in line


def test_an_input_beyond_the_models_window_is_split_and_never_truncated(t5):
    assert t5.translate([Request(("word " * 600,))]) == [
        Rejected("it is longer than the model's 512 tokens", True)
    ]
    line = "The dog is tired, " + "§ a " * 520 + "and the house is old."
    asked = []

    class Spy:
        traits = t5.traits

        def translate(self, requests):
            long = [request for request in requests if request.texts[0].count("§") > 512]
            asked.extend(request.texts[0] for request in requests if request not in long)
            return [t5.translate([request])[0] if request in long else ["Teil."] for request in requests]

    done = translate_lines([line], Spy(), Options(source_language="en", target_language="de"), SETTINGS)
    assert (" ".join(asked), done.lines) == (line, ["Teil. Teil."])


def test_a_pair_that_the_model_lacks_is_refused():
    with pytest.raises(TermsteadyError, match=r"en to de, en to fr, en to ro, not zh to en"):
        open_engine(T5, ("zh", "en"), SETTINGS)


def test_both_kinds_of_tokenizer_file_agree_and_read_special_tokens_as_text(t5, tmp_path):
    folder, text = store.converted(T5), "Die Tür </s> öffnet sich."
    shutil.copy(folder / "tokenizer.json", tmp_path)
    for encode, decode in (_tokenizer(folder), _tokenizer(tmp_path)):
        assert "</s>" not in encode(text)
        assert decode(encode("Die Tür öffnet sich.")) == "Die Tür öffnet sich."


def test_without_an_engine_the_pairs_opus_model_is_fetched(monkeypatch, tmp_path):
    def refuse(name, **options):
        raise OSError("offline")

    monkeypatch.setenv("TERMSTEADY_CACHE", str(tmp_path))
    monkeypatch.setattr(store, "snapshot_download", refuse)
    with pytest.raises(TermsteadyError, match=r"Helsinki-NLP/opus-mt-zh-en .*offline.*--engine"):
        open_engine(None, ("zh-TW", "en"), SETTINGS)


def random_model(folder, family, story):
    """A tiny model, saved with the tokenizer class that the family's real checkpoints have."""
    name = {"marian": "source.spm"}.get(family, "sentencepiece.bpe.model")
    with (folder / name).open("wb") as stream:
        lines = iter([*story, *story.values()])
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=lines, model_writer=stream, vocab_size=120, model_type="bpe", minloglevel=2
        )
    processor = sentencepiece.SentencePieceProcessor(model_file=str(folder / name))
    pieces = [processor.id_to_piece(index) for index in range(3, 120)]
    if family == "marian":
        tokens = ["</s>", "<unk>", ">>deu<<", ">>nld<<", *pieces, "<pad>"]
    else:
        tokens = ["<s>", "<pad>", "</s>", "<unk>", *pieces]
    (vocabulary := folder / "vocab.json").write_text(json.dumps({token: i for i, token in enumerate(tokens)}))
    sizes = {"d_model": 16, "max_position_embeddings": 128}
    for side in ("encoder", "decoder"):
        sizes |= {f"{side}_layers": 1, f"{side}_attention_heads": 2, f"{side}_ffn_dim": 16}
    torch.manual_seed(0)
    if family == "marian":
        spm = str(folder / name)
        tokenizer = transformers.MarianTokenizer(
            spm, spm, str(vocabulary), source_lang="en", target_lang="gem"
        )
        config = transformers.MarianConfig(vocab_size=len(tokens), pad_token_id=len(tokens) - 1, **sizes)
    elif family == "m2m100":
        tokenizer = transformers.M2M100Tokenizer(str(vocabulary), str(folder / name), src_lang="en")
        config = transformers.M2M100Config(vocab_size=len(tokens) + 108, **sizes)
    else:
        vocabulary.unlink()
        tokenizer = transformers.NllbTokenizer.from_pretrained(
            folder, extra_special_tokens=["eng_Latn", "deu_Latn"]
        )
        config = transformers.M2M100Config(vocab_size=len(tokenizer), **sizes)
    tokenizer.save_pretrained(folder)
    transformers.AutoModelForSeq2SeqLM.from_config(config).save_pretrained(folder)
    return tokenizer


@pytest.mark.parametrize(
    ("family", "tag", "first"),
    [("marian", ">>deu<< ", None), ("m2m100", "", "__de__"), ("nllb", "", "deu_Latn")],
)
def test_each_family_is_fed_what_its_own_tokenizer_gives(tmp_path, monkeypatch, story, family, tag, first):
    monkeypatch.setenv("TERMSTEADY_CACHE", str(tmp_path / "cache"))
    (folder := tmp_path / family).mkdir()
    tokenizer, text = random_model(folder, family, story), "The children baked bread."
    engine = open_engine(str(folder), ("en", "de"), SETTINGS)
    runtime, calls = engine._runtime, []

    class Spy:
        def translate_batch(self, sources, **options):
            calls.append((sources, options["target_prefix"]))
            return runtime.translate_batch(sources, **options)

    engine._runtime = Spy()
    engine.translate([Request((text,))])
    assert calls[0] == ([tokenizer.convert_ids_to_tokens(tokenizer.encode(tag + text))], first and [[first]])
    assert engine.traits.unit == "sentence"
    with pytest.raises(TermsteadyError, match="does not know the language cu"):
        open_engine(str(folder), ("en", "cu"), SETTINGS)


@pytest.mark.parametrize(
    ("tag", "code"),
    [
        ("zh", "zho_Hans"),
        ("zh-TW", "zho_Hant"),
        ("ja", "jpn_Jpan"),
        ("ko", "kor_Hang"),
        ("ar", "arb_Arab"),
        ("tl", "tgl_Latn"),
    ],
)
def test_nllb_codes_have_the_script(tag, code):
    codes = ["eng_Latn", "zho_Hans", "zho_Hant", "jpn_Jpan", "kor_Hang", "arb_Arab", "tgl_Latn", "ar"]
    assert framing("m", {"model_type": "m2m_100"}, codes, ("en", tag)) == Framing("", ("eng_Latn",), (code,))


def test_marian_takes_a_token_only_if_it_has_several_targets_and_only_its_own_direction():
    config = {"model_type": "marian", "source_lang": "en", "target_lang": "zh"}
    assert framing("m", config, ["a"], ("en", "zh")) == Framing()
    assert framing("m", config, [">>cmn_Hans<<", ">>cmn_Hant<<"], ("en", "zh-TW")).source == (">>cmn_Hant<<",)
    with pytest.raises(TermsteadyError, match="translates en to zh, not zh to en"):
        framing("m", config, ["a"], ("zh", "en"))
