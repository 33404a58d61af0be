"""The errors that interfaces show as one sentence instead of a traceback."""

from numbers import Real


class InputError(Exception):
    """Something the user can mend: their text, a file, a name, a setting or their connection."""


def check_range(name: str, value: object, lowest: float, highest: float) -> None:
    if not isinstance(value, Real) or not lowest <= float(value) <= highest:
        raise InputError(f"The {name} must be a number from {lowest:g} to {highest:g}, not {value!r}.")
