"""Prove that a question's record rewards right answers, and only those."""

from collections.abc import Iterator
from dataclasses import replace
from textwrap import indent

from autograder.build.answers import Answer
from autograder.build.guesses import audit_guesses
from autograder.build.held_out import audit_score
from autograder.build.plots import audit_omissions
from autograder.build.recorder import Recorder
from autograder.build.row_order import audit_row_order
from autograder.build.rule_audit import audit_rules, audit_speed
from autograder.course.authoring import CodedQuestion
from autograder.engine.settings import Settings
from autograder.runtime.checker import Checker, LocalAnswers
from autograder.runtime.codec import encode
from autograder.runtime.follow_through import Namespace
from autograder.runtime.kinds.plot import Plot
from autograder.runtime.observe import Outcome
from autograder.runtime.records import Record
from autograder.runtime.verdict import Verdict


def audit(recorder: Recorder, question: CodedQuestion, record: Record) -> list[str]:
    """Raise a UserError that names the file, the question and the reason, or return any remarks."""
    if question.reference is None and all(case.expected is None for case in record.groups[-1].cases):
        raise question.location.error(
            "the model answer returns None. Checks see only what is returned, so return a value, "
            "or add a probe that returns what the function changed."
        )
    right_answers = [recorder.models[question.name], *recorder.alternatives(question)]
    audit_rules(recorder, question, record, right_answers)
    audit_speed(recorder, question, record)
    if isinstance(question.judged_by, Plot):
        audit_omissions(question, question.judged_by, record)
    alone = _alone(record)
    for answer in right_answers:
        for verdict in verdicts(recorder, question, alone, answer):
            if failed := next((group for group in verdict.groups if not group.passed), None):
                if failed.figures:
                    told = " ".join(figure.sentence for figure in failed.figures)
                    raise answer.location.error(
                        f"{answer.name} should earn full marks, but on `{failed.name}` it is told: {told} "
                        "Improve it, or ease the scale."
                    )
                detail = indent(failed.staff_detail or failed.message, "    ")
                raise answer.location.error(
                    f"{answer.name} should be right, but fails `{failed.name}`:\n{detail}"
                )
    for mistake in recorder.mistakes(question):
        for verdict in verdicts(recorder, question, alone, mistake):
            _require_caught(mistake, verdict, record)
    # Without its stub, a skeleton is called although it is untouched. A `while` in it might never end.
    blank = alone if "while " in record.stub else replace(alone, stub="")
    if any(group.passed for group in _verdict(blank, recorder.loaded.given_namespace()).groups):
        raise question.location.error("the blank handout passes a check. Leave more of the answer blank.")
    model = recorder.models[question.name]
    right = [recorder.outcomes(question, record, group, model) for group in record.hidden_groups]
    if record.is_scored:
        remarks = audit_score(question, record, right)
    else:
        if not question.is_variable:
            _require_varied_groups(question, record, right)
        remarks = audit_guesses(question, record, [outcome.value for group in right for outcome in group])
    if question.cpu_seconds is not None and question.cpu_seconds < Settings.question_seconds:
        remarks.append(
            f"cpu_seconds can only raise the limit, which is {Settings.question_seconds:g} s unless "
            "`grade` is given a lower --question-timeout."
        )
    remarks += audit_row_order(question, record)
    untimed = [group.name for group in record.hidden_groups if not group.max_slowdown]
    bare = [f"`{name}`" for name, cases in record.spares.items() if not cases and name in untimed]
    if bare and not question.spare_cases:
        remarks.append(
            f"the cases of {' and '.join(bare)} are fixed or too large to show, so an answer that fails only "
            "there gets no call to try. Add a small one like them with `.spare(...)`."
        )
    return remarks


def verdicts(
    recorder: Recorder, question: CodedQuestion, record: Record, answer: Answer
) -> Iterator[Verdict]:
    """Grade an answer in the solution notebook, once for each set of personal numbers."""
    alone = _alone(record)
    for student in recorder.students(question):
        with recorder.notebook.answering(answer, *student):
            verdict = _verdict(alone, recorder.notebook.namespace)
        yield verdict


def _alone(record: Record) -> Record:
    """With no earlier answers to follow through from. A copy would have to encode its calls again."""
    return replace(record, earlier=[]) if record.earlier else record


def _verdict(record: Record, namespace: Namespace) -> Verdict:
    return Checker({record.name: record}, LocalAnswers(namespace)).verdict(record.name)


def _require_caught(mistake: Answer, verdict: Verdict, record: Record) -> None:
    if verdict.status == "correct":
        fix = (
            "Draw personal numbers for which it is wrong"
            if record.personal
            else "Add cases on which it is wrong"
        )
        raise mistake.location.error(f"no hidden group catches the mistake `{mistake.name}`. {fix}.")
    if verdict.mistake == mistake.name:
        return
    if not any(mistake.name in case.mistakes for group in record.groups for case in group.cases):
        detail = indent(verdict.groups[0].message, "    ")
        raise mistake.location.error(
            f"the mistake `{mistake.name}` never returns, so it has no outputs:\n{detail}"
        )
    raise mistake.location.error(
        f"the mistake `{mistake.name}` does not get its own hint, as its outputs are not told apart from "
        "another mistake's. Merge the two, or add cases on which they differ."
    )


def _require_varied_groups(question: CodedQuestion, record: Record, right: list[list[Outcome]]) -> None:
    """A group that a constant or a copy of the public cases could pass would pay for a wrong answer."""
    public = {encode(case.inputs) for case in record.groups[0].cases}
    for group, outcomes in zip(record.hidden_groups, right, strict=True):
        where = question.group_location(group.name)
        if all(encode(case.inputs) in public for case in group.cases):
            raise where.error(f"every case of `{group.name}` is also public. Draw other inputs.")
        for outcome in outcomes:
            if not any(group.kind.judge(outcome.value, case) for case in group.cases):
                raise where.error(
                    f"one fixed result passes every case of `{group.name}`, so returning a constant would "
                    "earn marks. Add cases with other results to this group."
                )
