"""From parallel text to memory-mapped instances."""
