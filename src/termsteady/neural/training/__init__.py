"""The trainer, and what it needs to score, stop and resume."""
