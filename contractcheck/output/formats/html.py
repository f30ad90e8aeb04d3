"""One page that needs no other file and no network."""

from collections.abc import Iterable
from typing import TextIO

from contractcheck.report import Report

NEEDS = ("fixes", "graph", "plan", "cells")


def write(reports: Iterable[Report], out: TextIO) -> None:
    from contractcheck.output.page.document import document

    out.writelines(document(reports))
