"""An error that rests on a callee which is only assumed to be a tool is a warning."""

from dataclasses import replace

from contractcheck.dataflow.domain.provenance import Output
from contractcheck.dataflow.domain.snapshots import Snapshot
from contractcheck.rule import Facts, Outcome, Rule


def softened(facts: Facts, rule: Rule, outcomes: list[Outcome]) -> list[Outcome]:
    assumed = [call for call in facts.calls if call.route.assumption]
    sites = {each.site for each in facts.assumptions} | {call.site for call in assumed}
    sites |= {site for call in assumed for each in call.arguments for site in (each.site, each.keyword_site) if site}
    is_all = bool(facts.assumptions) and len(assumed) == len(facts.calls) and rule.category != "program"

    def rests_on_one(outcome: Outcome) -> bool:
        value = getattr(outcome.about, "subject", None) or getattr(outcome.about, "value", outcome.about)
        origins = value.provenance.influences if isinstance(value, Snapshot) else ()
        places = {outcome.site, *(step.site for step in (*outcome.before, *outcome.after))}
        return is_all or bool(places & sites) or any(isinstance(o, Output) and o.call.is_assumed for o in origins)

    return [
        replace(each, strength="warning") if each.strength == "error" and rests_on_one(each) else each
        for each in outcomes
    ]
