"""Parse a bundle's test files with otter's classes."""

import ast
import copy
import doctest
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from autograder.errors import UserError
from autograder.otter_format import classes
from autograder.otter_format.pruning import FUNCTIONS, bound_names, imports_otter, prune

TEST_PATH = re.compile(r"tests/(?!__init__\.py|\.)([^/]+)\.py")
SETTINGS = {"OK_FORMAT", "test", "name", "points", "all_or_nothing"}


@dataclass(frozen=True)
class Case:
    hidden: bool
    points: float
    text: str
    success_message: str
    failure_message: str
    examples: tuple[doctest.Example, ...] = ()
    function: str = ""
    """In the exception format, the name under which the file holds it."""


@dataclass(frozen=True)
class OtterTest:
    """One question's file."""

    stem: str
    """What `grader.check` calls it."""
    cases: tuple[Case, ...]
    parsed: Any
    """Otter's `TestFile`."""
    source: str = ""
    """For the exception format, whose cases cannot run without their file."""

    @property
    def name(self) -> str:
        return str(self.parsed.name)

    def score(self, passed: list[bool]) -> float:
        scored = copy.copy(self.parsed)
        results = zip(scored.test_cases, passed, strict=True)
        scored.test_case_results = [classes.TestCaseResult(case, None, result) for case, result in results]
        return float(scored.score)

    @cached_property
    def public_source(self) -> str:
        """The file with its public cases and only what those need."""
        statements = ast.parse(self.source).body
        hidden = {case.function for case in self.cases if case.hidden}
        public = {case.function for case in self.cases} - hidden
        statements = [s for s in statements if not bound_names(s) & hidden]
        roots = [s for s in statements if bound_names(s) & public]
        return _unparse(prune(statements, roots, for_calling=True))


def read_tests(files: dict[str, bytes]) -> list[OtterTest]:
    """In the order in which otter runs those that a notebook leaves unchecked."""
    tests: dict[str, OtterTest] = {}
    for path in sorted(files):
        if match := TEST_PATH.fullmatch(path):
            try:
                test = _read_test(match[1], files[path].decode("utf-8-sig"))
            except Exception as error:
                cause = f"{type(error).__name__}: {error}".rstrip(": .")
                raise UserError(f"The bundle's {path} is not a test that otter can run ({cause}).") from error
            if (first := tests.setdefault(test.name, test)) is not test:
                raise UserError(f"The bundle's tests/{first.stem}.py and {path} are both named {test.name}.")
    return list(tests.values())


def _read_test(stem: str, source: str) -> OtterTest:
    statements = ast.parse(source).body
    declarations = _declarations(statements)
    namespace: dict[str, Any] = {}
    exec(declarations, namespace)
    if "OK_FORMAT" not in namespace:
        raise ValueError("it does not define OK_FORMAT")
    if namespace["OK_FORMAT"]:
        parsed = classes.OKTestFile.from_spec(namespace["test"])
        examples = doctest.DocTestParser().get_examples
        cases = [_case(case, case.body, examples=tuple(examples(case.body))) for case in parsed.test_cases]
        return OtterTest(stem, tuple(cases), parsed)
    parsed = classes.ExceptionTestFile.from_string(declarations)
    functions = [name for name, value in namespace.items() if isinstance(value, classes.test_case)]
    lines = source.split("\n")
    texts = {
        s.name: "\n".join(lines[s.lineno - 1 : s.end_lineno]) for s in statements if isinstance(s, FUNCTIONS)
    }
    named = zip(parsed.test_cases, functions, strict=True)
    return OtterTest(stem, tuple(_case(c, texts.get(f, ""), function=f) for c, f in named), parsed, source)


def _case(case: Any, text: str, examples: tuple[doctest.Example, ...] = (), function: str = "") -> Case:
    messages = str(case.success_message or ""), str(case.failure_message or "")
    return Case(bool(case.hidden), case.points, text.strip(), *messages, examples, function)


def _declarations(statements: list[ast.stmt]) -> str:
    """The part of a file that names its cases and their points.

    The rest may import support files or a student's module, which exist only in the sandbox.
    """
    statements = copy.deepcopy(statements)
    decorators = {"test_case"}.union(*(bound_names(s) for s in statements if imports_otter(s)))
    roots = [
        statement
        for statement in statements
        if bound_names(statement) & SETTINGS
        or any(isinstance(node, ast.Name) and node.id in decorators for node in ast.walk(statement))
    ]
    kept = prune(statements, roots, for_calling=False)
    for statement in filter(imports_otter, kept):
        if isinstance(statement, ast.ImportFrom):
            statement.module = (statement.module or "").replace("otter", classes.PACKAGE, 1)
        elif isinstance(statement, ast.Import):
            alias = statement.names[0]
            module = alias.name.replace("otter", classes.PACKAGE, 1) if alias.asname else classes.PACKAGE
            statement.names = [ast.alias(module, alias.asname or "otter")]
    return _unparse(kept)


def _unparse(statements: list[ast.stmt]) -> str:
    return ast.unparse(ast.Module(statements, []))
