"""Turn the attempt that counts into a question's verdict."""

from .attempts import Attempt
from .kinds.choice import Choice
from .records import Record
from .trials import Trial
from .verdict import GroupVerdict, OptionVerdict, Verdict


def conclude(attempt: Attempt, problem: str, as_written: Trial) -> Verdict:
    """`problem` is why the answer may be broken, and `as_written` is its first public trial."""
    record, (first, *hidden) = attempt.record, attempt.trials
    # A retry's own words are secret, so a public failure is always told from the first try.
    public = (
        first if first.verdict.passed and not (record.is_scored and as_written.verdict.passed) else as_written
    )
    verdict = Verdict(attempt.status, [GroupVerdict(**vars(trial.verdict)) for trial in [public, *hidden]])
    verdict.replaced = attempt.replaced if attempt.share else []
    if attempt.share != attempt.share_of_groups:
        verdict.credit_note = f"With this mistake, the answer earns {attempt.share:.0%} of the points."
    if verdict.credit_note or any(trial.pieces for trial in hidden):
        verdict.share = attempt.share
    if as_written.results:
        verdict.drawing = as_written.group.kind.picture(as_written.results[0][1].value)
    verdict.prompt = record.prompt
    if verdict.status == "wrong":
        verdict.mistake = attempt.mistake
        verdict.hint = attempt.hint
        verdict.public_hint = Attempt(record, [public]).hint
        verdict.behaviour = attempt.behaviour
        verdict.hard_coded = not verdict.mistake and attempt.looks_hard_coded
        if hidden and hidden[0].results and isinstance(choice := hidden[0].group.kind, Choice):
            verdict.options = _options(record, choice, hidden[0])
    if problem and verdict.status != "correct":
        _blame(verdict, problem)
    return verdict


def _options(record: Record, choice: Choice, trial: Trial) -> list[OptionVerdict]:
    ((case, outcome),) = trial.results
    ticked, right = choice.letters(outcome.value) or (), choice.letters(case.expected) or ()
    return [OptionVerdict(x, x in ticked, x in right, record.why.get(x, "")) for x in choice.options]


def _blame(verdict: Verdict, problem: str) -> None:
    """Lead with the real cause, such as a syntax error, and drop the "not defined" that followed from it."""
    failed = [group for group in verdict.groups if not group.passed]
    if verdict.status == "wrong":
        failed[0].message = f"{problem}\n{failed[0].message}"
    else:
        verdict.status = "wrong"
        for group in failed:
            group.message = problem
