"""The one exception that users are meant to see."""


class TermsteadyError(Exception):
    """A fault in the input or the set-up. Its message names the file, the place and the likely fix."""
