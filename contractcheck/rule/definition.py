"""What a rule is."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from operator import attrgetter
from typing import Literal, get_args

from contractcheck.report import Category
from contractcheck.rule.facts import Facts
from contractcheck.rule.outcomes import Outcome

RuleFunction = Callable[[Facts], Iterable[Outcome]]


@dataclass(frozen=True)
class Rule:
    id: str
    category: Category
    # The rubric item: what holds when the rule finds nothing.
    item: str
    documentation: str
    check: RuleFunction
    ignorable: bool = True
    removes_calls: bool = False
    weight: float = 1
    # What it leaves undecided is an error.
    strict: bool = False
    written_by: Literal["model"] | None = None
    opt_in: bool = False
    needs: Callable[[Facts], object] | None = None


def rule(
    id: str,
    *,
    category: Category,
    item: str | None = None,
    ignorable: bool = True,
    removes_calls: bool = False,
    opt_in: bool = False,
    needs: str | None = None,
) -> Callable[[RuleFunction], Rule]:
    """Make a rule of a function. Its module's docstring is what `contractcheck explain` prints.

    A rule that is not `ignorable` cannot be switched off, lowered or put in a baseline. With `removes_calls`, a repair
    that deletes the call at a finding is no evasion. One that is `opt_in` is off unless it is selected by its id.
    `needs` names an attribute of the facts: where that is empty, the rule has nothing to say and is not run.
    """
    if category not in get_args(Category):
        raise ValueError(f"rule `{id}`: the category is {category!r}; expected one of {get_args(Category)}")

    def decorate(check: RuleFunction) -> Rule:
        check.__qualname__ += ".check"  # Its own name now stands for the rule; this is where pickle finds it.
        documentation = inspect.cleandoc(check.__globals__.get("__doc__") or check.__doc__ or id)
        text = item or f"This does not happen: {documentation.splitlines()[0]}"
        needed = attrgetter(needs) if needs else None
        return Rule(id, category, text, documentation, check, ignorable, removes_calls, opt_in=opt_in, needs=needed)

    return decorate
