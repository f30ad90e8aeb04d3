"""Shows a notebook to people as its cells' code. Its report has the file's JSON for code, as other programs need."""

from bisect import bisect_left
from dataclasses import replace

from contractcheck.project.notebook.cells import code_cells
from contractcheck.project.notebook.reports import Placed
from contractcheck.report import Report


def as_cells(report: Report) -> tuple[Report, str]:
    """The report with the cells, one below the other, as its code; and the Python they stand for, line for line."""
    shown: list[str] = []
    python: list[str] = []
    in_file: list[tuple[int, int]] = []
    in_view: list[tuple[int, int]] = []
    for cell in code_cells(report.code):
        shown.append(heading := f"# %% cell {cell.number}")
        python += [heading, cell.python]
        for line, text in enumerate(cell.text.split("\n"), 1):
            shown.append(text)
            in_file += [cell.place_in_file(line, column) for column in range(1, len(text) + 2)]
            in_view += [(len(shown), column) for column in range(1, len(text) + 2)]

    def placed(at: Placed) -> Placed:
        line, column = in_view[bisect_left(in_file, (at.line, at.column))]
        end_line, end_column = in_view[bisect_left(in_file, (at.end_line, at.end_column))]
        return replace(at, line=line, column=column, end_line=end_line, end_column=end_column)

    findings = [replace(placed(finding), trace=list(map(placed, finding.trace))) for finding in report.findings]
    return replace(report, code="\n".join(shown), findings=findings), "\n".join(python)
