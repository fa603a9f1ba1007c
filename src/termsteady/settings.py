"""Defaults that the command and the API share. Imports nothing heavy."""

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DEFAULT_LAYER = 6
