"""One encoder-decoder skeleton, and the sublayers that make it a Transformer, G-Transformer or MEGA."""
