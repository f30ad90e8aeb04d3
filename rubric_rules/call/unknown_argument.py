"""A call passes a keyword that the tool does not have.

Why it matters: the tool refuses the call, or does the work without that argument.
Stays quiet: when the schema allows further arguments, and on a host with `unknown_keywords: ignore`.
Fix safety: safe for a respelling, if the host raises on the keyword; a similar name is unsafe.

Caught:
```py
search_products(query="kettle", max_results=5)  # fail: [unknown-argument] "`max_results`"
get_order(id="A-1")  # fail: [unknown-argument] "write `order_id`"
```

Quiet:
```py
search_products(query="kettle", limit=5)
count_visits(from_="2030-01-01", to="2030-01-31")
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.english.words import names
from contractcheck.rule import Facts, Outcome, failed, passed, rule, undecided


@rule("unknown-argument", category="call", item="Every keyword is one that its tool has.")
def check(facts: Facts) -> Iterator[Outcome]:
    for call in facts.checked_calls:
        yield passed(call)
        if not call.unknown and not call.perhaps_unknown:
            continue
        meant = advice.meant_parameters(call)
        unknown = list(call.unknown)
        for each in call.perhaps_unknown:
            # The dict may be a result, or may have the key only when it goes to another tool.
            is_for_another = any(each.keyword in tool.by_keyword for tool in facts.tools_called)
            if is_for_another or any(output.path[-1:] == (each.keyword,) for output in each.value.provenance.outputs):
                yield undecided(each, f"`{call.name}` has no parameter `{each.keyword}`, which `**` may spread")
            else:
                unknown.append(each)
        # The keys of one `**` dict share a place, and make one finding.
        for site in dict.fromkeys(argument.keyword_site or argument.site for argument in unknown):
            here = [argument for argument in unknown if (argument.keyword_site or argument.site) is site]
            keywords = names((argument.keyword for argument in here if argument.keyword), "or")
            message = f"`{call.name}` has no parameter {keywords or 'that takes a keyword'}"
            remedy = advice.for_unknown_keywords(facts, call, here, meant)
            yield failed(site, message, help=remedy, notes=[f"the signature is `{call.tool.signature}`"])
