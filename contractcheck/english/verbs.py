"""The verbs for reading and for writing, and which of them a tool's name or description has."""

import re
from functools import lru_cache

from contractcheck.english.words import is_inflected, stem, stems_of, words_of

READ_VERBS = stems_of("""
    analyze browse calculate check compare compute convert count decode describe display estimate evaluate explain
    fetch filter find get inspect list load look lookup peek preview query quote read retrieve return scan search show
    summarize track translate validate view""")
ASKS_FOR_DATA = READ_VERBS | stems_of(
    "print tell give report answer say output name work sum round sort determine identify assess provide"
)
# These only find or confirm something, and make no new value of their arguments.
LOOK_UPS = stems_of("get read fetch check validate verify find")
# In a tool's name, these do not say what it lists.
LISTING = stems_of("list get search find fetch all")

# Each verb that writes stands here once, by what it does and by how much it says alone. A light verb names a tool
# only together with its object ("make a booking"); a strong one can mean nothing but a change.
_WRITES = {
    ("adds", "light"): "add create place post",
    ("adds", "strong"): "forward pay refund",
    ("adds", "plain"): """append book buy charge comment deposit fund insert invite notify purchase renew reply reserve
        schedule send submit transfer withdraw""",
    ("edits", "light"): "change edit mark modify set update",
    ("edits", "plain"): "patch",
    ("undoes", "strong"): "cancel delete",
    ("undoes", "plain"): "remove",
    ("signs in", "plain"): "authenticate login logout",
    ("other", "light"): "apply clear make move put save start turn write",
    ("other", "strong"): "archive assign rename reschedule restart trash",
    ("other", "plain"): """accept acknowledge activate adjust approve attach ban block capture checkout close commit
        complete copy deactivate decline deploy disable drop enable fill follow grant lock merge press publish push
        reboot register reject release reopen replace reset resolve restore revoke rollback scale sell share stop
        subscribe terminate unfollow unlock unsubscribe upload upsert void""",
}


def _writes(trait: str) -> frozenset[str]:
    return stems_of(" ".join(verbs for traits, verbs in _WRITES.items() if trait in traits))


WRITE_VERBS = stems_of(" ".join(_WRITES.values()))
ADDING, EDITING, UNDOING = _writes("adds"), _writes("edits"), _writes("undoes")
PAYING = stems_of("buy charge deposit fund order pay purchase refund transfer withdraw")
LIGHT_WRITES = _writes("light")
STRONG_WRITES = _writes("strong") | stems_of("erase email")
SESSION = _writes("signs in") | stems_of("auth connect disconnect session navigate select cd chdir")
# These choose what later calls act on, so that one call may mean something else after them.
SWITCHING = SESSION | stems_of("checkout switch use activate open enter go goto next advance focus")
# These end a piece of work, which may need them though no task says so.
FINISHING = SWITCHING | stems_of(
    "apply close commit complete confirm publish push reload release reset restart restore save stop submit unlock"
)
# At the start of a tool's name, these write, though their first word alone does not.
PHRASAL_WRITES = frozenset((verb, particle) for verb in ("check", "clock", "sign") for particle in ("in", "out"))
GIVING_BACK = ("return",)
# These compute as often as they write ("add two numbers"), so alone they say nothing.
MAY_COMPUTE = stems_of("add apply make")

TELLING = stems_of("send message email mail tell notify reply forward post comment ask say log report")

FILLERS = stems_of("to from by for of in on with the a all new api tool")
# Words that any task may use, whichever tool it needs.
GENERAL = (ASKS_FOR_DATA | WRITE_VERBS | FILLERS) - stems_of("translate convert decode")

# Used only to stay silent: any of these in a task is support for a tool that is named with another of its line.
_RELATED = [
    stems_of(line)
    for line in """\
create add make open new file raise start register submit log schedule book place set write draft put post save record
create add insert append invite
delete remove cancel drop clear trash discard erase purge void revoke archive rid wipe clean scrap kill take
remove unfollow unsubscribe
update edit change set modify adjust rename mark move turn switch fix bump raise lower make put patch replace correct
update move reschedule
send message email mail tell notify reply forward post ping text remind say share write answer know comment thank ask
buy purchase order place book reserve checkout sell get
pay charge transfer send settle bill move capture
fund deposit add top put
close resolve complete finish done
start activate enable turn switch restart reboot run engage
stop deactivate disable turn switch terminate shut pause
assign give hand reassign
copy duplicate backup back
move rename put archive
fill put add top refill
login authenticate""".splitlines()
]
_VERBS = READ_VERBS | WRITE_VERBS
KNOWN_VERBS = _VERBS.union(*_RELATED)
# In `post_get` or `comment_delete`, the first word is the noun.
_NEVER_NOUNS = stems_of("get fetch retrieve create delete remove")
# After the first sentence, these describe the signature and not the work.
_SIGNATURE_VERBS = stems_of("return accept")
_SENTENCE_START = re.compile(r"(?:^|[.:]\s+)(\w+)")
_OPENING_SENTENCES = 4


@lru_cache(maxsize=4096)
def named_verb(name: str) -> str | None:
    """The stem of the verb in a tool's name. A verb is written bare: `books` and `booking` are nouns."""
    bare = [stem(word) for word in words_of(name.rpartition(".")[2]) if not is_inflected(word)]
    verbs = [verb for verb in bare if verb in _VERBS]
    if (
        len(verbs) > 1
        and verbs[-1] == bare[-1]
        and verbs[0] not in READ_VERBS | _NEVER_NOUNS
        and verbs[-1] in _NEVER_NOUNS
    ):
        return verbs[-1]
    return verbs[0] if verbs else None


def described_verb(description: str) -> str | None:
    """The stem of the first verb that opens a sentence."""
    for at, word in enumerate(_SENTENCE_START.findall(description.strip())[:_OPENING_SENTENCES]):
        verb = stem(word.lower())
        if verb in _VERBS and not (at and verb in _SIGNATURE_VERBS):
            # A later sentence is as often advice ("Set `deep` to ...") as the work, unless a label introduces it.
            return verb if not at or verb in READ_VERBS or re.search(rf":\s+{word}\b", description) else None
    return None


@lru_cache(maxsize=8192)
def verbs_in(name: str, description: str) -> frozenset[str]:
    """A name of one word is taken for a verb, whatever the word."""
    words = words_of(name.rpartition(".")[2])
    own = named_verb(name) or (stem(words[0]) if len(words) == 1 else None)
    described = described_verb(description)
    return frozenset(verb for verb in (own, described if described in WRITE_VERBS else None) if verb)


def is_used_as_verb(name: str, description: str) -> bool:
    return bool(re.search(rf"(?:^|[.:]\s+){re.escape(name)}s? (?:a|an|the)\b", description, re.IGNORECASE))


def related(verbs: frozenset[str]) -> frozenset[str]:
    return verbs.union(*(group for group in _RELATED if group & verbs))
