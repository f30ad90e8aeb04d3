"""`{"reports": [...]}`"""

from collections.abc import Iterable
from typing import TextIO

from contractcheck.output.streaming import write_array
from contractcheck.report import Report


def write(reports: Iterable[Report], out: TextIO) -> None:
    out.write('{"reports": ')
    write_array((report.to_dict() for report in reports), out)
    out.write("}\n")
