"""An address, a date or an amount is passed that comes from nowhere.

Why it matters: the tool accepts a guessed recipient or an assumed amount as readily as a real one.
Stays quiet: on flags, page sizes, search words and composed text; on reformatted or relative dates, number words,
and numbers folded from the task. A number that is no quantity, or that goes to a read, is only a hint unless the task
states a number that the program never uses. So is a date that only bounds a read.

Caught:
```py
# task: Refund half of what was paid on order A-1, and tell the customer.
paid = 86.4  # warn: [ungrounded-value] "86.4"
refund_order("A-1", paid / 2)
send_email("ada@example.com", "Refund", "Half is on its way.")  # warn: [ungrounded-value] "e-mail address"
```

Quiet:
```py
# task: Order a dozen KET-1 for customer C-7, to arrive on 3 May 2030, and refund order A-1 less 5%.
place_order("C-7", [{"sku": "KET-1", "quantity": 12}], deliver_on="2030-05-03")
refund_order("A-1", get_order("A-1")["total"] * 0.95)
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.english.nouns import BOUNDS, QUANTITIES
from contractcheck.english.numbers import figures_in
from contractcheck.english.value_kinds import ValueKind
from contractcheck.english.words import stems_of
from contractcheck.grounding.evidence import Ground
from contractcheck.grounding.literals import PassedLiteral
from contractcheck.rule import Effect, Facts, Outcome, hinted, passed, rule


@rule(
    "ungrounded-value",
    category="provenance",
    item="Every address, date and amount comes from the task, the registry or a tool's result.",
    needs="literals",
)
def check(facts: Facts) -> Iterator[Outcome]:
    for literal in facts.literals:
        if literal.kind is ValueKind.IDENTIFIER or literal.source is Ground.UNSEEN:
            continue
        if literal.source is not Ground.NOWHERE or (
            literal.kind is ValueKind.AMOUNT and (literal.value == 1 or _is_a_share(facts, literal))
        ):
            yield passed()
            continue
        if advice.changed_from(facts, literal.argument) is not None:  # `changed-value` says more.
            continue
        is_write, parameter = literal.call.tool.effect is Effect.WRITE, literal.argument.parameter
        is_required = bool(parameter and parameter.required)
        if literal.kind is ValueKind.AMOUNT:
            is_quantity = bool(stems_of(literal.name) & QUANTITIES)
            is_strong = (is_write or is_required) and (is_quantity or _ignores_a_number(facts))
        elif literal.kind is ValueKind.DATE:
            is_strong = is_write or (is_required and not stems_of(literal.name) & BOUNDS)
        else:
            is_strong = True
        if is_strong:
            yield advice.from_nowhere(facts, literal)
        else:
            yield hinted(
                literal.site, f"`{advice.literal_text(literal.value)}`, passed as `{literal.name}`, comes from nowhere"
            )


def _ignores_a_number(facts: Facts) -> bool:
    stated, written = figures_in(facts.task or "", alone=True), figures_in(facts.analysis.source.text)
    return not facts.history.steps and any(not {number, number / 100, number * 100} & written for number in stated)


def _is_a_share(facts: Facts, literal: PassedLiteral) -> bool:
    """Whether it is one of several amounts for one parameter that add up to a stated one."""
    same = [each.value for each in facts.literals if each.call.tool is literal.call.tool and each.name == literal.name]
    total = sum(each for each in same if isinstance(each, int | float))
    return len(same) > 1 and facts.evidence.source_of(total, exactly=True) is not Ground.NOWHERE
