"""All that is taken to hold of a tool without being declared, for a person to review."""

from contractcheck.english.descriptions import SAYS_IDEMPOTENT
from contractcheck.english.lists import sentences_of
from contractcheck.registry.clauses import Clause, Clauses
from contractcheck.registry.effects import Effect, annotated_idempotence, effect_sentence
from contractcheck.registry.origins import Basis, Origin
from contractcheck.registry.paging import paging_as_json
from contractcheck.registry.registry import Registry
from contractcheck.registry.tool import Tool


def inferred_clauses(registry: Registry, tool: Tool) -> list[Clause]:
    clauses = [*registry.clauses(tool)]
    switched_off = {each.place for each in tool.contract.clauses if each.value is None}
    if tool.effect_origin is not Origin.DECLARED and tool.effect is not Effect.UNKNOWN:
        clauses.append(_described("effect", tool.effect.value, effect_sentence(tool.name, tool.description)))
    if (
        tool.effect is not Effect.READ
        and tool.is_idempotent is not None
        and annotated_idempotence(tool.annotations) is None
    ):
        said = next(filter(SAYS_IDEMPOTENT.search, sentences_of(tool.description)), tool.name)
        clauses.append(_described("idempotent", tool.is_idempotent, said))
    if paging := tool.paging:
        clauses.append(
            _described("paging", paging_as_json(paging), ", ".join(p.name for p in (paging.position, paging.size) if p))
        )
    if tool.presumed_result:
        clauses.append(tool.presumed_result)
    in_force = (each for each in Clauses(clauses) if not each.basis.is_declared and each.place not in switched_off)
    return [each for each in in_force if each.key != "returns" or tool.presumed_output]


def _described(key: str, value: object, sentence: str) -> Clause:
    return Clause(key, value, basis=Basis(Origin.DESCRIBED, sentence))
