"""Credit that slides with a metric, such as accuracy on held-out data."""

import ast
import copy
import math
import statistics
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from ..codec import Code, Opaque, decode, encode, load_inputs
from ..display import kind_of, show
from ..follow_through import parameter_names
from ..tables import PlainTable, with_pandas
from ..verdict import Figure
from .base import Case, Fault, Function, Kind, Reference, wrong_type
from .values import SEQUENCE

Measures = dict[str, tuple[float | None, str]]
"""Each figure of one case, with advice on it, or else None and why it has none."""
_A_NUMBER = "a number"


@dataclass(frozen=True)
class Score(Kind):
    """`metric(result, expected, **inputs)` earns nothing at `zero`, everything at `full`, and slides between.

    For several figures, all three give dicts. The metric denies a figure by giving a sentence in its place.
    A pair, `(figure, sentence)`, adds advice for a result that falls short of `full`.
    """

    metric: Function | Code | None
    zero: float | dict[str, float]
    full: float | dict[str, float]

    def __post_init__(self) -> None:
        if not (self.metric is None or callable(self.metric) or isinstance(self.metric, Code)):
            raise ValueError(
                "Score takes the metric itself first, as in Score(accuracy, zero=0.5, full=0.9)."
            )
        zeros, fulls = self._named(self.zero), self._named(self.full)
        if not zeros or zeros.keys() != fulls.keys() or {*map(type, zeros)} != {str}:
            raise ValueError("zero and full are two numbers, or two dicts with the same names.")
        for name, zero in zeros.items():
            if not (_is_finite(zero) and _is_finite(fulls[name])) or zero == fulls[name]:
                raise ValueError(
                    f"zero and full are two different numbers, not {zero!r} and {fulls[name]!r}."
                )

    def _named(self, figures: Any) -> dict[str, Any]:
        if isinstance(figures, Mapping):
            return dict(figures)
        name = (
            self.metric.name if isinstance(self.metric, Code) else getattr(self.metric, "__name__", "score")
        )
        return {name: figures}

    @property
    def names(self) -> list[str]:
        return list(self._named(self.zero))

    @property
    def gives_pieces(self) -> bool:
        return True

    def expect(self, reference: Reference) -> Any:
        result = reference.observe(reference.model)
        return target(reference.result() if reference.function else result, result)

    def form(self, expected: Any) -> Kind:
        return self

    @cached_property
    def _metric(self) -> Any:
        return self.metric.load() if isinstance(self.metric, Code) else self.metric

    @cached_property
    def _own_sentences(self) -> set[object]:
        nodes = ast.walk(ast.parse(self.metric.source)) if isinstance(self.metric, Code) else ()
        return {node.value for node in nodes if isinstance(node, ast.Constant)}

    def measure(self, got: Any, case: Case) -> Measures | Fault:
        """With no labels, as in the public check of a list of predictions, only the form is looked at."""
        result = _in_form(copy.deepcopy(got), case.expected["form"])
        if isinstance(result, Fault) or case.expected["labels"] is None:
            return result if isinstance(result, Fault) else {}
        named = parameter_names(self._metric) or case.inputs  # Without `**inputs`, it gets those it names.
        inputs = {name: value for name, value in case.inputs.items() if name in named}
        labels, inputs = copy.deepcopy((case.expected["labels"], inputs))
        labels = np.array(labels) if _is_flat_list(labels) else with_pandas(labels)
        try:
            with np.errstate(all="ignore"):
                given = self._metric(result, labels, **load_inputs(inputs))
                if isinstance(given, Mapping) != isinstance(self.zero, Mapping):
                    raise TypeError("the metric gives a dict if, and only if, zero and full are dicts")
                figures = {name: self._named(given)[name] for name in self.names}
                measures = {name: _measure(figure) for name, figure in figures.items()}
        except AssertionError as error:
            return dict.fromkeys(self.names, (None, str(error)))
        except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError) as error:
            cause = " ".join(f"{type(error).__name__}: {error}".split())[:300]
            return Fault("type", f"The result could not be scored ({cause}).", show(got))
        return measures

    def figures(self, cases: list[Measures], weights: dict[str, float], *, secret: bool) -> list[Figure]:
        """Each is its mean over a group's cases. A case that is denied it takes its share of the credit."""
        zeros, fulls = self._named(self.zero), self._named(self.full)
        figures: list[Figure] = []
        for name in cases[0]:
            found = [measures[name] for measures in cases]
            numbers = [number for number, _ in found if number is not None]
            # Why a case was denied its figure matters more than any advice.
            sentences = [said for number, said in found if number is None] or [said for _, said in found]
            why = statistics.mode(filter(None, sentences)) if any(sentences) else ""
            figure = Figure(
                name,
                statistics.mean(numbers) if numbers else None,
                zeros[name],
                fulls[name],
                weights.get(name, 1 / len(zeros)),
                # Any other text may hold a label, or what the student's code chose to say of a hidden case.
                note=why[:300] if why in self._own_sentences or not secret else "",
            )
            earned = min(max(round(figure.progress, 9), 0), 1) * len(numbers) / len(cases)
            is_repeated = bool(numbers) and any(each.note == figure.note for each in figures)
            figures.append(
                replace(figure, earned=earned, note=figure.note * (earned < 1 and not is_repeated))
            )
        return figures

    def judge(self, got: Any, case: Case) -> Fault | None:
        if isinstance(measures := self.measure(got, case), Fault):
            return measures
        short = [each.sentence for each in self.figures([measures], {}, secret=False) if each.earned < 1]
        return Fault("value", " ".join(short)) if short else None


def _measure(given: Any) -> tuple[float | None, str]:
    if isinstance(given, str):
        return None, given
    is_advised = isinstance(given, tuple) and len(given) == 2 and isinstance(given[1], str)
    number, advice = given if is_advised else (given, "")
    return (float(number), advice) if math.isfinite(float(number)) else (None, "")


def target(labels: Any, result: Any) -> dict[str, Any]:
    """Return what a case expects, given the model answer's result, whose form every other must have."""
    labels = decode(encode(labels, lossless=True))
    count = (
        labels.rows if isinstance(labels, PlainTable) else len(labels) if isinstance(labels, SEQUENCE) else 0
    )
    return {"labels": labels, "form": _form_of(decode(encode(result)), count)}


def _form_of(result: Any, count: int) -> Any:
    """A list is the shape of an array with a row for each label. None leaves the form open."""
    if isinstance(result, tuple):
        return tuple(_form_of(item, count) for item in result)
    if isinstance(result, Opaque):
        return result  # Which stops the build.
    if isinstance(result, PlainTable) and not result.is_series:
        return None
    if (array := _array(result)) is not None and len(array) == count:
        return list(array.shape)
    return _A_NUMBER if kind_of(result) == _A_NUMBER else None


def _array(value: Any) -> np.ndarray | None:
    value = value.unlabelled() if isinstance(value, PlainTable) else value
    try:
        array = np.array(value) if isinstance(value, SEQUENCE) else None
    except (ValueError, OverflowError):
        return None
    return array if array is not None and array.ndim and array.dtype != object else None


def _in_form(got: Any, form: Any) -> Any:
    """Return what the metric gets, or a fault. A column of predictions would broadcast to nonsense."""
    if isinstance(form, tuple):
        if not isinstance(got, list | tuple) or len(got) != len(form):
            return wrong_type(got, f"a tuple of {len(form)} items")
        items = tuple(map(_in_form, got, form))
        return next((item for item in items if isinstance(item, Fault)), items)
    if isinstance(form, list):
        if (array := _array(got)) is None:
            return wrong_type(got, "predictions")
        if [size for size in array.shape if size != 1] != [size for size in form if size != 1]:
            return Fault("shape", f"Expected predictions of shape {tuple(form)}, but got {array.shape}.")
        return array.reshape(form)
    if form == _A_NUMBER:
        got = got.item() if isinstance(got, np.ndarray) and got.size == 1 else got
        return got if kind_of(got) == _A_NUMBER else wrong_type(got, _A_NUMBER)
    if got is None:
        return wrong_type(got, "a result")
    try:
        return with_pandas(got)
    except (TypeError, ValueError, LookupError, ArithmeticError):
        return wrong_type(got, "a table that pandas can read")


def _is_flat_list(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, int | float | str) for item in value)


def _is_finite(value: Any) -> bool:
    return isinstance(value, Real) and math.isfinite(value)
