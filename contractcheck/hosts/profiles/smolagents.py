"""smolagents' `CodeAgent` with its local executor, as of 1.26. An agent's extra imports are added with `imports`."""

from contractcheck.hosts.host import Host

_FROM_MATH = "ceil floor log exp sin cos tan asin acos atan atan2 degrees radians sqrt"
_BUILTINS = """print isinstance range float int bool str set list dict tuple round pow len sum max min abs enumerate zip
reversed sorted all any map filter ord chr next iter divmod callable getattr hasattr setattr issubclass type complex"""

HOST = Host(
    "smolagents",
    answer="final_answer",
    async_tools=False,
    # A lone dict whose keys are inputs is unpacked, so the style is left open.
    arguments=None,
    results="parsed",
    predefined=frozenset(_FROM_MATH.split()),
    imports=frozenset("collections datetime itertools math queue random re stat statistics time unicodedata".split()),
    protects_tools=True,
    reserved=frozenset(f"{_FROM_MATH} {_BUILTINS}".split()),
)
