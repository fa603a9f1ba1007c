"""Translating whole documents: paragraphs, engines, and each segment given its own translation back."""
