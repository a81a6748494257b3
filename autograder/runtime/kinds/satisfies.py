"""Any result that the author's verifier accepts: a minimiser, a witness, a counterexample."""

import ast
import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..codec import Code, found_in, load_inputs
from ..display import show
from ..tables import PlainTable, with_pandas
from .base import ATOMS, Case, Fault, Function, Kind, Output, Reference, wrong_type
from .values import Values


@dataclass(frozen=True)
class Satisfies(Kind):
    """`verify(result, expected, **inputs)` rejects with a failed `assert`.

    `public` is the verifier for public cases. Students can read it, so it must give no answer away.
    """

    verify: Function | Code | None
    public: Function | None
    partial: bool = False
    """Whether `assert condition, ("why", share)` leaves the result that share."""

    @property
    def gives_pieces(self) -> bool:
        return self.partial

    def expect(self, reference: Reference) -> Any:
        return reference.result() if reference.function else reference.observe(reference.model)

    def needs_labels(self, case: Case) -> bool:
        return any(found_in([case.expected, case.inputs], PlainTable))

    def stored(self, *, hidden: bool) -> Kind:
        return Satisfies(self.verify if hidden else self.public, None, self.partial)

    def form(self, expected: Any) -> Kind:
        return self

    @cached_property
    def _verify(self) -> Any:
        return self.verify.load() if isinstance(self.verify, Code) else self.verify

    def judge(self, got: Any, case: Case) -> Fault | None:
        if got is None and case.expected is not None:
            return wrong_type(got, "a result")
        try:
            with np.errstate(all="ignore"):
                self._verify(_own(got), _own(case.expected), **load_inputs(_own(case.inputs)))
        except AssertionError as error:
            match error.args:
                case [(str(why), int(share) | float(share))] if 0 <= share < 1:
                    earned = {"claim": share} if self.partial and share else {}
                    return Fault("claim", why[:1000], show(got), earned=earned)
            return Fault("claim", str(error)[:1000], show(got))
        except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError):
            return Fault("type", "The result does not have the form that the question asks for.", show(got))
        return None

    def explain(self, outputs: list[Output], first: list[Output]) -> str:
        """Pass on the verifier's complaint, if it is fixed text and so holds nothing of a case."""
        if len(outputs) < 2:  # For a value, even fixed text may give the answer away.
            return ""
        reasons = {fault.reason for case, got in outputs if (fault := self.judge(got, case))}
        nodes = ast.walk(ast.parse(self.verify.source)) if isinstance(self.verify, Code) else ()
        fixed = {node.value for node in nodes if isinstance(node, ast.Constant)}
        return " ".join(sorted(reasons)) if reasons <= fixed else ""

    def resembles(self, got: Any, fingerprint: Any, case: Case) -> bool:
        return Values().resembles(got, fingerprint, case)


def _own(value: Any) -> Any:
    """Return a copy that a verifier may change, with pandas for tables. `deepcopy` is slow on small data."""
    if (sort := type(value)) in ATOMS or sort is Code:
        return value
    if sort is dict:
        return {key: _own(item) for key, item in value.items()}
    if sort in (list, tuple):
        return sort(value if ATOMS.issuperset(map(type, value)) else map(_own, value))
    return value.copy("K") if sort is np.ndarray else with_pandas(copy.deepcopy(value))
