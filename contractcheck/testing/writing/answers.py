"""What a program does with the scalars that it reaches, and how it gives its answer."""

from contractcheck.english.words import listing
from contractcheck.testing.values.samples import is_identifier
from contractcheck.testing.writing.literals import literal, plural, prose
from contractcheck.testing.writing.rows import end_comprehension
from contractcheck.testing.writing.script import Ref, Script
from contractcheck.testing.writing.spots import Slip

_CHANNELS = {
    "final_answer": "final_answer({})",
    "last-expression": "{}",
    "return": "return {}",
    "function": "NAME({})",
    "variable": "NAME = {}",
}


class AnswerLine:
    def __init__(self, script: Script) -> None:
        self._script = script
        self._parts: list[tuple[str, str]] = []

    def add(self, ref: Ref) -> None:
        script, choices = self._script, self._script.choices
        is_amount = len(ref.arms) == 1 and ref.arms[0].is_number and not is_identifier(ref.noun)
        if script.clauses:
            self._add_comprehension(ref, is_amount)
        elif script.is_at_top:
            self._parts.append((ref.noun, self._worked(script.bind(ref) if ref.acts else ref)))
        elif is_amount and not script.is_in_helper and choices.one_in(2):
            name = script.declare(f"total_{ref.noun}", "0")
            script.write(choices.pick([f"{name} += {ref.code}", f"{name} = {name} + {ref.code}"]))
            self._parts.append((f"sum of the {plural(ref.noun)}", name))
        elif all(arm.cls is str for arm in ref.arms) and ref.arms and not ref.acts and choices.one_in(4):
            name = script.declare(f"{ref.noun}_counts", "{}")
            script.write(f"{name}[{ref.code}] = {name}.get({ref.code}, 0) + 1")
            self._parts.append((f"count for each {ref.noun}", name))
        else:
            name = script.declare(plural(ref.noun), "[]")
            script.write(f"{name}.append({self._worked(ref)})")
            self._parts.append((plural(ref.noun), name))

    def _add_comprehension(self, ref: Ref, is_amount: bool) -> None:
        script = self._script
        if is_amount and not ref.acts and script.choices.one_in(2):
            code, noun = f"sum{end_comprehension(script, ref, '()').code}", f"{ref.noun}_total"
        elif [arm.cls for arm in ref.arms] == [str] and script.choices.one_in(3):
            code, noun = f'", ".join(sorted({end_comprehension(script, ref, "{}").code}))', plural(ref.noun)
        else:
            code, noun = end_comprehension(script, ref).code, plural(ref.noun)
        self.add(script.bind(Ref(code, (), noun)))

    def _worked(self, ref: Ref) -> str:
        """The value, perhaps after an operation that its type allows."""
        script, code = self._script, ref.code
        if len(ref.arms) != 1 or not ref.arms[0].is_scalar or not script.choices.one_in(3):
            return code
        if ref.arms[0].cls is str:
            sound = [f"{code}.strip()", f"{code}.upper()", f'"- " + {code}', f'{code}.replace("_", " ")']
            wrong = [f"round({code}, 2)", f"{code} + 1", f"{code}.keys()", f"{code}[{literal('name')}]"]
        elif ref.arms[0].is_number:
            sound = [f"round({code}, 2)", f'"{{:.2f}}".format({code})', f'"#" + str({code})', f"float({code})"]
            wrong = [f'"#" + {code}', f"{code}.strip()", f"len({code})"]
        else:
            sound, wrong = [f'("yes" if {code} else "no")'], [f"{code}.lower()"]
        return script.mark(script.choices.pick(sound), *(Slip("shape", "wrong-operation", each) for each in wrong))

    def give(self) -> None:
        script, codes = self._script, [code for _, code in self._parts]
        channel = _CHANNELS.get(script.host.answer_ways[0], "print({})").replace("NAME", str(script.host.answer_name))
        if not codes:
            script.write(channel.format('"Done."'))
            return
        nouns = list(dict.fromkeys(prose(noun) for noun, _ in self._parts))
        script.say(f"Tell me {listing(f'the {noun}' for noun in nouns)}.")
        form = script.choices.below(4)
        if form == 3 and script.host.allows_import("json"):
            answer = f"json.dumps([{', '.join(codes)}], default=str)"
        elif form == 2:
            names = [script.bind(Ref(code, (), noun)).code for noun, code in self._parts]
            answer = 'f"Found ' + " and ".join(f"{{{name}}}" for name in names) + '"'
        elif len(codes) == 1:
            answer = codes[0]
        elif len(nouns) < len(codes):
            answer = f"[{', '.join(codes)}]"
        else:
            answer = "{" + ", ".join(f"{literal(prose(noun))}: {code}" for noun, code in self._parts) + "}"
        typed_in = Slip("provenance", "invented-answer", literal(f"The {nouns[0]}: 731"), "731")
        script.write(channel.format(script.mark(answer, typed_in)))
