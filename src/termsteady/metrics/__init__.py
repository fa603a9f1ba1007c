"""Measures of a translation: automatic ones in `score`, and people's judgement in `judging`."""
