"""Ship the course inside the `autograder` package, so that a wheel adds no other top-level names."""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ShipCourse(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install reads the course from the checkout.
        if version != "editable":
            for name in ("course.toml", "assignments", "solutions"):
                build_data["force_include"][name] = f"autograder/shipped/{name}"
