"""smolagents' `CodeAgent` with its local executor, read from 1.26.

An agent's extra imports are added with `imports`, and its extra functions with `predefined`.
"""

from contractcheck.hosts.host import Host

_FROM_MATH = "ceil floor log exp sin cos tan asin acos atan atan2 degrees radians sqrt"
_BUILTINS = """print isinstance range float int bool str set list dict tuple round pow len sum max min abs enumerate zip
reversed sorted all any map filter ord chr next iter divmod callable getattr hasattr setattr issubclass type complex"""
_REFUSED = """async async-for async-with chosen-callee class-body-statement del-attribute dict-spread dunder-attribute
except-star global match matrix-product nonlocal template-string top-level-return type-alias walrus yield"""
# It binds nothing, skips the `else`, runs the loops one after the other, and nests what should be spread.
_RUN_WRONGLY = "list-target loop-else nested-generator sequence-spread"

HOST = Host(
    "smolagents",
    answer="final_answer",
    protects_answer=True,
    async_tools=False,
    # A lone dict whose keys are inputs is unpacked, so the style is left open.
    arguments=None,
    results="parsed",
    predefined=frozenset(_FROM_MATH.split()),
    imports=frozenset("collections datetime itertools math queue random re stat statistics time unicodedata".split()),
    exact_imports=True,
    protects_tools=True,
    reserved=frozenset(f"{_FROM_MATH} {_BUILTINS}".split()),
    builtins=frozenset(_BUILTINS.split()),
    unsupported=frozenset(f"{_REFUSED} {_RUN_WRONGLY} star-target".split()),
    # It ignores decorators, metaclasses and such parameters, and its jumps are exceptions that a handler can catch.
    unreliable=frozenset({"decorator", "jump-in-try", "metaclass", "special-parameter"}),
)
