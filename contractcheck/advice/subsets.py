"""What to write on a host that runs only a part of Python."""

import builtins
from collections.abc import Iterator

from contractcheck.hosts.host import Host
from contractcheck.program.constructs import free_names
from contractcheck.program.nodes import Name
from contractcheck.rule.facts import Facts

# Each remedy keeps to the plainest Python, since the host may lack the other constructs too.
_CONSTRUCTS = {
    "async": ("`async` and `await`", "write plain functions, and call them directly"),
    "async-for": ("`async for`", "await the whole list, and loop over it with a plain `for`"),
    "async-with": ("`async with`", "await each step in turn, and clean up in `finally`"),
    "builtin-subclass": ("subclasses of builtin types", "use the builtin type itself, such as `ValueError` or `dict`"),
    "chosen-callee": ("a call of a function that is chosen on the spot", "assign it to a variable, and call that"),
    "class-body-statement": ("this statement in a class", "keep only methods and assignments in the class"),
    "decorator": ("decorators", "write the function or the class so that it needs none"),
    "del": ("`del`", "use `.pop(key)` to remove an entry; a variable can simply stay"),
    "del-attribute": ("`del` of an attribute", "set the attribute to `None`"),
    "dict-spread": ("`**` inside a dict", "copy the dict with `dict(a)`, and then `.update(b)` the copy"),
    "dunder-attribute": (
        "attributes between double underscores",
        "use the operator or the builtin that does the same; for a type's name, `str(type(x))` will do",
    ),
    "except-star": ("`except*`", "use a plain `except`"),
    "global": ("`global`", "return the new value, or keep it in a dict that the function changes"),
    "jump-in-try": (
        "`return`, `break` or `continue` in a `try` that catches everything",
        "move it after the `try` or into its `else`, so that the handler cannot take it for an exception",
    ),
    "list-target": ("unpacking into square brackets", "leave the brackets out: `a, b = pair`"),
    "loop-else": ("a loop's `else`", "set a flag before `break`, and test it after the loop"),
    "match": ("`match`", "use `if` and `elif`"),
    "matrix-product": ("the `@` operator", "call a method that does the same, such as `a.dot(b)`"),
    "metaclass": ("metaclasses", "write a plain class"),
    "method-decorator": ("decorators on methods", "write a plain method, or a function outside the class"),
    "nested-generator": (
        "a generator expression with several `for` clauses",
        "put it in square brackets, to make it a list comprehension",
    ),
    "nonlocal": ("`nonlocal`", "return the new value, or keep it in a dict that the function changes"),
    "sequence-spread": ("`*` inside a list, a tuple or a set", "join the parts with `+`: `list(a) + [b]`"),
    "special-parameter": ("this kind of parameter", "write a `def` with only ordinary parameters"),
    "star-target": ("`*` in an assignment's target", "index and slice: `first, rest = items[0], items[1:]`"),
    "template-string": ("template strings", "use an f-string"),
    "top-level-return": ("`return` outside a function", "give the answer as the host takes it, and branch with `else`"),
    "type-alias": ("the `type` statement", "remove it, and the annotations that use it"),
    "walrus": ("`:=`", "assign in a statement of its own, before the value is used"),
    "yield": ("`yield`", "append the values to a list, and return the list"),
}
# Each with the builtins that it needs in turn.
_BUILTINS = {
    "repr": ("use `str(x)`", "str"),
    "ascii": ("use `str(x)`", "str"),
    "format": ('use an f-string, such as `f"{x:.2f}"`', ""),
    "bin": ('use `f"{x:#b}"`', ""),
    "oct": ('use `f"{x:#o}"`', ""),
    "hex": ('use `f"{x:#x}"`', ""),
    "frozenset": ("use `set(x)`, or `tuple(sorted(x))` as a key", "set tuple sorted"),
    "bytes": ("use `text.encode()` to make bytes, and do not name the type", ""),
    "slice": ("write the slice in brackets: `items[start:end]`", ""),
    "object": ("leave it out as a base class, and use `None` as a marker", ""),
    "super": ("call the method on the base class: `Base.method(self)`", ""),
    "open": ("use a tool to read or write files, or keep the data in a variable", ""),
    "input": ("take the value from the task or from a tool", ""),
    **dict.fromkeys(["exit", "quit"], ("let the program run to its end, with the rest under an `else`", "")),
    **dict.fromkeys(["eval", "exec", "compile"], ("write the code out in the program", "")),
    **dict.fromkeys(["globals", "locals"], ("name the variables, or keep the values in a dict", "")),
    **dict.fromkeys(["dir", "vars", "help"], ("print the value itself to see what it holds", "print")),
}


def construct_and_remedy(construct: str) -> tuple[str, str]:
    return _CONSTRUCTS[construct]


def missing_builtins(facts: Facts) -> Iterator[Name]:
    """The reads of builtins that the host lacks, and that nothing else defines."""
    host, program = facts.host, facts.analysis.program
    earlier = facts.history.own_names if host.keeps_state else frozenset()
    if host.builtins is None or program is None or "*" in earlier:
        return
    for read in free_names(program):
        name = read.name
        is_given = name in host.builtins or name in host.predefined or name in earlier
        is_tools = facts.registry.get(name) or facts.registry.is_namespace(name) or name in host.clients
        if _is_function_or_type(name) and not is_given and not is_tools and name != host.answer_name:
            yield read


def _is_function_or_type(name: str) -> bool:
    return name.islower() and (name in ("exit", "quit") or callable(getattr(builtins, name, None)))


def for_missing_builtin(name: str, host: Host) -> str:
    remedy, needs = _BUILTINS.get(name, ("", ""))
    return remedy if remedy and set(needs.split()) <= (host.builtins or set()) else f"do without `{name}`"
