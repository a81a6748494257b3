"""The gradebook: raw facts in one SQLite file, and the totals, penalties and exports derived from them."""

from autograder.gradebook.facts import Change, Mark, Override, SavedComment
from autograder.gradebook.late import Lateness
from autograder.gradebook.marking import AnswerState, Conflict, Marking, Seen
from autograder.gradebook.points import format_points
from autograder.gradebook.rows import Row, Score
from autograder.gradebook.store import Gradebook

__all__ = [
    "AnswerState",
    "Change",
    "Conflict",
    "Gradebook",
    "Lateness",
    "Mark",
    "Marking",
    "Override",
    "Row",
    "SavedComment",
    "Score",
    "Seen",
    "format_points",
]
