"""The one exception whose message is meant for users. Any other exception is a bug."""


class UserError(ValueError):
    """A mistake in the input, with a message that names the cause and, where it can, the fix.

    It is a ValueError because that is what Python callers, scikit-learn among them, expect of bad input.
    """


def require(condition: object, fault: str) -> None:
    """For checking what a file holds. Its reader turns the ValueError into a UserError that names the file."""
    if not condition:
        raise ValueError(fault)
