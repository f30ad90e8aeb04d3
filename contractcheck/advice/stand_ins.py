"""What to remove where a program defines or imports the tools that its host already gives it."""

import sys
from functools import cache

from contractcheck.dataflow.facts import ModuleImport, ReplacedTool
from contractcheck.dataflow.python.catalogue import may_call_tools
from contractcheck.dataflow.python.tool_names import tool_named_by
from contractcheck.english.words import stems_of
from contractcheck.program import bindings, editing
from contractcheck.program.editing import Edits
from contractcheck.program.source import Site
from contractcheck.registry.tool import Tool
from contractcheck.rule.facts import Facts
from contractcheck.rule.remedies import Help, Remedy


def replaced_tools(facts: Facts) -> list[ReplacedTool]:
    """Where tools are only globals, neither a decorator nor an import can make a definition reach one."""
    source, seen = facts.analysis.source, {each.name for each in facts.replaced_tools}
    if not facts.host.globals_only or not ("@" in source.text or "except" in source.text):
        return facts.replaced_tools
    unseen = bindings.unseen_stand_ins(source, lambda name: name not in seen and facts.registry.get(name))
    return [*facts.replaced_tools, *(ReplacedTool(site, site.text, "definition", call) for site, call in unseen)]


def without_definitions(facts: Facts, replaced: list[ReplacedTool]) -> dict[str, Help]:
    """By the tool's name. They go together, since one stand-in may call another."""
    source, registry = facts.analysis.source, facts.registry
    names = {each.name for each in replaced if each.how in ("definition", "assignment") and registry.get(each.name)}
    found = {name: bindings.definitions_of(source, name) for name in names if facts.host.has_global_tools}

    def does_real_work(name: str, site: Site) -> bool:
        used = bindings.names_within(site) - (names if site.text.startswith(("def ", "async ")) else names - {name})
        is_configured = site.text.startswith(f"{name}.")
        return any(
            registry.get(each) or registry.is_namespace(each) for each in used - ({name} if is_configured else set())
        )

    found = {name: sites for name, sites in found.items() if sites and not any(does_real_work(name, s) for s in sites)}
    edits = cache(lambda: bindings.drop_statements([site for sites in found.values() for site in sites], found))
    return dict.fromkeys(found, Remedy("remove the definition: the tool already exists", edits, uncovers=True))


def imports_of_tools(facts: Facts) -> list[ModuleImport]:
    """Those of a module that the program takes to hold the tools, though the host has them as globals."""
    host = facts.host
    if not host.has_global_tools:
        return []
    foreign = [
        found
        for found in facts.imports
        if may_call_tools(found.module) and not host.tool_module_of(found.module.lstrip("."))
        if not (host.imports and "*" not in host.imports and host.allows_import(found.module))
    ]
    modules = {found.module for found in foreign if _is_for_tools(facts, found)}
    return [found for found in foreign if found.module in modules]


def _is_for_tools(facts: Facts, found: ModuleImport) -> bool:
    imported = bindings.imported_at(found.site)
    is_named_so = "tool" in stems_of(found.module.lstrip(".").partition(".")[0])
    if not imported:  # A `*`, which must have nothing else to provide.
        return bool(facts.calls) and (is_named_so or not _wanted_names(facts))
    return any(
        tool_named_by(facts.registry, each.path)
        or any(_tool_in(facts, use) for use in each.uses)
        or (is_named_so and facts.calls and not each.uses)
        for each in imported
    )


def _wanted_names(facts: Facts) -> set[str]:
    """Those that only a `*` can provide."""
    return {each.name.partition(".")[0] for each in facts.unbound_names} - sys.stdlib_module_names


def _tool_in(facts: Facts, use: bindings.Use) -> tuple[Site, Tool] | None:
    return next(((site, tool) for site, path in reversed(use) if (tool := tool_named_by(facts.registry, path))), None)


def is_unused(found: ModuleImport) -> bool:
    imported = bindings.imported_at(found.site)
    return bool(imported) and not any(each.uses for each in imported)


def without_import(facts: Facts, found: ModuleImport, help: str, is_missing: bool = True) -> Remedy:
    """Unless the module `is_missing` for certain, it stays while the program needs more of it than tools."""

    def edits() -> Edits:
        source, made, aliases = found.site.source, bindings.drop_import(found.site), dict[str, str]()
        if not is_missing and not bindings.imported_at(found.site) and _wanted_names(facts):
            return ()
        for use in (use for each in bindings.imported_at(found.site) for use in each.uses):
            if (held := _tool_in(facts, use)) is None:
                if not is_missing and use[0][0].text != facts.host.answer_function:
                    return ()
            elif held[0].text != (name := held[1].python_name):
                # The program may have a wrapper or a variable of the tool's name.
                if "." not in name and not bindings.is_only_called(source, name):
                    name = aliases.setdefault(name, f"{name}_tool")
                made += editing.replace(held[0], name)
        if not source.mentions.keys().isdisjoint(aliases.values()):
            return ()
        lines = "\n".join(f"{alias} = {name}" for name, alias in aliases.items())
        return made + editing.add_import(source, lines) if aliases else made

    return Remedy(help, edits, uncovers=True)
