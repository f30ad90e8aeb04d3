"""`{"reports": [...]}`"""

import json
from collections.abc import Iterable
from typing import TextIO

from contractcheck.report import Report


def write(reports: Iterable[Report], out: TextIO) -> None:
    print(json.dumps({"reports": [report.to_dict() for report in reports]}, indent=2), file=out)
