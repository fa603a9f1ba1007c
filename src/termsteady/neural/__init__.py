"""Trainable translation and repair models. This is the only package that imports torch."""
