"""A folder that `train` wrote, as an engine."""

from pathlib import Path

from termsteady.cli import main

RECIPE = Path(__file__).parents[2] / "recipes" / "toy" / "g-transformer.toml"


def test_a_g_transformer_is_given_documents_and_uses_their_context(tmp_path, capsys):
    model, source, docs, output = (tmp_path / name for name in ("model", "en.txt", "docs.txt", "de.txt"))
    assert main(["train", str(RECIPE), "-o", str(model)]) == 0
    source.write_text("dog waits\nit sleeps\n\ncat falls\nit stays\nhouse shines\nit waits\n")
    docs.write_text("a\na\na\nb\nb\nc\nc\n")
    command = ["translate", str(source), "--engine", str(model), "--docs", str(docs), "-o", str(output)]
    assert main(command) == 0
    assert output.read_text(encoding="utf-8") == (
        "Hund wartet\ner schläft\n\nKatze fällt\nsie bleibt\nHaus glänzt\nes wartet\n"
    )
    assert main([*command, "--to", "fr"]) == 2
    assert "translates en to de, not en to fr" in capsys.readouterr().err
