from fractions import Fraction

import numpy as np
import pytest

from autograder.runtime.codec import decode, encode
from autograder.runtime.kinds.any_order import AnyOrder
from autograder.runtime.kinds.base import Case
from autograder.runtime.kinds.choice import Choice
from autograder.runtime.kinds.satisfies import Satisfies
from autograder.runtime.kinds.values import Values


def fault(judge, got, expected):
    return judge.judge(decode(encode(got)), Case({}, 0, decode(encode(expected))))


class EqualToAll:
    def __eq__(self, other):
        return True


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        (12.0, 12),
        (119.99999999999999, 120),
        (2.0**200, 2**200),
        (np.float32(0.1), 0.1),
        (np.array([0.1]), 0.1),
        (Fraction(1, 3), 1 / 3),
        (1e-17, 0.0),
        (np.True_, True),
        (float("inf"), float("inf")),
        (float("nan"), float("nan")),
        ([[1, 2], [3, 4]], np.array([[1.0, 2], [3, 4]])),
        (np.array([1.0, 2.0]), (1, 2)),
        (([1, 2], 3), (np.array([1, 2]), 3.0)),
        ([], np.empty((0, 3))),
        ([(2, 1), [1, 2]], {(1, 2), (2, 1)}),
        ({"a": 1.0}, {"a": 1}),
    ],
)
def test_right_values_pass_whatever_their_type(got, expected):
    assert fault(Values(), got, expected) is None


@pytest.mark.parametrize(
    ("got", "expected", "stage", "words"),
    [
        (None, 1.0, "type", "Is a `return` missing?"),
        ("0.5", 0.5, "type", "Expected a number, but got text."),
        (EqualToAll(), 0.5, "type", "an object of type EqualToAll"),
        (3.0, [1, 2], "type", "Expected a list, tuple or array"),
        (np.ones((3, 1)), np.ones(3), "shape", "Expected shape (3,), but got (3, 1)."),
        ([1], (1, 2), "shape", "Expected 2 items, but got 1."),
        ([1, 5], np.array([1.0, 2]), "value", "Item [1] is 5, not 2.0."),
        ([1.0], np.array([np.inf]), "value", "not inf"),
        (10**9 + 1, 10**9, "value", ""),
        (2**200 + 1, 2**200, "value", ""),
        (float(2**200 - 1), 2**200 - 1, "value", ""),
        (np.array([2**60 + 1]), np.array([2**60]), "value", ""),
        (float("nan"), 1.0, "value", ""),
        (10**400, 1.0, "value", ""),
        ([0, 1], np.array([-1, 1]), "value", "Item [0]"),
    ],
)
def test_wrong_values_fail_at_the_first_stage_that_applies(got, expected, stage, words):
    found = fault(Values(), got, expected)
    assert found.stage == stage
    assert words in found.reason


def test_a_collection_may_come_in_any_order_but_without_repeats():
    labellings = np.array([[1, 1], [1, -1], [-1, -1]])
    assert fault(AnyOrder(), {(-1, -1), (1.0, 1.0), (1, -1)}, labellings) is None
    assert fault(AnyOrder(), [0.3, 0.1 + 0.1], [0.2, 0.1 + 0.2]) is None
    assert "more than once" in fault(AnyOrder(), [*labellings, labellings[0]], labellings).reason
    assert "is missing" in fault(AnyOrder(), [[1, 1], [-1, 1], [-1, -1]], labellings).reason


@pytest.mark.parametrize("typed", [["b", "d"], ("D", "B"), {"b", "d"}, "bd", "b, d", "(b) and (d)", "b. d."])
def test_choices_are_read_as_people_type_them(typed):
    judge = Choice("abcd", several=True)
    assert fault(judge, typed, ["b", "d"]) is None
    assert fault(judge, typed, ["b"]).stage == "value"
    assert fault(Choice("abcd", several=False), typed, "b").stage == "type"


@pytest.mark.parametrize(
    ("kind", "got", "expected", "passes"),
    [
        (Values(abs=0.01), 1.005, 1, True),
        (Values(abs=0.01), 1.02, 1, False),
        (Values(abs=0.01), 10**9 + 1, 10**9, False),
        (Values(rel=0.01), [199, 0.5], (200, 0.5), True),
        (Values(rel=0.01), np.array([1.005, 2]), np.array([1, 2]), True),
        (Values(rel=0.01), 10**400 + 10**397, 10**400, True),
        (AnyOrder(abs=0.01), [2.005, 1], [1, 2], True),
        (Values(abs=0), 1.0000001, 1, False),
    ],
)
def test_an_authors_tolerance_holds_where_the_reference_gives_an_integer(kind, got, expected, passes):
    assert (fault(kind, got, expected) is None) == passes


def test_a_verifier_may_change_all_that_it_is_given():
    def verify(result, expected, points, names):
        result[0].clear()
        expected["sizes"].append(3)
        points[:] = 0
        names[1].pop()

    got, case = [[1, 2]], Case({"points": np.ones(2), "names": ("a", ["b"])}, 0, {"sizes": [2]})
    before = encode([got, case.inputs, case.expected])
    assert Satisfies(verify, None).judge(got, case) is None
    assert encode([got, case.inputs, case.expected]) == before
