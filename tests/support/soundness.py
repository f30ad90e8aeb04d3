"""The properties that the checker must have, with CPython as the oracle. Each raises `AssertionError`."""

import ast
import copy
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from benchmarks.generated import HOSTS, errors_in, execute
from contractcheck import Checker, fix, load_registry
from contractcheck.hosts.host import Host
from contractcheck.testing.synthetic.tools import synthetic_tools
from contractcheck.testing.writing.plan import Plan
from contractcheck.testing.writing.programs import FaultyProgram, faulty_program
from tests.support import rewrites

RUNS = 6
# A mistake that raises nothing is reproduced by doing something else than the sound program does.
SILENT_RULES = {
    *("undeclared-output-field", "constant-condition", "envelope-as-rows", "unparsed-json", "list-as-record"),
    *("missing-await", "wrong-unpacking", "unserialisable-answer"),
}

# The idioms that are woven in take no heed of what a sandbox lacks.
ANY_PYTHON = ["unsupported-python"]


@dataclass
class Case:
    tools: list
    host: Host
    program: FaultyProgram

    @classmethod
    def drawn(cls, choices):
        tools, host = synthetic_tools(choices), choices.pick(HOSTS)
        return cls(tools, host, faulty_program(Plan(load_registry(tools), host), choices))

    @cached_property
    def checker(self):
        return Checker(load_registry(self.tools), host=self.host, ignore=ANY_PYTHON)

    def errors(self, code, checker=None):
        return errors_in((checker or self.checker).check(code, self.program.task).findings)

    def run(self, code, number, **names):
        return execute(code, self.checker.registry, self.host, number, **names)

    def runs(self, code):
        return [self.run(code, number) for number in range(RUNS)]

    def runs_that_reach(self, code, finding, most):
        """The number and the outcome of each run that evaluates the code that the finding points at."""
        tree, reached = _probed(code, finding), []
        for number in range(most if tree else 0):
            reached.clear()
            run = self.run(tree, number, _probe=lambda value: (reached.append(True), value)[1])
            if reached:
                yield number, run


def _probed(code, finding):
    tree, start = (
        ast.parse(code),
        (finding.line, len(code.split("\n")[finding.line - 1][: finding.column - 1].encode())),
    )
    around = [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.Name | ast.Constant | ast.Subscript | ast.Call | ast.Attribute | ast.BinOp)
        and not isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
        and (node.lineno, node.col_offset) <= start < (node.end_lineno, node.end_col_offset)
    ]
    if not around or any(
        around[-1] in ast.walk(node) for node in ast.walk(tree) if isinstance(node, ast.JoinedStr | ast.pattern)
    ):
        return None
    rewrites._replace(tree, around[-1], ast.Call(ast.Name("_probe", ast.Load()), [copy.copy(around[-1])], []))
    return ast.fix_missing_locations(tree)


def _shown(code, findings):
    return "\n".join([code, *(f"line {each.line}: {each.rule}: {each.message}" for each in findings)])


def working_programs_have_no_error(case, choices):
    sound = case.program.sound_code
    assert not any(run.error for run in case.runs(sound)), sound
    assert not (errors := case.errors(sound)), _shown(sound, errors)
    code = rewrites.with_detours(sound, choices)
    if errors := [each for each in case.errors(code) if each.rule != "forbidden-import"]:
        # Not every detour suits every value.
        is_same = all(_effects(case.run(code, number)) == _effects(case.run(sound, number)) for number in range(200))
        assert not (is_same and any(case.runs_that_reach(code, errors[0], 200))), _shown(code, errors)


def _effects(run):
    return run.calls, run.said[-1:], run.error


def errors_in_planted_faults_are_reproduced(case, _):
    code, sound = case.program.code, case.program.sound_code
    for finding in (each for each in case.errors(code) if each.category in ("call", "shape")):
        for unaffected, (number, run) in enumerate(case.runs_that_reach(code, finding, 200)):
            if run.error or (finding.rule in SILENT_RULES and run != case.run(sound, number)):
                break
            assert finding.rule in SILENT_RULES and unaffected < 100, _shown(code, [finding])


def errors_in_mutants_raise_when_reached(case, choices):
    code = rewrites.mutated(case.program.sound_code, choices)
    for finding in case.errors(code):
        is_subscript = code.split("\n")[finding.line - 1][: finding.column - 1].endswith("[")
        is_silent = finding.rule in SILENT_RULES and not (finding.rule == "undeclared-output-field" and is_subscript)
        if finding.category in ("call", "shape") and not is_silent and "except Key" not in code:
            runs = [run for _, run in case.runs_that_reach(code, finding, 2 * RUNS)]
            # The result may be empty, and then the mistake has nothing to act on.
            assert len(runs) < RUNS or any(run.error for run in runs), _shown(code, [finding])


def erasing_a_schema_adds_no_error(case, choices):
    tools = copy.deepcopy(case.tools)
    used = [tool for tool in tools if tool["name"] in case.program.code and "outputSchema" in tool]
    for tool in choices.some(used, 1, 2):
        place = choices.pick(list(_schemas_in(tool["outputSchema"])))
        keywords = [key for key in place if key not in ("$defs", "properties")]
        for key in [choices.pick(keywords)] if keywords and choices.one_in(3) else [*keywords, "properties"]:
            place.pop(key, None)
        if not tool["outputSchema"]:
            del tool["outputSchema"]
    vaguer = Checker(load_registry(tools), host=case.host, ignore=ANY_PYTHON)
    for code in (case.program.sound_code, case.program.code):
        before, after = case.errors(code), case.errors(code, vaguer)
        # An error hides those that follow from it, so what is left of it may show elsewhere.
        assert len(after) <= len(before), f"{_shown(code, after)}\n{[tool.get('outputSchema') for tool in used]}"


def _schemas_in(schema):
    yield schema
    inner = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
    inner += [part for key in ("anyOf", "oneOf", "prefixItems") for part in schema.get(key, ())]
    for part in [*inner, *map(schema.get, ("items", "additionalProperties", "contentSchema"))]:
        if isinstance(part, dict):
            yield from _schemas_in(part)


def rewriting_keeps_the_errors(case, choices):
    code = choices.pick([case.program.code, case.program.code, case.program.sound_code])
    rewritten = choices.pick(rewrites.SAME_MEANING)(code, case.checker.registry)
    before, after = case.errors(code), case.errors(rewritten)
    assert Counter(each.rule for each in before) == Counter(each.rule for each in after), (
        f"{_shown(code, before)}\n\n{_shown(rewritten, after)}"
    )


def safe_fixes_keep_behaviour_and_settle(case, choices):
    sound, faulty, task = case.program.sound_code, case.program.code, case.program.task
    code = choices.pick([faulty, faulty, rewrites.mutated(sound, choices), rewrites.with_detours(sound, choices)])
    fixed = fix(case.checker, code, task).code
    if fixed == code:
        return
    assert fix(case.checker, fixed, task).code == fixed, f"{code}\n\n{fixed}"
    if code == faulty:
        assert case.runs(fixed) == case.runs(sound), f"{code}\n\n{fixed}"
    elif (before := case.runs(code)) == case.runs(sound):
        assert case.runs(fixed) == before, f"{code}\n\n{fixed}"


def fixes_leave_what_ran_right_as_it_was(case, choices):
    """The mistake stands in a helper that other values need as it is, and the run never makes it."""
    code = rewrites.with_shared_helper(case.program.sound_code, choices)
    before = case.runs(code)
    if any(run.error for run in before):
        return
    for unsafe in (False, True):
        fixed = fix(case.checker, code, case.program.task, unsafe=unsafe).code
        assert case.runs(fixed) == before, f"{code}\n\n{fixed}"


def fixes_bring_no_error(case, choices):
    code = choices.pick([case.program.code, rewrites.mutated(case.program.sound_code, choices)])
    fixed = fix(case.checker, code, case.program.task).code
    assert len(case.errors(fixed)) < len(case.errors(code)) or fixed == code, f"{code}\n\n{fixed}"


PROPERTIES = [
    working_programs_have_no_error,
    errors_in_planted_faults_are_reproduced,
    errors_in_mutants_raise_when_reached,
    erasing_a_schema_adds_no_error,
    rewriting_keeps_the_errors,
    safe_fixes_keep_behaviour_and_settle,
    fixes_leave_what_ran_right_as_it_was,
    fixes_bring_no_error,
]
