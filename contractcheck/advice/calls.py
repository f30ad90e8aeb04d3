"""How to write a call that does not match its tool's signature, or the host's style."""

from contractcheck.advice.fields import fields_of
from contractcheck.dataflow.facts import Argument, Coroutine, NeedlessAwait, ToolCall
from contractcheck.english.nouns import are_opposed
from contractcheck.english.spelling import is_respelling, may_mean, meant_name
from contractcheck.english.words import names, stems_of, words_of
from contractcheck.program import editing, usage
from contractcheck.program.editing import Edits
from contractcheck.registry.effects import Effect
from contractcheck.registry.tool import Parameter
from contractcheck.rule.facts import Facts
from contractcheck.rule.remedies import Help, Remedy
from contractcheck.shapes.fit import fit

# A description says what its parameter is within so many words; later ones are about other things.
_DEFINING_WORDS = 3
# Each is compared with every parameter.
_MOST_MATCHED = 16


def meant_parameters(call: ToolCall) -> dict[Argument, Parameter]:
    """For each unknown keyword, the free parameter that there is reason to think it stands for, or belongs in."""
    if not call.unknown:
        return {}
    free = {parameter.name: parameter for parameter in _free(call)}
    meant, unknown = {}, call.unknown[:_MOST_MATCHED]
    for argument in unknown:
        if near := meant_name(argument.keyword or "", free, stems_of(call.tool.name)):
            meant[argument] = free[near]
    missing = [parameter for parameter in call.missing if parameter not in meant.values()]
    for argument in unknown:
        options = [parameter for parameter in missing if _may_stand_for(argument, parameter)]
        if argument not in meant and len(options) == 1:
            meant[argument] = options[0]
    claimed = list(meant.values())
    inside = {each: holder for holder in missing for each in unknown if each.keyword in fields_of(holder.schema.shapes)}
    return inside | {argument: parameter for argument, parameter in meant.items() if claimed.count(parameter) == 1}


def _free(call: ToolCall) -> list[Parameter]:
    given = {argument.parameter for argument in call.arguments}
    return [parameter for parameter in call.tool.parameters if parameter.takes_keyword and parameter not in given]


def _may_stand_for(argument: Argument, parameter: Parameter) -> bool:
    """That one name is unknown and one is missing shows nothing: `sender` is no `recipient`."""
    keyword = argument.keyword
    if not keyword or are_opposed(keyword, parameter.name) or fit(argument.value, parameter.schema).fails:
        return False
    opening = " ".join(words_of(parameter.schema.description)[:_DEFINING_WORDS])
    is_defined_so = stems_of(keyword) <= stems_of(opening)
    return may_mean(keyword, parameter.name) or is_defined_so or is_respelling(argument.spelled or "", parameter.name)


def for_unknown_keywords(
    facts: Facts, call: ToolCall, here: list[Argument], meant: dict[Argument, Parameter]
) -> Remedy:
    """`here` are the keywords that share a place, as the keys of one dict do."""
    remedies = [_for_keyword(facts, call, argument, meant.get(argument)) for argument in here]

    def edits() -> Edits:
        each = [remedy.edits() for remedy in remedies]
        return sum(each, ()) if all(each) else ()

    help = "; ".join(dict.fromkeys(remedy.help for remedy in remedies))
    made_for = (call,) if any(remedy.edits is not tuple for remedy in remedies) else ()
    return Remedy(help, edits, made_for, all(remedy.safe for remedy in remedies))


def _for_keyword(facts: Facts, call: ToolCall, argument: Argument, meant: Parameter | None) -> Remedy:
    keyword, site = argument.keyword, argument.keyword_site or argument.site
    if keyword is None:
        return Remedy("pass the values by position")
    if same := next((parameter for parameter in call.tool.parameters if parameter.name == keyword), None):
        is_list = same.is_variadic and fit(argument.value, same.schema).fails
        help = f"pass `{keyword}` by position" + f", as `*{argument.value.code}`" * is_list
        earlier = call.tool.parameters[: call.tool.parameters.index(same)]
        help += ", and the arguments before it too" * any(
            each.keyword and each.parameter in earlier for each in call.arguments
        )
        return Remedy(help, lambda: editing.pass_by_position(site, "*" * is_list))
    holders = [parameter for parameter in call.tool.parameters if keyword in fields_of(parameter.schema.shapes)]
    if holders and not (meant and is_respelling(keyword, meant.name)):
        help = f"`{keyword}` is a key of {names((each.name for each in holders), 'or')}: pass it inside that dict"
        is_new = len(holders) == 1 and holders[0] in _free(call)
        return Remedy(help, lambda: editing.pass_inside(site, holders[0].name) if is_new else ())
    if meant is None:
        # Without it the call may do more than was meant, as it would without a `dry_run` or a filter.
        other = "use a parameter that means the same, if there is one, or " * bool(_free(call))
        return Remedy(f"{other}get its effect in another way; leave it out only if nothing depends on it")

    def edits() -> Edits:
        written = usage.written_at(site, (), follows=facts.analysis.is_finished) or site
        return editing.rename_keyword(site, meant.name) or editing.rename_dict_key(written, keyword, meant.name)

    is_safe = facts.host.unknown_keywords == "raise" and is_respelling(keyword, meant.name)
    return Remedy(f"write `{meant.name}` in place of `{keyword}`", edits, safe=is_safe)


def for_surplus(call: ToolCall) -> Help:
    free = _free(call)
    fitting = [each for each in free if not fit(call.surplus[0].value, each.schema).fails]
    options = ([each for each in free if each.required], free, fitting if len(call.surplus) == 1 else [])
    meant = next((each for each in options if len(each) == len(call.surplus)), None)
    if meant and not call.open_reason:
        pairs = list(zip(meant, call.surplus, strict=True))
        help = f"pass by keyword: {names(parameter.passed_as(each.value.code) for parameter, each in pairs)}"
        return Remedy(help, lambda: _by_keyword(pairs), (call,))
    if free:
        return f"pass by keyword what is meant for {names((each.name for each in free), 'or')}"
    return "pass only what the signature has a place for"


def _by_keyword(pairs: list[tuple[Parameter, Argument]]) -> Edits:
    each = [editing.pass_by_keyword(argument.site, parameter.name) for parameter, argument in pairs]
    return sum(each, ()) if all(each) else ()


def for_style(facts: Facts, call: ToolCall) -> Help:
    style, dispatcher = call.wanted_style, next(iter(facts.host.dispatchers), None)
    if style == "member":
        return _as_member(facts, call)
    if style == "dispatcher" and (call.route.dispatcher or facts.host.arguments == "keywords"):
        pairs = [(each.name, "..." if each.is_spread else each.value.code) for each in call.arguments]
        in_dict = "{" + ", ".join(f'"{name}": {code}' for name, code in pairs) + "}"
        parts = [f"{name}={code}" for name, code in pairs] if facts.host.arguments == "keywords" else [in_dict]
        written = ", ".join([f'"{call.tool.name}"', *parts])
        return f"write `{call.route.dispatcher or dispatcher}({written})`"
    if call.repeated or any(not each.keyword and (each.is_spread or not each.parameter) for each in call.arguments):
        form = (
            f'`{dispatcher}("{call.tool.name}", {{...}})`, with'
            if style == "dispatcher"
            else f"`{call.name}(...)` with"
        )
        return f"write {form} each argument under its parameter's name" + ", in one dict" * (style == "dict")
    given = [(each.name, "..." if each.is_spread else each.value.code) for each in call.arguments]
    by_position = [(each.parameter, each) for each in call.arguments if each.parameter and not each.keyword]
    if style in ("dict", "dispatcher"):
        entries = "{" + ", ".join(f'"{name}": {code}' for name, code in given) + "}"
        through = (dispatcher, call.tool.name) if style == "dispatcher" and dispatcher else None
        written = f'{dispatcher}("{call.tool.name}", {entries})' if through else f"{call.name}({entries})"
        keys = [parameter.name for parameter, _ in by_position]
        return Remedy(f"write `{written}`", lambda: editing.pass_as_dict(call.site, keys, through), (call,))
    written = ", ".join(
        each.parameter.passed_as(code) if each.parameter else f"{name}={code}"
        for each, (name, code) in zip(call.arguments, given, strict=True)
    )
    # Otherwise the names rest on the order of a schema's properties.
    named, required = [each for each, _ in by_position], [each for each in call.tool.parameters if each.required]
    is_certain = call.tool.is_async is not None or len(call.tool.parameters) == 1 or named == required[:1] == required

    def edits() -> Edits:
        return _by_keyword(by_position) if by_position else editing.spread(call.arguments[0].site, "**")

    return Remedy(
        f"write `{call.name}({written})`", edits if call.arguments else tuple, (call,), is_certain and bool(named)
    )


def _as_member(facts: Facts, call: ToolCall) -> Help:
    modules, name = sorted(facts.host.tool_modules), call.name.partition(".")[0]
    if len(modules) != 1:
        holders = names(modules or sorted(facts.host.clients), "or")
        return f"import it from {holders}" if modules else f"call it as a method of {holders or 'its client'}"
    statement = f"from {modules[0]} import {name}"
    return Remedy(f"add `{statement}`", lambda: editing.add_import(call.site.source, statement))


def for_missing_await(facts: Facts, coroutine: Coroutine) -> Remedy:
    """Unsafe where it starts work that a program may have run well without."""
    site, tool = coroutine.site, facts.registry.get(coroutine.name)
    is_used = site not in facts.analysis.discarded and any(
        call.invocation in facts.results_used for call in facts.calls_by_site.get(site, ())
    )

    def edits() -> Edits:
        # A host with plain tools may not run a top-level `await` at all.
        return () if facts.host.async_tools is False and usage.is_top_level(site) else editing.add_await(site)

    help = f"write `await {coroutine.name}(...)`, in brackets if its result is indexed"
    return Remedy(help, edits, (site,), safe=tool is not None and tool.effect is not Effect.WRITE and is_used)


def for_needless_await(found: NeedlessAwait) -> Remedy:
    help = f"remove `await`, and use the result of `{found.tool.python_name}` as it is"
    return Remedy(help, lambda: editing.drop_await(found.site), (usage.awaited_at(found.site),), safe=True)
