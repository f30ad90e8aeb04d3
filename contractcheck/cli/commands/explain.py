"""Print a rule's documentation, or list the rules."""

from argparse import ArgumentParser, Namespace

from contractcheck.cli.status import Status
from contractcheck.errors import InputError
from contractcheck.linter.rules import load_rules
from contractcheck.linter.selection import no_such_rule


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("rule", nargs="?", metavar="RULE", help="a rule's id; without one, all rules are listed")


def run(options: Namespace) -> Status:
    rules = {rule.id: rule for rule in load_rules()}
    if options.rule is None:
        width = max(map(len, rules))
        for rule in rules.values():
            print(f"{rule.id:<{width}}  {rule.category:<10}  {rule.documentation.splitlines()[0]}")
    elif rule_found := rules.get(options.rule):
        print(
            f"{rule_found.id} ({rule_found.category})\n\n{rule_found.documentation}\n\nRubric item: {rule_found.item}"
        )
    else:
        raise InputError(no_such_rule(options.rule, rules))
    return Status.OK
