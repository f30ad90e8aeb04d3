"""The pytest plugin. It loads in every pytest run of whoever installs us, so it imports nothing until it is used."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from contractcheck.report import Report


@pytest.fixture(scope="session")
def assert_contracts() -> "Callable[..., Report]":
    """`assert_contracts(code, registry, task=None, *, host=None, rubric=None, fail_on="error")`"""
    from contractcheck.testing.assertions import assert_contracts

    return assert_contracts
