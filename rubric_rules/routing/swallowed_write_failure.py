"""A broad `except` hides a failed write, and the program goes on to report success.

Why it matters: the user is told that it was done.
Stays quiet: when the handler raises, reports or records the failure, or tries again; and when what is said afterwards
is no fixed message.

Caught:
```py
try:
    cancel_order("A-1")
except Exception:  # warn: [swallowed-write-failure] "`cancel_order`"
    pass
print("Order cancelled.")
```

Quiet:
```py
try:
    cancel_order("A-1")
    print("Order cancelled.")
except Exception as error:
    print("Could not cancel:", error)
```
"""

from collections.abc import Iterator

from contractcheck.advice import claims, nodes, syntax
from contractcheck.english.failure import claims_success
from contractcheck.rule import Emission, Facts, Outcome, Output, Step, ToolCall, passed, rule, warned


@rule(
    "swallowed-write-failure", category="routing", item="A failed write is not reported as a success.", needs="writes"
)
def check(facts: Facts) -> Iterator[Outcome]:
    for call in facts.writes:
        for handler in call.in_try[-1].handlers if call.in_try else ():
            if handler.catches and not {"Exception", "BaseException"} & set(handler.catches):
                continue
            claim = _claim_of_success(facts, call, handler) if _hides(handler) else None
            if claim is None:
                yield passed(call)
                continue
            yield warned(
                handler.site,
                f"this handler hides a failure of `{call.name}`, and the program then reports success",
                help="let the exception through, or report the failure",
                label="swallows the exception",
                before=[Step(call.site, "may fail")],
                after=[Step(claim.site, "is said either way")],
            )


def _hides(handler: nodes.ExceptHandler) -> bool:
    """Whether the handler does nothing, or only says or stores fixed words that admit no trouble."""
    parts = list(nodes.walk(handler.body))
    constants = syntax.constants_in(handler.body)
    is_plain = all(isinstance(each, nodes.Assign | nodes.Return | nodes.Evaluate | nodes.Jump) for each in handler.body)
    calls = {nodes.dotted_name(part.function) for part in parts if isinstance(part, nodes.CallExpr)}
    uses_exception = handler.target is not None and handler.target.name in nodes.names_in(handler.body)
    only_claims_success = all(isinstance(each, str) and claims_success(each) for each in constants)
    is_empty_return = any(isinstance(part, nodes.Return) for part in parts) and not constants
    return (
        is_plain
        and calls <= {"print", "final_answer"}
        and not uses_exception
        and only_claims_success
        and not is_empty_return
    )


def _claim_of_success(facts: Facts, call: ToolCall, handler: nodes.ExceptHandler) -> Emission | None:
    body = call.in_try[-1].body
    for answer in facts.answers:
        is_in_body = (
            answer.site.source is call.site.source
            and body[0].site.span.line <= answer.site.span.line <= body[-1].site.span.end_line
        )
        depends = any(
            isinstance(o, Output) and o.call is call.invocation
            for o in answer.value.provenance.influences | answer.control
        )
        is_fixed = not depends or (
            bool(handler.body) and not any(isinstance(each, nodes.Jump) for each in handler.body)
        )
        if not is_in_body and is_fixed and claims.is_claim(answer):
            return answer
    return None
