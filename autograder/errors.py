"""The error that reaches a user as a message instead of a traceback."""


class UserError(Exception):
    """Something the user can fix. The message names the cause and, where it can, the fix."""
