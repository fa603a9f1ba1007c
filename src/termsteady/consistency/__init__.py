"""From word links to edits: terms, chains, the lattice, choosing and editing."""
