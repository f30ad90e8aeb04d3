"""A tool that writes is given an amount above the house limit.

Why it matters: here, a person approves every payment of more than 1,000.
Stays quiet: on tools that only read. An amount that is known only at run time leaves the item undecided.
"""

from collections.abc import Iterator

from contractcheck.rule import Facts, Outcome, failed, passed, rule, undecided

LIMIT = 1000


@rule("amount-over-limit", category="call", item=f"No write moves an amount above {LIMIT}.")
def amount_over_limit(facts: Facts) -> Iterator[Outcome]:
    for call in facts.writes:
        for argument in call.arguments:
            if not (argument.parameter and argument.parameter.name == "amount"):
                continue
            known = argument.value.constant
            if known is None:
                yield undecided(argument, because=f"`{argument.value.code}` is known only at run time")
            elif isinstance(known.value, int | float) and known.value > LIMIT:
                yield failed(
                    argument,
                    f"`{call.name}` is given {known.value}, and the limit is {LIMIT}",
                    help="do not make this call; say that a person has to approve it",
                    before=argument.value.trail,
                )
            else:
                yield passed(argument)
