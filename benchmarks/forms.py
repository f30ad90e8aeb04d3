"""Whether a verdict depends on how tools are reached: each program is rewritten into each form, and checked again.

    python benchmarks/forms.py [--show] SUITE...

With the form's host declared, it counts the programs that keep their verdict. With no host, it counts how many of those
that were blocked are still flagged, and how many correct ones are blocked. Whatever is called and defined nowhere is
taken for a tool, so invented tools are rewritten too. A program that does not parse, or that binds a tool's name, is
left out.
"""

import argparse
import ast
import builtins
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from contractcheck import Checker
from contractcheck.evaluation.suites import Case, read_cases
from contractcheck.hosts.host import Host
from contractcheck.registry.registry import Registry

checker_for = cache(Checker)


class NotRewritable(Exception):
    pass


@dataclass(frozen=True)
class Form:
    host: dict[str, Any]
    # `{}` stands for the names that the program calls.
    prelude: str = ""
    # What is written for a tool's name; or, given the name, the dict and the keywords, for its call.
    reference: str = "{}"
    call: Callable[[str, str, str], str] | None = None


def declared(key: str, name: str) -> dict[str, Any]:
    return {key: frozenset({name}), "direct_calls": False}


FORMS = {
    "import": Form(declared("tool_modules", "toolbox"), "import toolbox", "toolbox.{}"),
    "package": Form(declared("tool_modules", "servers"), "from servers import crm as crm_", "crm_.{}"),
    "from-import": Form(declared("tool_modules", "servers"), "from servers.crm import {}"),
    "client": Form(declared("clients", "Client"), "from sdk import Client; client_ = Client()", "client_.{}"),
    "predefined": Form(declared("clients", "client_"), "", "client_.{}"),
    "dict": Form({"dispatcher": "call_tool"}, call=lambda name, entries, _: f"call_tool({name!r}, {entries})"),
    "keywords": Form({"dispatcher": "call_tool"}, call=lambda name, _, keywords: f"call_tool({name!r}, {keywords})"),
    "mcp": Form(
        {"dispatcher": "session_.call_tool", "results": "mcp"},
        call=lambda name, entries, _: f"session_.call_tool({name!r}, {entries}).data",
    ),
}


class Rewriter(ast.NodeTransformer):
    def __init__(self, form: Form, registry: Registry, tools: set[str]) -> None:
        self.form, self.registry, self.tools = form, registry, tools

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id in self.tools and self.form.call:
            raise NotRewritable  # A dispatcher has no function to pass around.
        return parsed(self.form.reference.format(node.id)) if node.id in self.tools else node

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        """Nothing is taken out of a result that is not used."""
        is_call, _ = isinstance(node.value, ast.Call), self.generic_visit(node)
        return ast.Expr(node.value.value) if is_call and isinstance(node.value, ast.Attribute) else node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if not (self.form.call and isinstance(node.func, ast.Name) and node.func.id in self.tools):
            return self.generic_visit(node)
        tool = self.registry.get(node.func.id)
        names = (
            [each.name for each in tool.parameters if each.takes_keyword] if tool else map(str, range(len(node.args)))
        )
        pairs: list[tuple[str | None, ast.expr]] = list(zip(names, node.args, strict=False))
        if len(pairs) < len(node.args) or any(isinstance(each, ast.Starred) for each in node.args):
            raise NotRewritable  # A dispatcher takes nothing by position.
        pairs += [(each.arg, each.value) for each in node.keywords]
        if len({name for name, _ in pairs}) < len(pairs):
            raise NotRewritable
        codes = [(name, f"({ast.unparse(self.visit(value))})") for name, value in pairs]
        entries = ", ".join(f"{name!r}: {code}" if name else f"**{code}" for name, code in codes)
        keywords = ", ".join(f"{name if tool else f'p{name}'}={code}" if name else f"**{code}" for name, code in codes)
        return parsed(self.form.call(node.func.id, f"{{{entries}}}", keywords))


def parsed(expression: str) -> ast.expr:
    return ast.parse(expression, mode="eval").body


def rewritten(code: str, registry: Registry, form: Form) -> str:
    tree = ast.parse(code)
    nodes = list(ast.walk(tree))
    bound = {
        getattr(node, key, None)
        for node in nodes
        for key in ("name", "asname", "arg")
        if not isinstance(node, ast.keyword)
    }
    bound |= {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    used = {node.id for node in nodes if isinstance(node, ast.Name)}
    called = {node.func.id for node in nodes if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)}
    known = {name for name in used if (tool := registry.get(name)) and not tool.may_be_builtin}
    if known & bound:
        raise NotRewritable
    tools = known | (called - bound - set(dir(builtins)))
    prelude = form.prelude.format(", ".join(sorted(tools))) if tools else ""
    return f"{prelude}\n{ast.unparse(Rewriter(form, registry, tools).visit(tree))}\n"


def compare(case: Case, form: Form, counts: Counter[str]) -> list[str]:
    """Adds to the counts, and says what went wrong."""
    given, host = case.candidate, case.candidate.host or Host()
    try:
        code = rewritten(str(given.code), case.registry, form)
    except (SyntaxError, NotRewritable):
        return []
    before = checker_for(case.registry, host=host).check(given.code, given.task)
    known = checker_for(case.registry, host=replace(host, **form.host)).check(code, given.task)
    unknown = checker_for(case.registry).check(code, given.task)
    faults = {
        "changed": known.verdict != before.verdict,
        "unflagged": before.verdict == "fail" and not unknown.findings,
        "blocked": not case.is_faulty and unknown.verdict == "fail",
    }
    counts.update({"programs": 1, "failed": before.verdict == "fail", **faults})
    report = known if faults["changed"] else unknown
    said = [each.message for each in report.findings or before.findings] + [
        r for item in report.items for r in item.reasons
    ]
    return [
        f"{given.id} {name}: {before.verdict} -> {report.verdict}: {said[:2]}"
        for name, holds in faults.items()
        if holds
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suites", nargs="+", type=Path, metavar="SUITE")
    parser.add_argument("--show", action="store_true", help="list the programs that differ")
    options = parser.parse_args()
    cases = [case for suite in options.suites for case in read_cases(suite) if isinstance(case.candidate.code, str)]
    print(f"{'form':12}{'programs':>10}{'verdict kept':>14}{'still flagged':>15}{'correct blocked':>17}")
    for name, form in FORMS.items():
        counts = Counter[str]()
        remarks = [remark for case in cases for remark in compare(case, form, counts)]
        kept, flagged = 1 - counts["changed"] / counts["programs"], 1 - counts["unflagged"] / max(counts["failed"], 1)
        print(f"{name:12}{counts['programs']:10}{kept:14.1%}{flagged:15.1%}{counts['blocked']:17}")
        for remark in remarks if options.show else ():
            print(f"    {remark}")


if __name__ == "__main__":
    main()
