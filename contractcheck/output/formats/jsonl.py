"""One report a line, in input order."""

import json
from collections.abc import Iterable
from typing import TextIO

from contractcheck.report import Report


def write(reports: Iterable[Report], out: TextIO) -> None:
    for report in reports:
        print(json.dumps(report.to_dict()), file=out)
