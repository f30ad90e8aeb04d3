"""Help, messages, comments and the manual use the field's words: fix, fail, ignore, check against."""

import re

from tests.support import ROOT

FOLDERS = ("docs", "contractcheck", "rubric_rules", "benchmarks", "examples")
EXEMPT = ("english",)
AVOIDED = re.compile(
    r"""(?<![a-z])(
        mend(s|ed|ing)? | fruitless | house's
        | shuts?[ _]the[ _]gate | gate[ _]([a-z]+[ _]){0,2}shut
        | pass(es|ed|ing)?[ _]over
        | (holds?|held|holding)[ _]([a-z']+[ _]){0,3}against
        | (a|no|own)[ _]say
        | (bears?|bore|borne)[ _]out
    )(?![a-z])""",
    re.I | re.X,
)


def test_no_private_words():
    files = [ROOT / "README.md", ROOT / "Makefile", ROOT / "action.yml"]
    files += [path for folder in FOLDERS for kind in ("py", "md") for path in (ROOT / folder).rglob(f"*.{kind}")]
    found = [
        f"{path.relative_to(ROOT)}: {match[0]}"
        for path in files
        if not set(EXEMPT) & set(path.relative_to(ROOT).parts)
        for match in AVOIDED.finditer(path.read_text(encoding="utf-8"))
    ]
    assert found == []
