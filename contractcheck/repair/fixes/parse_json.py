"""Parses JSON text with `json.loads`, and imports `json` if that is needed and the host allows it.

Safe where the use raises. Unsafe for `len` or a loop, which also work on the text.
"""

from collections.abc import Iterator

from contractcheck.dataflow.facts import Mistake, Misuse
from contractcheck.dataflow.python import syntax
from contractcheck.program import editing
from contractcheck.program import nodes as n
from contractcheck.program.source import Site
from contractcheck.repair.proposal import Proposal
from contractcheck.rule import Facts


def propose(facts: Facts) -> Iterator[Proposal]:
    misuses, program = facts.misuses(Mistake.UNPARSED_JSON), facts.analysis.program
    if not misuses or program is None:
        return
    everything = list(n.walk(program.body))
    if facts.registry.get("json") or _rebinds_json(everything):
        return
    for misuse in misuses:
        site = _assigned_text(misuse, everything) or misuse.subject.site
        # A change to a copy that is parsed on the spot would be lost.
        if site is misuse.subject.site and editing.is_changed_in_place(site, syntax.CHANGING_METHODS):
            continue
        edits = editing.pass_through(site, "json.loads")
        if "json" not in facts.host.predefined and not _imports_json_before(site, program):
            edits = editing.add_import(site.source, "json") + edits if facts.host.allows_import("json") else ()
        description = f"parse `{misuse.subject.code}` with `json.loads`"
        yield Proposal("unparsed-json", misuse.site, edits, description, safe=misuse.raises)


def _assigned_text(misuse: Misuse, everything: list[n.Node]) -> Site | None:
    """The value of the variable's one assignment, if nothing uses the variable as text. It is then parsed once."""
    name = misuse.subject.site.text
    uses = {node for node in everything if isinstance(node, n.Name) and node.name == name}
    as_data: set[n.Node] = {use for use in uses if use.site is misuse.subject.site}
    values = []
    for node in everything:
        match node:
            case n.Assign(targets=(target,), value=n.Expression() as value) if target in uses:
                values.append(value.site)
                as_data.add(target)
            case n.Subscript(owner=owner, key=n.Constant(value=str())):
                as_data.add(owner)
            case n.Attribute(owner=owner) if not hasattr(str, node.name):
                as_data.add(owner)
            case n.Param() if node.name == name:
                return None
    return values[0] if len(values) == 1 and uses <= as_data else None


def _is_import_of_json(node: n.Node) -> bool:
    is_plain = isinstance(node, n.Import) and node.module == "json" and not node.member
    return is_plain and getattr(getattr(node, "target", None), "name", None) == "json"


def _imports_json_before(site: Site, program: n.Module) -> bool:
    return any(_is_import_of_json(statement) and statement.site.span < site.span for statement in program.body)


def _rebinds_json(everything: list[n.Node]) -> bool:
    """Whether the name `json` is anything but the module: imported, and asked for its members."""
    as_module = {node.owner for node in everything if isinstance(node, n.Attribute)}
    as_module |= {
        node.target for node in everything if isinstance(node, n.Import) and node.target and _is_import_of_json(node)
    }
    named = (node for node in everything if isinstance(node, n.Name | n.Param) and node.name == "json")
    return any(node not in as_module for node in named)
