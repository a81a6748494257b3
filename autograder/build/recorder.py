"""Run the reference and the mistakes on a question's cases, and keep what they did as a record."""

import ast
import copy
import inspect
import math
import re
from dataclasses import fields, replace
from functools import cache
from types import SimpleNamespace
from typing import Any

from autograder.build.answers import (
    Answer,
    SolutionNotebook,
    model_answer,
    questions_called,
    values_built_on,
    variant_answer,
)
from autograder.build.cases import (
    LABELS,
    as_plain_data,
    derive_seed,
    draw_inputs,
    draw_models_inputs,
    draw_pool,
    draw_spares,
    predicting_entry,
    signature,
    supplied_arguments,
)
from autograder.build.headings import with_headings
from autograder.build.plots import check_plot_settings, refuse_unjudged
from autograder.build.row_order import with_row_order
from autograder.build.rules import rules_of
from autograder.course.authoring import CodedQuestion
from autograder.course.loader import LoadedAssignment
from autograder.course.location import suggestion
from autograder.errors import UserError
from autograder.runtime.answer_files import adopted
from autograder.runtime.checker import Checker, LocalAnswers
from autograder.runtime.codec import Code, load_inputs
from autograder.runtime.demands import possible_demands
from autograder.runtime.display import show_arguments
from autograder.runtime.kinds.base import Case, Function, Kind, Reference
from autograder.runtime.kinds.choice import Choice
from autograder.runtime.kinds.plot import Plot
from autograder.runtime.kinds.score import Score, target
from autograder.runtime.observe import Outcome, Request, observer, read_outcomes, respond
from autograder.runtime.predicting import with_predictions
from autograder.runtime.records import PUBLIC, Group, Record
from autograder.runtime.seeding import seed_everything
from autograder.runtime.traces import fitted, overwrote, unread
from autograder.runtime.trials import Trial, judge_trial

FALSE_FAILURE_CHANCE = 1e-6
"""The most that chance alone may fail a right answer to one question, over all its cases."""


class Recorder:
    def __init__(self, loaded: LoadedAssignment) -> None:
        self.loaded = loaded
        self.pool = draw_pool(loaded)
        self.models = {question.name: model_answer(loaded, question) for question in loaded.questions}
        self._variant = cache(lambda name, f: variant_answer(loaded, loaded.checks.questions[name], f))
        self.notebook = SolutionNotebook(
            loaded, self.models, self.pool.numbers[0] if self.pool.numbers else {}
        )

    def mistakes(self, question: CodedQuestion) -> list[Answer]:
        return [self._variant(question.name, function) for function in question.mistakes]

    def alternatives(self, question: CodedQuestion) -> list[Answer]:
        return [self._variant(question.name, function) for function in question.alternatives]

    def students(self, question: CodedQuestion) -> list[tuple[str, dict[str, Any] | None]]:
        """Return an id and its numbers for each version of a question that a student can get."""
        is_personal = self.loaded.is_personal(question)
        return list(zip(self.pool.ids, self.pool.numbers, strict=True)) if is_personal else [("", None)]

    def record(self, question: CodedQuestion) -> Record:
        record = self.record_cases(question)
        for mistake in self.mistakes(question):
            for group in record.hidden_groups if record.is_variable else record.groups:
                for case, outcome in zip(
                    group.cases, self.outcomes(question, record, group, mistake), strict=True
                ):
                    if outcome.state == "returned":
                        case.mistakes[mistake.name] = group.kind.fingerprint(outcome.value, case)
                    # A NameError is far more likely the author's own typing slip.
                    elif outcome.error and outcome.value != "NameError":
                        is_first = case is record.groups[0].cases[0]
                        if is_first or (outcome.state == "forbidden" and not group.hidden):
                            record.mistake_errors[mistake.name] = outcome.error
        hints = {f.__name__: " ".join((inspect.getdoc(f) or "").split()) for f in question.mistakes}
        if (record.parts or question.judged_by.gives_pieces) and not record.is_scored:
            hidden = [self._with_free_pieces(question, record, group) for group in record.hidden_groups]
            record = replace(record, groups=[record.groups[0], *hidden])
        record = replace(
            record,
            hints=hints,
            mistake_credit=question.mistake_credit,
            relation_credit=question.relation_credit,
        )
        if isinstance(question.judged_by, Choice):
            record = replace(record, prompt=self._prompt(question), why=question.why)
        elif not question.is_variable:
            public = self._models_trial(question, record, record.groups[0])
            case, outcome = public.results[0]
            record = replace(
                record,
                arguments_read=[
                    name
                    for name in case.inputs
                    if name not in record.supplied and unread(name) not in outcome.traces
                ],
                demands=self._demands(question, record, public),
                demand_cost=self.loaded.checks.demand_cost,
                spares={} if record.is_scored else self._spares(question, record),
            )
        # Through text, so that the audit sees exactly what a bundle holds.
        return Record.from_text(record.to_text())

    def _prompt(self, question: CodedQuestion) -> str:
        """Return the prose just above a stub, from its last heading on."""
        cells = self.loaded.handout.cells
        above = cells[: cells.index(self.loaded.handout.stubs[question.name].cell)]
        prose = next((cell.source for cell in reversed(above) if cell.role == "prose"), "")
        return re.split(r"(?m)^#{1,6} .*", prose)[-1].strip()

    def _models_trial(self, question: CodedQuestion, record: Record, group: Group) -> Trial:
        outcomes = self.outcomes(question, record, group, self.models[question.name])
        return judge_trial(record, group, list(zip(group.cases, outcomes, strict=True)), secret=False)

    def _demands(self, question: CodedQuestion, record: Record, models_trial: Trial) -> list[str]:
        possible = possible_demands(record, models_trial)
        public = {record.name: replace(record, groups=record.groups[:1], demands=possible)}
        broken = Checker(public, LocalAnswers(self.notebook.namespace)).broken_demands(record.name)
        waived = {*broken, *self._may_be_fitted(question, record)}
        return [demand for demand in possible if demand not in waived]

    def _may_be_fitted(self, question: CodedQuestion, record: Record) -> set[str]:
        """Fitting the caller's estimator is common practice, so an alternative that does it allows it."""
        group = record.groups[0]
        names = {name for case in group.cases for name, x in case.inputs.items() if isinstance(x, Code)}
        others = self.alternatives(question) if names else []
        traces = {
            t for each in others for o in self.outcomes(question, record, group, each) for t in o.traces
        }
        return {overwrote(name) for name in names if fitted(name) in traces}

    def _spares(self, question: CodedQuestion, record: Record) -> dict[str, list[Case]]:
        """Keep those that the model answer passes, so that feedback never calls a right result wrong."""
        spares: dict[str, list[Case]] = {}
        failure = FALSE_FAILURE_CHANCE / sum(len(group.cases) for group in record.groups)
        for name, drawn in draw_spares(self.loaded, question, record).items():
            spares[name] = []
            for number, inputs in enumerate(drawn):
                try:
                    spares[name].append(self._spare(question, record, inputs, failure, name, number))
                except UserError:
                    if name == PUBLIC:  # The author chose it, and can mend it.
                        raise
        return spares

    def _spare(
        self, question: CodedQuestion, record: Record, inputs: dict[str, Any], failure: float, *names: object
    ) -> Case:
        case = self._case(question, record, inputs, failure, "spare", *names)
        verdict = self._models_trial(question, record, replace(record.groups[-1], cases=[case])).verdict
        if not verdict.passed:
            raise question.location.error(f"the model answer fails a spare case:\n{verdict.message}")
        return case

    def _with_free_pieces(self, question: CodedQuestion, record: Record, group: Group) -> Group:
        parts = [group.kind.parts(case.expected) for case in group.cases]
        if record.parts and any(len(each) != len(record.parts) for each in parts):
            raise question.location.error(
                f"`parts` names {len(record.parts)} items, so every result must be a tuple of that many, "
                "judged by Values or an estimate."
            )
        free: set[str] = set()
        if record.is_variable:
            named = (pair for each in parts for pair in zip(record.parts, each, strict=True))
            free = {name for name, part in named if group.kind.is_guessable(part)}
        else:
            for constant in self.outcomes(question, record, group, self.models[question.name]):
                results = [(case, constant) for case in group.cases]
                free |= judge_trial(record, group, results, secret=True).pieces.keys()
        return replace(group, free_pieces=sorted(free))

    def record_cases(self, question: CodedQuestion) -> Record:
        """Return a record without the mistakes."""
        loaded, names = self.loaded, list(self.loaded.handout.stubs)
        built_on, above = values_built_on(loaded), loaded.questions[: names.index(question.name)]
        earlier = [q.name for q in above if not q.is_variable or q.name in built_on]
        called = questions_called(loaded, question)
        # A question that was dropped from the handout leaves its model answer behind, as a helper.
        named = {name for name in question.uses if name in names or name not in loaded.answers}
        for name in {*named, *(n for n in called if not loaded.checks.questions[n].is_variable)}:
            if name not in earlier:
                near = suggestion(name, earlier)
                raise question.location.error(
                    f"it uses `{name}`, which is not an earlier function in the handout.{near}"
                )
        if file := loaded.handout.stubs[question.name].cell.file:
            for name in sorted(called - loaded.handout.homes(called).keys()):
                raise self.models[question.name].location.error(
                    f"it uses the notebook's `{name}`, which {file} cannot see. Move that stub into the file."
                )
        uses = [name for name in earlier if name in called or name in question.uses]
        if question.judged_by.needs_reference and (question.is_variable or question.reference is None):
            kind = type(question.judged_by).__name__
            raise question.location.error(f"{kind} needs a function question with a `reference`.")
        self._refuse_idle_settings(question)
        record = Record(
            question.name,
            [],
            is_variable=question.is_variable,
            uses=uses,
            earlier=earlier,
            parts=question.parts,
            predicts=predicting_entry(loaded, question),
            homes=loaded.handout.homes([*earlier, question.name]),
        )
        if question.name in built_on:
            record = replace(record, answer=loaded.sources.lifted(loaded.model(question.name), question.name))
        if question.is_variable:
            salt = self.pool.salt if loaded.is_personal(question) else ""
            given = [ast.unparse(step.node) for step in self.notebook.finishing.get(question.name, [])]
            record = replace(record, personal=salt, finished_by=given)
            return _with_groups(record, self._variable_groups(question, record))
        record = replace(
            record,
            supplied=supplied_arguments(loaded, question),
            probe=question.probe_function and loaded.sources.code(question.probe_function, question.location),
            stub=loaded.handout.stubs[question.name].statement.text,
            rules=rules_of(loaded, question),
            answer=loaded.sources.lifted(loaded.model(question.name), question.name),
        )
        return _with_groups(record, self._function_groups(question, record))

    def _refuse_idle_settings(self, question: CodedQuestion) -> None:
        seconds = question.cpu_seconds
        if seconds is not None and not (isinstance(seconds, int | float) and 0 <= seconds < math.inf):
            raise question.location.error(f"cpu_seconds must be a number of seconds, not {seconds!r}.")
        if (
            isinstance(kind := question.judged_by, Score)
            and question.parts
            and {*question.parts} != {*kind.names}
        ):
            raise question.location.error(
                f"with Score, `parts` weighs the metric's figures. Name these: {', '.join(kind.names)}."
            )
        if isinstance(plot := question.judged_by, Plot):
            supplied = [] if question.is_variable else supplied_arguments(self.loaded, question)
            check_plot_settings(question, plot, supplied)

    def _stored(self, question: CodedQuestion, kind: Kind, *, hidden: bool) -> Kind:
        """Return the kind as a record holds it, with its functions as source."""
        kind, code = kind.stored(hidden=hidden), self.loaded.sources.code
        kind = with_row_order(kind, self.models[question.name])
        settings = {field.name: getattr(kind, field.name) for field in fields(kind)}
        functions = {name: value for name, value in settings.items() if callable(value)}
        return replace(
            kind, **{name: code(f, question.location, secret=hidden) for name, f in functions.items()}
        )

    def _variable_groups(self, question: CodedQuestion, record: Record) -> list[Group]:
        public, hidden = draw_models_inputs(self.loaded, question)
        public_labels, labels = public.pop(LABELS, None), hidden.pop(LABELS, None)

        def seen(value: Any, inputs: dict[str, Any]) -> Any:
            with question.location.running("asking the model for its predictions"):
                data = load_inputs(inputs).get(record.predicts)
                return with_predictions(value, record.predicts, data) if record.predicts else value

        cases, shown = [], None
        for student in self.students(question):
            my = [] if student[1] is None else [SimpleNamespace(**student[1])]
            with self.notebook.answering(self.models[question.name], *student):
                model = self.notebook.namespace[question.name]
            with question.location.running("the reference"):
                expected = seen(question.reference(*my) if question.reference else model, hidden)
            if isinstance(question.judged_by, Score):
                expected = target(expected if labels is None else labels, seen(model, hidden))
                # Without labels of its own, the public check looks only at the form.
                shown = target(public_labels, seen(model, public)) if public else expected | {"labels": None}
            plain = as_plain_data(expected, "the answer", question.location)
            cases.append(Case((student[1] or {}) | hidden, 0, plain))
        form = self._stored(question, question.judged_by.form(cases[0].expected), hidden=False)
        form = with_headings(form, cases[0].expected, self.models[question.name], self._prompt(question))
        return [
            Group(PUBLIC, "Form of the answer", form, [Case(public, 0, shown)]),
            Group("answer", "The answer", self._stored(question, question.judged_by, hidden=True), cases),
        ]

    def _function_groups(self, question: CodedQuestion, record: Record) -> list[Group]:
        drawn = draw_inputs(self.loaded, question)
        failure = FALSE_FAILURE_CHANCE / sum(len(group.inputs) for group in drawn)
        groups = []
        for group in drawn:
            kind = self._stored(question, question.judged_by, hidden=group.name != PUBLIC)
            cases = [
                self._case(question, record, inputs, failure, group.name, number)
                for number, inputs in enumerate(group.inputs)
            ]
            groups.append(
                Group(group.name, group.title, kind, cases, group.weight, max_slowdown=group.max_slowdown)
            )
        return groups

    def _case(
        self, question: CodedQuestion, record: Record, inputs: dict[str, Any], failure: float, *names: object
    ) -> Case:
        seed = derive_seed(self.loaded, question.name, *names) % 2**31
        if LABELS in inputs and LABELS not in signature(self.loaded, question).parameters:
            labels, inputs = inputs[LABELS], {name: x for name, x in inputs.items() if name != LABELS}
            question = replace(question, reference=lambda **_: labels)
        source = "the reference" if question.reference else "the model answer"
        with question.location.running(f"on ({show_arguments(inputs, record.supplied)}), {source}"):
            expected = self._expected(question, record, inputs, seed, failure)
        return Case(inputs, seed, as_plain_data(expected, f"the result of {source}", question.location))

    def _expected(
        self, question: CodedQuestion, record: Record, inputs: dict[str, Any], seed: int, failure: float
    ) -> Any:
        def observe(function: Function, unseen: bool = False) -> Any:
            call = observer(
                function, question.judged_by, record.probe, record.supplied, predicts=record.predicts
            )
            observed = call(copy.deepcopy(inputs), seed + 2**31 * unseen)
            if ("ax" in record.supplied or isinstance(question.judged_by, Plot)) and isinstance(
                observed, dict
            ):
                refuse_unjudged(question, self.models[question.name].location, observed)
            return observed

        given = {name: value for name, value in inputs.items() if name not in record.supplied}
        model, arguments = self.loaded.answers[question.name], load_inputs(copy.deepcopy(given))
        seed_everything(seed + 2**31)
        with adopted(self.loaded.answers, record.homes):
            return question.judged_by.expect(
                Reference(question.reference, model, arguments, failure, observe)
            )

    def outcomes(
        self, question: CodedQuestion, record: Record, group: Group, answer: Answer
    ) -> list[Outcome]:
        request = Request(record.name, record.calls_of(group), group.hidden, may_stop=True)
        outcomes = []
        for student in self.students(question):
            with self.notebook.answering(answer, *student):
                reply = respond(self.notebook.namespace, request)
            outcomes += (
                read_outcomes(reply, 2)[:1] if record.is_variable else read_outcomes(reply, len(group.cases))
            )
        return outcomes


def _with_groups(record: Record, groups: list[Group]) -> Record:
    labelled = any(group.kind.needs_labels(case) for group in groups for case in group.cases)
    return replace(record, groups=groups, labelled=labelled)


def public_part(record: Record) -> Record:
    """Return what a kit may hold, field by field, so that a new field is secret until it is listed here."""
    group = record.groups[0]
    hints = {name: hint for name, hint in record.hints.items() if not record.is_variable}
    return Record(
        record.name,
        [group],
        hints=hints,
        mistake_errors=record.mistake_errors,
        arguments_read=record.arguments_read,
        is_variable=record.is_variable,
        personal=record.personal,
        supplied=record.supplied,
        probe=record.probe,
        earlier=record.earlier,
        stub=record.stub,
        labelled=record.labelled,
        rules=record.rules,
        predicts=record.predicts,
        homes=record.homes,
        demands=record.demands,
        demand_cost=record.demand_cost,
        parts={} if record.is_variable else record.parts,
    )
