"""Read a course's sources. The names here are the authoring API that a `checks.py` imports."""

from autograder.course.authoring import Assignment
from autograder.course.kinds import AnyOrder, Draws, Estimate, Plot, Satisfies, Values, mean_of_trials

__all__ = ["AnyOrder", "Assignment", "Draws", "Estimate", "Plot", "Satisfies", "Values", "mean_of_trials"]
