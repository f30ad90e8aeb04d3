"""What the words in the name of a parameter, a field or a variable say of its value."""

from functools import lru_cache

from contractcheck.english.words import stem, stems_of

ID, TOKEN, INPUT = stems_of("id"), stems_of("token"), stems_of("input")
SECRETS = TOKEN | stems_of("password secret")
# An id for one of these is the program's to make up.
SELF_CHOSEN_IDS = stems_of("idempotency request client page")
# What one thing is to another, as in `parent_id`.
ROLES = stems_of(
    "parent child manager owner author assignee reporter creator sender next previous related root default"
)
_PROSE = stems_of("note description comment body text")
FREE_TEXT = _PROSE | stems_of("query search content message subject title name label pattern idempotency")
# No tool takes one of these in place of an id.
NON_IDENTIFYING = _PROSE | stems_of("status state type kind summary")
# A print with one of these shows a result's form, and not its content.
CHARACTERS = stems_of("character char letter digit symbol vowel consonant spell initial")
# The last word of a parameter that says which thing is meant, and of one that holds text for a reader.
ADDRESSES = stems_of("id uuid path file filename folder directory name url uri email branch ref key source destination")
PROSE = stems_of("message subject comment prompt question description summary reason note title")
KEYS = stems_of("field column attribute property")
STRUCTURE = stems_of("key field char character length len size byte")

# An argument that picks out a few rows, which one page is likely to hold.
SEARCH_TERMS = ID | stems_of("query q search term keyword text name title email phone")
# A parameter that narrows a search by what the rows are like, unless it says what to leave out or to show.
CRITERIA = stems_of(
    "filter preference feature amenity facility requirement criteria tag label category genre colour color"
)
NOT_CRITERIA = stems_of("exclude ignore skip not pattern field column sort order expression")
RECIPIENTS, LINKS = stems_of("to recipient address"), stems_of("link href")
QUERIES = stems_of("query search pattern")
NEGATIONS = stems_of("no not non without")
# What a person calls a thing by, and no tool does.
CAPTIONS = stems_of("title subject filename headline caption")
# Keys and words that hold things of any kind.
WRAPPERS = stems_of("result data item row record entry value node edge hit match object content detail info list")
# Each line has words that one registry may use for the same thing.
_ONE_THING = [
    stems_of(line)
    for line in """\
user member person people contact customer client owner employee staff author assignee account profile friend agent
file document doc folder directory page note attachment sheet spreadsheet block
message email mail draft thread post reply comment tweet
ticket issue task bug case pull
event meeting appointment booking reservation
product item article listing variant sku
channel conversation chat room group
order purchase transaction payment charge""".splitlines()
]

MONEY = stems_of("amount price cost total fee")
QUANTITIES = MONEY | stems_of("balance salary payment cent quantity qty rate budget fare tip share unit")
RATIOS = stems_of("rate ratio percent percentage pct discount share level factor")
# A parameter that says how to read the number in another.
UNIT_CHOICES = stems_of("unit type kind mode")
BOUNDS = stems_of("start end from to since until before after min max begin")

# Numbers that say how to fetch or show something, and which a program is free to choose.
_SETTINGS = stems_of("""
    page limit offset size max maximum min minimum top per timeout retry retries precision decimal digit place depth
    level index position priority zoom radius width height indent line version interval batch skip first last k n
    results base seed threshold tolerance ttl""")

# The two ends of a transfer.
_DIRECTIONS = (
    stems_of("from source src origin sender base in input old departure depart"),
    stems_of("to destination dest dst target receiver recipient out output new arrival arrive into"),
)
# Before a value in a task, these are ordinary prepositions and name no direction.
PARTICLES = ("in", "out")
_SYNONYMS = (*_DIRECTIONS, stems_of("message text body content"), stems_of("amount quantity count shares"))
_ABBREVIATIONS = {
    **dict.fromkeys(("pw", "pwd", "passwd"), "password"),
    **{"user": "username", "qty": "quantity", "msg": "message", "temp": "temperature", "desc": "description"},
    **{"lat": "latitude", "lon": "longitude", "lng": "longitude"},
}
_SHORTEST_MEANINGFUL = 4


@lru_cache(maxsize=4096)
def is_setting(name: str) -> bool:
    stems = stems_of(name)
    return bool(stems & _SETTINGS) and not stems & QUANTITIES


@lru_cache(maxsize=4096)
def is_placeholder(name: str) -> bool:
    """Whether it says nothing about what is passed, as the names in `add(a, b)` and `double(value)` do."""
    return len(name) < _SHORTEST_MEANINGFUL or bool(stems_of(name) & stems_of("id value number"))


@lru_cache(maxsize=4096)
def senses_of(name: str) -> frozenset[object]:
    """A name's stems, with abbreviations written out, and each group of synonyms that has one of them."""
    stems = {stem(_ABBREVIATIONS[each]) if each in _ABBREVIATIONS else each for each in stems_of(name) if len(each) > 1}
    return frozenset({*stems, *(group for group in _SYNONYMS if stems & group)})


def are_opposed(name: str, other: str) -> bool:
    """Whether they name the two ends of a transfer, as `sender` and `recipient` do."""
    mine, theirs = (senses_of(each).intersection(_DIRECTIONS) for each in (name, other))
    return bool(mine and theirs) and mine != theirs


@lru_cache(maxsize=4096)
def has_direction(name: str) -> bool:
    return not senses_of(name).isdisjoint(_DIRECTIONS)


def names_other_than_id(name: str) -> bool:
    """Whether it is something that a thing is looked up or made by, and that is not its id."""
    return bool(stems_of(name) & stems_of("name username title email number phone address"))


def may_be_one_thing(stems: frozenset[str], others: frozenset[str]) -> bool:
    return bool(stems & others) or any(stems & group and others & group for group in _ONE_THING)
