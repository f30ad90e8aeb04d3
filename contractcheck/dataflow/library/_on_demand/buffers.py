"""What text is written to and read from: files, `io`'s buffers and `hashlib`'s digests."""

from collections.abc import Hashable
from posixpath import normpath

from contractcheck.dataflow.domain.heap import Items
from contractcheck.dataflow.domain.provenance import Opaque, Provenance
from contractcheck.dataflow.domain.values import NONE_VALUE, NOTHING, Value, constant
from contractcheck.dataflow.facts import Mistake, Misuse
from contractcheck.dataflow.library.model import LibraryCall, NotModelled, model
from contractcheck.dataflow.library.text import Encoded
from contractcheck.dataflow.python.failures import doubt, fail
from contractcheck.shapes.shape import INT, STR, Const, Scalar

MAX_FILES = 32
STREAM = "io.IOBase"

_FROM_A_FILE = Provenance(frozenset({Opaque("a file")}), copied=False)


def _stream(call: LibraryCall, text: Value, is_file: bool = False) -> Value:
    """`unread` is what a read would give, and `stamp` tells whether other code has run since the last write."""
    return call.new_object(STREAM, text=text, unread=text, stamp=_stamp(call) if is_file else NOTHING)


def _stamp(call: LibraryCall) -> Value:
    return constant(call.m.world.invocations + call.m.world.unseen_calls)


def _data(call: LibraryCall, index: int, cls: type) -> Value:
    data, site, action = call.value(index), call.at(index).site, f"passed to `{call.short_name}`"
    doubt(call.m, data, site, action)
    if not any(shape.python_type in (cls, None) for shape in data.shapes):
        remedy = "turn it into text first" if cls is str else "it takes bytes, such as `.encode()` makes of text"
        return fail(call.m, data, site, action, remedy=remedy).narrowed([Scalar(cls)])
    return data.narrowed([Scalar(cls)]) if any(shape.python_type is not cls for shape in data.shapes) else data


@model("io.StringIO", "io.BytesIO")
def _buffer(call: LibraryCall) -> Value:
    cls = str if call.short_name == "StringIO" else bytes
    if call.given(None, "initial_value") or call.given(None, "initial_bytes"):
        raise NotModelled
    return _stream(call, _data(call, 0, cls) if call.optional(0) else constant(cls()))


@model("open", "io.open", "pathlib.Path.open")
def _open(call: LibraryCall) -> Value:
    m, path, mode = call.m, call.value(0, "file"), call.text(1, "mode", default="r")
    if all(shape.python_type in (dict, list, float, type(None)) for shape in path.shapes):
        return fail(m, path, call.at(0, "file").site, "opened as a file")
    m.recorder.consume(path.provenance.influences)
    # A path that is computed is known by what it is made of.
    name = normpath(str(path.constant.value)) if path.constant else path.provenance.origins
    cls = bytes if "b" in mode else str
    earlier = _written(call, name)
    # What is read from a file that is not known may be what was written to any.
    others = (_written(call, each) for each in m.world.files if not isinstance(each, str) or not path.constant)
    text = Value((Scalar(cls),), m.provenance_of(earlier, path, *others).join(_FROM_A_FILE))
    if mode.strip("bt") == "r":
        is_fresh = earlier.shapes and call.held("stamp", earlier).shapes == _stamp(call).shapes
        is_same_kind = is_fresh and all(shape.python_type is cls for shape in call.held("text", earlier).shapes)
        return _stream(call, call.held("text", earlier) if is_same_kind else text, is_file=True)
    m.world.unseen_calls += not path.constant
    file = _stream(call, constant(cls()) if "w" in mode else text, is_file=True)
    if len(earlier.shapes) >= MAX_FILES or len(m.world.files) >= MAX_FILES:
        raise NotModelled
    m.world.files = {**m.world.files, name: earlier.join(file)}
    return file


def _written(call: LibraryCall, name: Hashable) -> Value:
    files = call.m.world.files.get(name, NOTHING)
    return files.narrowed(filter(call.m.entries, files.shapes))


@model("TemporaryFile NamedTemporaryFile", of="tempfile")
def _temporary(call: LibraryCall) -> Value:
    path = Value((STR,), Provenance(frozenset({Opaque("a temporary file")}), copied=False))
    file = call.delegate("open", path, constant(call.text(0, "mode", default="w+b")))
    call.hold("name", path, file)
    return file


@model("read_text read_bytes write_text write_bytes", of="pathlib.Path")
def _whole_file(call: LibraryCall) -> Value:
    verb, _, kind = call.short_name.partition("_")
    file = call.delegate("open", call.at(0), constant(verb[0] + kind[0]))
    return call.delegate(f"{STREAM}.{verb}", file, *([call.at(1, "data")] if verb == "write" else []))


def _class_of(text: Value) -> type:
    return bytes if text.shapes and text.shapes[0].python_type is bytes else str


@model("write", of=STREAM)
def _write(call: LibraryCall) -> Value:
    m, old = call.m, call.held("text")
    new = _data(call, 1, cls := _class_of(old))
    provenance = m.provenance_of(old, new)
    m.recorder.consume(provenance.influences)
    is_blank = new.constant is not None and not new.constant.value.strip()
    if old.constant == Const(cls()):
        shapes = new.shapes
    else:
        is_kept = all(isinstance(each, Encoded) and (is_blank or each.dialect == "csv") for each in old.shapes)
        shapes = old.shapes if is_kept else (Scalar(cls),)
    call.hold("text", Value(shapes, provenance))
    call.hold("unread", Value((Scalar(cls),), provenance))
    if call.held("stamp").shapes:
        call.hold("stamp", _stamp(call))
        if new.provenance.taints and not m.state.off_schema:
            reason = "it depends on a guess that misses, and what the file is for is not known"
            subject = m.freeze(new, call.at(1).site)
            m.record(Misuse(call.site, subject, Mistake.WRONG_KIND, "written to a file", unknown_reason=reason))
    return Value((INT,), provenance)


@model("writelines", of=STREAM)
def _write_lines(call: LibraryCall) -> Value:
    call.map(call.method_named(call.at(0), "write"), call.items(1))
    return NONE_VALUE


@model("getvalue", of=STREAM)
def _text(call: LibraryCall) -> Value:
    return call.held("text")


@model("read readline readlines __iter__", of=STREAM)
def _read(call: LibraryCall) -> Value:
    unread = call.held("unread")
    some = Value((Scalar(_class_of(unread)),), call.m.provenance_of(unread))
    call.hold("unread", some)
    if call.short_name in ("readlines", "__iter__"):
        return call.new(list, Items(None, some))
    return unread if call.short_name == "read" and len(call.arguments) == 1 else some


@model("seek tell truncate", of=STREAM)
def _move(call: LibraryCall) -> Value:
    text = call.held("text")
    some = text.narrowed([Scalar(_class_of(text))])
    if call.short_name == "truncate":
        call.hold("text", some)
    if call.short_name != "tell":
        is_rewound = call.short_name == "seek" and [each.value.constant for each in call.arguments[1:]] == [Const(0)]
        call.hold("unread", text if is_rewound else some)
    return call.gives(INT)


@model("close flush", of=STREAM)
def _close(call: LibraryCall) -> Value:
    call.at(0)
    return NONE_VALUE


@model("md5 sha1 sha224 sha256 sha384 sha512 sha3_256 sha3_512 blake2b blake2s", of="hashlib")
def _digest(call: LibraryCall) -> Value:
    return call.new_object("hashlib.Hash", text=_data(call, 0, bytes) if call.given(0) else constant(b""))


@model("update", of="hashlib.Hash")
def _update(call: LibraryCall) -> Value:
    call.hold("text", Value((Scalar(bytes),), call.m.provenance_of(call.held("text"), _data(call, 1, bytes))))
    return NONE_VALUE


@model("hexdigest digest", of="hashlib.Hash")
def _sum(call: LibraryCall) -> Value:
    return Value((STR if call.short_name == "hexdigest" else Scalar(bytes),), call.m.provenance_of(call.held("text")))
