"""From Python source to its tools: the client that is asked for, what is marked as a tool, or else what is offered."""

from contractcheck.errors import InputError
from contractcheck.forms import did_you_mean
from contractcheck.registry.dialects import RegistrySource
from contractcheck.registry.python.clients import Clients
from contractcheck.registry.python.exports import Export, exports_of, offered
from contractcheck.registry.python.files import Files
from contractcheck.registry.python.linking import Linker
from contractcheck.registry.python.listings import Listings
from contractcheck.registry.python.marks import Declaration, Marks
from contractcheck.registry.python.module import ParsedModule
from contractcheck.registry.python.notes import Notes
from contractcheck.registry.python.signatures import Signatures
from contractcheck.registry.tool import Tool


def tools_in_source(source: RegistrySource) -> list[Tool]:
    linker = Linker(files := Files(source))
    exports = exports_of(linker)
    module = linker.module()
    notes, signatures = Notes(module, source), Signatures(module, source)
    clients = Clients(module, notes)
    if source.member:
        return list(map(signatures.tool, _chosen(module, clients, [each for tier in exports for each in tier], source)))
    marks = Marks(module, notes, is_package=files.is_package)
    listings = Listings(module, source, notes)
    if tools := [*map(signatures.tool, marks.declarations()), *listings.tools(marks.listings())]:
        return tools
    marks.refuse_a_server()
    if declarations := next(filter(None, (offered(module, clients, tier) for tier in exports)), None):
        return list(map(signatures.tool, declarations))
    if tools := list(listings.tools(marks.displays())):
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
