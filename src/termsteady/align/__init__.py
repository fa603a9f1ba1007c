"""What corresponds to what across a source and its translation."""
