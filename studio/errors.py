"""The errors that interfaces show as one sentence instead of a traceback."""


class InputError(Exception):
    """Something the user can mend: their text, a file, a name, a setting or their connection."""
