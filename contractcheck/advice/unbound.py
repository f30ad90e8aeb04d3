"""What an unbound name was meant to be."""

import builtins
import importlib
import re
import sys

from contractcheck.dataflow.facts import UnboundName
from contractcheck.english.spelling import adds_or_drops_words, is_respelling, is_slip, meant_name
from contractcheck.english.verbs import named_verb, related
from contractcheck.english.words import closest, names, stems_of
from contractcheck.grounding.verbs import index_of, verbs_of
from contractcheck.program import editing, nodes, usage
from contractcheck.program.editing import Edits
from contractcheck.program.parsing import RESERVED_ARGUMENT, Refusal, parse
from contractcheck.program.source import Source
from contractcheck.registry.effects import Effect, described_effect
from contractcheck.registry.registry import Registry
from contractcheck.registry.tool import Tool
from contractcheck.rule.facts import Facts
from contractcheck.rule.remedies import Help, Remedy

# A larger registry is not searched whole for a suggestion.
MOST_COMPARED = 200
_SHORTLIST, _MOST_OFFERED = 50, 8
_USUAL_IMPORTS = "datetime collections math itertools functools operator statistics dataclasses typing".split()
_BY_MEMBER = {"Decimal": "decimal", "Path": "pathlib", "deepcopy": "copy", "Enum": "enum", "pprint": "pprint"}
# Of those modules' members, the ones that are used without being called, and that no variable is named.
_USED_BARE = frozenset("pi inf nan dataclass cache lru_cache".split())
# Modules that a variable may be named as. Importing them to look for a member does nothing else.
_LIKE_VARIABLES = frozenset(
    "array calendar code copy email html keyword locale numbers operator platform queue select signal site string time"
    " token trace types".split()
)
_JSON_WORDS = {"true": "True", "false": "False", "null": "None"}


def safe_to_suggest(name: str, registry: Registry) -> list[Tool]:
    """A write is offered only for a name that is itself a write: a model will take the suggestion."""
    may_write = described_effect(name, "") is Effect.WRITE
    tools = index_of(registry).sharing_a_word(name, _SHORTLIST) if len(registry) > MOST_COMPARED else registry
    return [tool for tool in tools if not tool.is_direct_only and (may_write or tool.effect is not Effect.WRITE)]


def closest_tool(name: str, registry: Registry) -> Tool | None:
    tools = {tool.python_name: tool for tool in safe_to_suggest(name, registry)}
    return tools.get(closest(name, tools) or "")


def missing_import(name: str) -> str | None:
    """The import that would define a well-known name."""
    root, _, member = name.partition(".")
    if root == "datetime" and member and not hasattr(importlib.import_module(root), member.partition(".")[0]):
        return "from datetime import datetime"
    home = next((module for module in _USUAL_IMPORTS if hasattr(importlib.import_module(module), root)), None)
    if root in sys.stdlib_module_names and (member or not home):
        return f"import {root}"
    return f"from {home} import {root}" if home and not hasattr(builtins, root) else None


def is_meant_as_tool(name: UnboundName, registry: Registry) -> bool:
    """Whether an unbound name is an unknown tool, and not an ordinary undefined name."""
    if name.is_tool or not name.is_called or name.is_local:
        return name.is_tool
    root, dot, _ = name.name.partition(".")
    if dot:
        return registry.is_namespace(root) or (
            registry.get(name.name.rpartition(".")[2]) is not None and not missing_import(name.name)
        )
    if name.name in sys.stdlib_module_names or not missing_import(name.name):
        return closest_tool(name.name, registry) is not None or closest(name.name, name.nearby) is None
    return closest_tool(name.name, registry) is not None and name.name.islower()


def for_unknown_tool(facts: Facts, unbound: UnboundName) -> Help:
    name, site = unbound.name, unbound.site
    if name == "final_answer":
        return f"this host has no such function: {facts.host.way_to_answer}"
    if tool := _meant_tool(unbound, facts.registry):
        is_quoted = site.text.endswith(("'", '"'))
        new = tool.name if is_quoted else tool.python_name
        # What holds the tool stands for its prefix.
        new = new.rpartition(".")[2] if unbound.is_tool and "." not in name and not is_quoted else new
        new = _without_label(new, name, facts.registry) if is_quoted else new
        is_safe, help = (
            is_respelling(name, new),
            f'pass the name `"{new}"`' if is_quoted else f"call `{tool.signature}`",
        )
        return Remedy(help, lambda: editing.rename_callee(site, name, new), safe=is_safe)
    wanted = related(frozenset(filter(None, [named_verb(name)])))
    options = (
        each
        for each in safe_to_suggest(name, facts.registry)
        if each.effect is not Effect.WRITE or verbs_of(each) & wanted
    )
    offered = sorted(options, key=lambda tool: -len(stems_of(tool.name) & stems_of(name)))[:_MOST_OFFERED]
    examples = f", such as {names((tool.python_name for tool in offered), 'or')}" if offered else ""
    return f"use a tool of the registry that does the same{examples}"


def _without_label(name: str, written: str, registry: Registry) -> str:
    """A server does not know the prefix under which the user has loaded its tools."""
    bare = name.partition(".")[2]
    is_label = "." not in written and len(stems_of(bare)) > 1 and all("." in tool.name for tool in registry)
    return bare if is_label and len(registry.ending_in(bare)) == 1 else name


def _meant_tool(unbound: UnboundName, registry: Registry) -> Tool | None:
    name = unbound.name
    # Hosts put a server's or a client's name before a tool's.
    if published := registry.get(name) or registry.get(re.split(r"\.|__", name)[-1]):
        return published
    # In `1 + count-visits()`, `visits` is only the end of the name.
    line, column = unbound.site.span[:2]
    if re.search(r"\w-$", unbound.site.source.lines[line - 1][: column - 1]):
        return None
    # The program's own names, and the tools that may not be offered, still count as rivals.
    tools = index_of(registry).sharing_a_word(name, _SHORTLIST) if len(registry) > MOST_COMPARED else registry
    rivals = [*(tool.python_name for tool in tools), *unbound.nearby]
    longer = [each for each in rivals if adds_or_drops_words(name, each)]
    tool = registry.get(meant_name(name, rivals) or (longer[0] if len(longer) == 1 else ""))
    if tool is None and "." not in name and (unbound.is_tool or len(registry.ending_in(name)) == 1):
        members = {each.python_name.rpartition(".")[2]: each for each in tools}
        tool = members.get(meant_name(name, members) or "")
    if tool is None or is_respelling(name, tool.python_name):
        return tool
    writes = tool.effect is Effect.WRITE
    # A word more or less makes another write: `cancel_order_item` is not `cancel_order`.
    if writes or described_effect(name, "") is Effect.WRITE:
        is_same = is_slip(name.rpartition(".")[2], tool.python_name.rpartition(".")[2])
        return tool if is_same and tool in safe_to_suggest(name, registry) else None
    return tool


def for_undefined(facts: Facts, unbound: UnboundName) -> Help:
    """The finding is at the first use, and the fix is for all."""
    name, source = unbound.name.partition(".")[0], unbound.site.source

    def everywhere(new: str) -> Edits:
        sites = dict.fromkeys(each.site for each in facts.unbound_names if each.name.partition(".")[0] == name)
        return sum((editing.rename_callee(site, name, new) for site in sites if site.source is source), ())

    if name in _JSON_WORDS:
        return Remedy(f"write `{_JSON_WORDS[name]}`", lambda: everywhere(_JSON_WORDS[name]), safe=True)
    if statement := _import_for(unbound):
        module = statement.split()[1]
        if not facts.host.allows_import(module):
            return f"do without it: the host does not allow importing `{module}`"
        is_safe = statement.startswith("import") and not usage.rebinds_module(source, name)
        return Remedy(f"add `{statement}`", lambda: editing.add_import(source, statement), safe=is_safe)
    near = meant_name(name, (each for each in unbound.nearby if each != name))
    if near and (is_respelling(name, near) or name[0] == near[0]):
        return Remedy(f"did you mean `{near}`?", lambda: everywhere(near))
    forgets = facts.history.steps and not facts.host.keeps_state
    return f"assign `{name}` before this line" + ": this host keeps nothing from earlier steps" * bool(forgets)


def _import_for(unbound: UnboundName) -> str | None:
    """A forgotten variable may be named as a module or its member is: `email`, `product`, `count`."""
    name, _, member = unbound.name.partition(".")
    member = member.partition(".")[0] or usage.member_asked_of(unbound.site) or ""
    if name in _BY_MEMBER and not (member and name.islower()):
        return f"from {_BY_MEMBER[name]} import {name}"
    statement = missing_import(f"{name}.{member}" if member else name)
    if statement and name in _LIKE_VARIABLES and member and not hasattr(importlib.import_module(name), member):
        statement = missing_import(name)
    if statement is None or statement.startswith("import"):
        is_module = (
            statement and member and (name not in _LIKE_VARIABLES or hasattr(importlib.import_module(name), member))
        )
        return statement if is_module else None
    thing = getattr(importlib.import_module(statement.split()[1]), name)
    is_used_so = hasattr(thing, member) if member else unbound.is_called or name in _USED_BARE or name[0].isupper()
    return statement if is_used_so else None


def for_syntax_error(refusal: Refusal) -> Help:
    """The program does not parse, so the places come from a copy in which each such keyword is an ordinary name."""

    def edits() -> Edits:
        text = refusal.site.source.text
        found = {each.start(1): each[1] for each in RESERVED_ARGUMENT.finditer(text)}
        copy = Source(RESERVED_ARGUMENT.sub(lambda each: each[0].replace(each[1], "_" * len(each[1])), text))
        if not found or isinstance(program := parse(copy), Refusal) or not copy.is_editable:
            return ()
        sites = (each.keyword_site for each in nodes.walk(program.body) if isinstance(each, nodes.Arg))
        places = ((site, found.get(editing.extent(site)[0])) for site in sites if site)
        return sum((editing.rename_keyword(site, keyword) for site, keyword in places if keyword), ())

    help = refusal.help or "correct the syntax"
    return Remedy(help, edits, safe=True) if "Python keyword" in help else help
