"""An argument is not in the format, among the choices or within the range that its description or contract states.

Why it matters: the tool refuses the call, or misreads the value.
Stays quiet: on the parameter's default, an empty text, and a value that the description itself gives; and when another
attempt in a `try` has it right. A constraint that was read from a description gives a warning, a declared one an error.
Fix safety: unsafe, since the value may be wrong in more than its spelling.

Caught:
```py
# registry: studio.json
open_studio()
book_room("loft", "2031-05-02T09:00", "2031-05-02 10:00")  # warn: [unmet-constraint] "write `"2031-05-02 09:00"`"
book_room("the loft", "2031-05-03 09:00", "2031-05-03 10:00")  # warn: [unmet-constraint] "write `"loft"`"
room = book_room("loft", "2031-05-04 09:00", "2031-05-04 10:00", chairs=20)  # warn: [unmet-constraint] "at most 12"
print(list_takes(room["expires"]))  # warn: [unmet-constraint] "YYYY-MM-DD"
```

Quiet:
```py
# registry: studio.json
open_studio()
book_room("loft", "2031-05-02 09:00", "2031-05-02 10:00", chairs=12)
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.advice import PARAMETERS, Clause, conformance, literal_text
from contractcheck.english.formats import examples_of, fixed_text_in, rewritten
from contractcheck.english.lists import quoted_in
from contractcheck.english.numbers import figures_in
from contractcheck.english.value_kinds import kind_named
from contractcheck.english.words import closest
from contractcheck.rule import Argument, Facts, Outcome, Snapshot, ToolCall, passed, rule


@rule(
    "unmet-constraint",
    category="call",
    item="Arguments keep to the stated formats, choices and ranges.",
    needs="calls_with_clauses",
)
def check(facts: Facts) -> Iterator[Outcome]:
    for call, clause in facts.clauses(PARAMETERS, conformance.VALUE_KEYS):
        for argument, value in advice.values_for(call, clause):
            verdict, place = _holds(facts, call, argument, clause, value), f"`{clause.subject}` of `{call.name}`"
            if verdict is None or (not verdict and argument.is_vetted):
                yield from advice.left_open(
                    clause, value, f"{place} takes {conformance.demand_of(clause)}, and its value is not known"
                )
            elif verdict or _is_tried_again(facts, call, clause):
                yield passed()
            elif clause.basis.is_declared or not _is_misplaced(facts, call, argument, value):
                shown = value.constant.describe() if value.constant else f"`{value.label}`"
                message = f"{place} takes {conformance.demand_of(clause)}, but gets {shown}"
                help = _help(facts, call, argument, clause, value)
                yield advice.broken(clause, value, message, help=help, label="passed here", before=value.trail)


def _holds(facts: Facts, call: ToolCall, argument: Argument, clause: Clause, value: Snapshot) -> bool | None:
    if constants := advice.constants_of(value):
        verdicts = {
            conformance.keeps_to(clause, each) or _is_excused(call, argument, clause, each) for each in constants
        }
        return verdicts.pop() if len(verdicts) == 1 else None
    if clause.key != "format":
        return None
    if clause.value == "file name" and not conformance.keeps_to(clause, fixed_text_in(value.site.text)):
        return False
    own = advice.said_of(facts, value, "format")
    if own and own.value == clause.value:
        return True
    # Only a layout of dates rules another out; and an error cannot rest on what is merely described.
    is_usable = own and (own.basis.is_declared or not clause.basis.is_declared)
    stated = own.listed if own and is_usable else [getattr(shape, "format", None) or "" for shape in value.shapes]
    examples = [examples_of(each) for each in stated]
    is_ruled_out = all(examples) and not any(conformance.keeps_to(clause, text) for each in examples for text in each)
    return False if examples and is_ruled_out and all(map(examples_of, clause.listed)) else None


def _is_misplaced(facts: Facts, call: ToolCall, argument: Argument, value: Snapshot) -> bool:
    """Whether it is another kind of thing altogether, which the rules on swaps and looks report."""
    look, wanted = advice.look_of(value), kind_named(argument.name)
    return bool(look and wanted and look is not wanted) or argument in advice.swapped_pair(facts, call)


def _is_excused(call: ToolCall, argument: Argument, clause: Clause, value: object) -> bool:
    assert argument.parameter
    if value in argument.parameter.schema.values_of("default"):
        return True
    if clause.basis.is_declared:
        return False
    said = call.tool.description_of(argument.parameter)
    if isinstance(value, str):
        return not value or value in quoted_in(said) or f"default: {value}".lower() in said.lower()
    return isinstance(value, int | float) and abs(value) in figures_in(said) and (value >= 0 or str(value) in said)


def _is_tried_again(facts: Facts, call: ToolCall, clause: Clause) -> bool:
    others = (
        (each for each in facts.reached_calls if each.tool is call.tool and each is not call) if call.in_try else ()
    )
    return any(
        advice.is_fallback_for(other, call) and _holds(facts, other, argument, clause, value)
        for other in others
        for argument, value in advice.values_for(other, clause)
    )


def _help(facts: Facts, call: ToolCall, argument: Argument, clause: Clause, value: Snapshot) -> advice.Help:
    text, meant = value.constant and value.constant.value, None
    if isinstance(text, str) and clause.key in ("choices", "format"):
        options = [each for each in clause.listed if isinstance(each, str)]
        meant = closest(text, options) if clause.key == "choices" else rewritten(text, options[0])
    if meant is None:
        return f"pass {conformance.demand_of(clause)}"
    help = f"write `{literal_text(meant)}`"
    return advice.pass_literal(facts, call, argument, meant, help) if len(clause.path) == 1 else help
