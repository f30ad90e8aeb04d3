"""A call leaves out a required argument.

Why it matters: the tool refuses the call.
Stays quiet: when a `**` dict may hold the argument. A keyword that stands for it is reported once, as
`unknown-argument`.

Caught:
```py
request = {"to": "ada@example.com", "subject": "Hello"}
send_email(**request)  # fail: [missing-argument] "`body`"
```

Quiet:
```py
request = {"to": "ada@example.com", "subject": "Hello"}
request["body"] = "Your kettle is on its way."
send_email(**request)
```
"""

from collections.abc import Iterator

from contractcheck import advice
from contractcheck.english.words import names
from contractcheck.rule import Facts, Outcome, failed, passed, rule, undecided


@rule("missing-argument", category="call", item="Every call gives all the required arguments.")
def check(facts: Facts) -> Iterator[Outcome]:
    for call in facts.checked_calls:
        misspelt = advice.meant_parameters(call).values() if call.missing else ()
        missing = call.missing and [parameter for parameter in call.missing if parameter not in misspelt]
        if missing and not (call.surplus or call.repeated or call.wanted_style):
            message = f"`{call.name}` is called without {names(parameter.name for parameter in missing)}"
            remedy = f"add {names(parameter.passed_as('...') for parameter in missing)}"
            yield failed(call, message, help=remedy, notes=[f"the signature is `{call.tool.signature}`"])
        elif call.open_reason:
            yield undecided(
                call, f"the arguments of `{call.name}` cannot be matched to its parameters: {call.open_reason}"
            )
        else:
            yield passed(call)
