"""Results for people: in the terminal, as JSON and as pages."""
