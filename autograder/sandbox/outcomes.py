"""The two ways in which a confined process fails to answer: its fault, or ours."""

from typing import Literal

Kind = Literal["cpu", "wall", "memory", "disk", "processes", "signal", "exit", "protocol"]


class Ended(Exception):
    """The process died, or was killed for passing a limit.

    `detail` completes the sentence "Your code ...". It is in our words, though the process can
    choose the exit status or signal that it names.
    """

    def __init__(self, kind: Kind, detail: str) -> None:
        super().__init__(kind, detail)
        self.kind = kind
        self.detail = detail

    def __str__(self) -> str:
        return self.detail


class SandboxFailure(Exception):
    """The sandbox itself failed. This says nothing about the code that it was given."""
