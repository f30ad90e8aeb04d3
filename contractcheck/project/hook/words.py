"""Splits a shell's command line into simple commands. Nothing is expanded or run."""

import re

# Stands for what the shell fills in. To the analysis, such a name is a value that only the host knows.
FILLED_IN = "__shell__"

_OPERATOR = re.compile(r"\d*(?:<<<|<<-?|<&|<|>&|>>|>\||>)|&>>?|\|\||\|&?|&&|[;&()\n]")
_PLAIN = re.compile(r"""[^\s'"\\$`|&;()<>]+""")
_VARIABLE = re.compile(r"\$(?:\{[^}]*\}|[A-Za-z_]\w*|[\d@*#?$!-])|`[^`]*`")


class Command:
    def __init__(self, piped_from: "Command | None" = None, depth: int = 0) -> None:
        self.words: list[str] = []
        self.piped_from = piped_from
        # How many subshells it stands in.
        self.depth = depth
        # Standard input as a here-document or a here-string gives it, or the file that it comes from.
        self.text: str | None = None
        self.reads: str | None = None
        self.writes: str | None = None
        self.appends = False


def commands_in(line: str) -> list[Command]:
    """Those within `$(...)` too."""
    reader = _Reader(line, [])
    reader.read()
    return reader.found


class _Reader:
    def __init__(self, line: str, found: list[Command]) -> None:
        self._line, self._at, self.found = line, 0, found

    def read(self, outer: int = 0) -> None:
        """To the end, or to the bracket that closes a substitution."""
        line, depth, documents = self._line, outer, []
        command = Command(depth=depth)
        while self._skip_blanks():
            if not (operator := _OPERATOR.match(line, self._at)):
                command.words.append(self._word())
                continue
            self._at, symbol = operator.end(), operator[0]
            if "<" in symbol or ">" in symbol:
                self._skip_blanks()
                start, target, symbol = self._at, self._word(), symbol.removeprefix("0").removeprefix("1")
                if symbol in ("<<", "<<-"):
                    documents.append((command, target, symbol == "<<-", line[start : self._at] == target))
                elif symbol == "<<<":
                    command.text = f"{target}\n"
                elif symbol == "<":
                    command.reads = target
                elif symbol in (">", ">>", ">|"):
                    command.writes, command.appends = target, symbol == ">>"
                continue
            while symbol == "\n" and documents:
                self._document(*documents.pop(0))
            if symbol == ")" and outer and depth == outer:
                break
            depth = max(depth + (symbol == "(") - (symbol == ")"), 0)
            if command.words or symbol != "\n":
                self.found.append(command)
                command = Command(command if symbol in ("|", "|&") else None, depth)
        self.found.append(command)

    def _skip_blanks(self) -> bool:
        line = self._line
        while self._at < len(line):
            if line[self._at] == "#":
                self._at = self._next("\n")
            elif line.startswith("\\\n", self._at):
                self._at += 2
            elif line[self._at] != "\n" and line[self._at].isspace():
                self._at += 1
            else:
                return True
        return False

    def _next(self, character: str) -> int:
        return found if (found := self._line.find(character, self._at)) >= 0 else len(self._line)

    def _word(self) -> str:
        line, parts = self._line, []
        while self._at < len(line):
            first = line[self._at]
            if plain := _PLAIN.match(line, self._at):
                parts.append(plain[0])
                self._at = plain.end()
            elif first == "'":
                self._at += 1
                parts.append(line[self._at : (end := self._next("'"))])
                self._at = end + 1
            elif first == '"':
                self._at += 1
                parts.append(self._expanded('"'))
            elif first == "\\":
                parts.append(line[self._at + 1 : self._at + 2].strip("\n"))
                self._at += 2
            elif escaped := re.compile(r"\$'((?:[^'\\]|\\.)*)'", re.DOTALL).match(line, self._at):
                parts.append(escaped[1].encode("latin-1", "backslashreplace").decode("unicode_escape", "replace"))
                self._at = escaped.end()
            elif first in "$`":
                parts.append(self._expansion())
            else:
                break
        return "".join(parts)

    def _expanded(self, closer: str) -> str:
        """Within double quotes; with no `closer`, a here-document whose delimiter is not quoted."""
        line, parts = self._line, []
        while self._at < len(line) and line[self._at] != closer:
            first, second = line[self._at], line[self._at + 1 : self._at + 2]
            if first in "$`":
                parts.append(self._expansion())
            elif first == "\\" and second and second in f"$`\\\n{closer}":
                parts.append(second.strip("\n"))
                self._at += 2
            else:
                parts.append(first)
                self._at += 1
        self._at += 1
        return "".join(parts)

    def _expansion(self) -> str:
        if self._line.startswith("$(", self._at):
            self._at, first = self._at + 2, len(self.found)
            self.read(outer=1)
            inner = [each for each in self.found[first:] if each.words]
            is_document = len(inner) == 1 and inner[0].words == ["cat"] and inner[0].text is not None
            return str(inner[0].text).rstrip("\n") if is_document else FILLED_IN
        found = _VARIABLE.match(self._line, self._at)
        self._at = found.end() if found else self._at + 1
        return FILLED_IN if found else self._line[self._at - 1]

    def _document(self, command: Command, delimiter: str, strips_tabs: bool, expands: bool) -> None:
        lines = []
        while self._at < len(self._line):
            text = self._line[self._at : (end := self._next("\n"))]
            self._at, text = end + 1, text.lstrip("\t") if strips_tabs else text
            if text == delimiter:
                break
            lines.append(f"{text}\n")
        body = "".join(lines)
        command.text = _Reader(body, self.found)._expanded("") if expands else body  # noqa: SLF001
