"""The settings in `otter_config.json` that bear on grading."""

from collections.abc import Iterator

import msgspec

from autograder.errors import UserError

CONFIG_NAME = "otter_config.json"


class Config(msgspec.Struct, frozen=True):
    assignment_name: str | None = None
    seed: int | None = None
    seed_variable: str | None = None
    points_possible: float | None = None
    score_threshold: float | None = None
    lang: str = "python"
    plugins: list[str | dict[str, object]] = []
    grade_from_log: bool = False
    pdf: bool = False
    token: str | None = None
    use_submission_pdf: bool = False
    threshold: object = None

    def notes(self) -> Iterator[str]:
        if self.pdf or self.token or self.use_submission_pdf:
            yield "The bundle's PDF settings are ignored: no PDF is made or uploaded."
        if self.threshold is not None:
            yield "The bundle's `threshold` is ignored, as it is by otter. The key is `score_threshold`."


def read_config(files: dict[str, bytes]) -> Config:
    """Raises `UserError` for a feature that only otter itself can grade."""
    try:
        config = msgspec.json.decode(files.get(CONFIG_NAME, b"{}").decode("utf-8-sig"), type=Config)
    except ValueError as error:
        raise UserError(f"Cannot read the bundle's {CONFIG_NAME}: {error}.") from error
    if unsupported := list(_unsupported(config, files)):
        raise UserError(f"This bundle uses {' and '.join(unsupported)}, which only otter itself can grade.")
    return config


def _unsupported(config: Config, files: dict[str, bytes]) -> Iterator[str]:
    if config.lang.lower() == "r" or any(n.startswith("tests/") and n.endswith((".R", ".r")) for n in files):
        yield "R"
    if config.plugins:
        names = [name for each in config.plugins for name in ([each] if isinstance(each, str) else each)]
        yield f"plugins ({', '.join(names)})"
    if config.grade_from_log:
        yield "grading from logs (grade_from_log)"
