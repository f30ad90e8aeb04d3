"""The part of Python that Monty runs, as of pydantic-monty 1.7. Several hosts use it as their sandbox.

It gains modules with each release, and a host may add its own, so `imports` is left open.
"""

from contractcheck.hosts.host import Host

_BUILTINS = """abs all any bin bool bytes chr complex dict divmod enumerate eval exec filter float format frozenset
getattr hasattr hash hex id int isinstance issubclass iter len list locals map max min next object oct open ord pow
print property range repr reversed round set setattr slice sorted str sum tuple type zip"""
_UNSUPPORTED = """async-for async-with builtin-subclass class-body-statement del except-star metaclass method-decorator
template-string type-alias yield"""

MONTY = Host(builtins=frozenset(_BUILTINS.split()), unsupported=frozenset(_UNSUPPORTED.split()))
