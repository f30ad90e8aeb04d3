"""Whether a program may be doing in plain Python what a tool would."""

from contractcheck.advice.fields import plain_result
from contractcheck.program import nodes
from contractcheck.registry.tool import Tool
from contractcheck.rule.facts import Facts


def may_do_it_itself(facts: Facts, tool: Tool) -> bool:
    """Whether the program has code of its own that can make what the tool would."""
    program = facts.analysis.program
    assert program is not None
    gives = {shape.python_type for shape in plain_result(tool)}
    if gives != {str}:
        values = [each.value for call in facts.calls for each in call.arguments] + [
            answer.value for answer in facts.answers
        ]
        return not all(value.provenance.copied and not value.provenance.control for value in values)
    return any(
        isinstance(part, nodes.Slice | nodes.Import)
        or (isinstance(part, nodes.Attribute) and hasattr(str, part.name))
        or (isinstance(part, nodes.Name) and part.name in ("bytes", "chr", "reversed", "sorted", "str"))
        or (isinstance(part, nodes.Binary | nodes.AugmentedAssign) and part.operator == "+")
        for part in nodes.walk(program.body)
    )
