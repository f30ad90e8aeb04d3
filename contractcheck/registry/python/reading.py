"""From Python source to its tools: the client that is asked for, what is marked as a tool, or else what is offered."""

import gc

from contractcheck.errors import InputError
from contractcheck.forms import did_you_mean
from contractcheck.registry.dialects import RegistrySource
from contractcheck.registry.python.clients import USUAL_NAME, Clients
from contractcheck.registry.python.exports import Export, exports_of, offered
from contractcheck.registry.python.files import Files
from contractcheck.registry.python.linking import Linker
from contractcheck.registry.python.listings import Listings
from contractcheck.registry.python.literals import Literals
from contractcheck.registry.python.marks import Declaration, Marks
from contractcheck.registry.python.module import ParsedModule
from contractcheck.registry.python.notes import Notes
from contractcheck.registry.python.signatures import Signatures
from contractcheck.registry.tool import Tool


def tools_in_source(source: RegistrySource) -> list[Tool]:
    # The trees of a large package all stay to the end, and searching them for garbage takes most of the time.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        return _tools_in(source)
    finally:
        if was_collecting:
            gc.enable()


def _tools_in(source: RegistrySource) -> list[Tool]:
    linker = Linker(files := Files(source))
    exports = exports_of(linker)
    module = linker.module()
    notes, signatures = Notes(module, source), Signatures(module, source)
    clients = Clients(module, notes)
    if source.member:
        return list(map(signatures.tool, _chosen(module, clients, [each for tier in exports for each in tier], source)))
    literals = Literals(module, source.budget)
    marks, listings = Marks(module, notes, literals), Listings(module, source, notes, literals)
    if tools := [*map(signatures.tool, marks.declarations()), *listings.tools(marks.listings())]:
        for failure in marks.failures:
            if not files.is_package:
                raise failure
            notes.skip(failure)
        return tools
    declarations = next(filter(None, (offered(module, clients, tier) for tier in exports)), [])
    # In the many files of a client, some line is likely to look like a mark and be none.
    if not (files.is_package and any(each.namespace == USUAL_NAME for each in declarations)):
        marks.refuse_if_marked()
    if tools := list(map(signatures.tool, declarations) if declarations else listings.tools(marks.displays())):
        return tools
    raise InputError(f"{source.name}: defines no function, so no tool")


def _chosen(module: ParsedModule, clients: Clients, exports: list[Export], source: RegistrySource) -> list[Declaration]:
    linked = next((each.linked for each in exports if each.name == source.member), source.member)
    if instance := clients.made_by(module.values.get(linked)):
        return clients.tools(instance, source.member)
    if linked not in module.classes:
        advice = did_you_mean(source.member, [each.name for each in exports])
        raise InputError(f"{source.name}: defines no class or client `{source.member}`{advice}")
    if declarations := clients.tools(module.classes[linked]):
        return declarations
    raise InputError(f"{source.name}: `{source.member}` has no public method, so no tool")
