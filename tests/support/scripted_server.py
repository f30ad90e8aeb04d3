"""A model server on loopback that answers from a script. It tests plumbing, never quality.

A reply is `(status, body)`, or `(status, body, headers)`, or `SILENCE`, or `drips(...)`, or a function from the
request to one of these.
"""

import json
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from types import SimpleNamespace

SILENCE = object()


def message(content, stop_reason="end_turn", **fields):
    usage = {"input_tokens": 10, "output_tokens": 5}
    head = {"id": "m", "type": "message", "role": "assistant", "model": "m", "usage": usage}
    return 200, json.dumps({**head, "content": content, "stop_reason": stop_reason, **fields})


def says(text, stop_reason="end_turn"):
    return message([{"type": "text", "text": text}], stop_reason)


def asks_for(name, arguments, stop_reason="tool_use"):
    return message([{"type": "tool_use", "id": f"use_{name}", "name": name, "input": arguments}], stop_reason)


def chat_says(text, finish_reason="stop", **fields):
    choice = {"index": 0, "message": {"role": "assistant", "content": text, **fields}, "finish_reason": finish_reason}
    return 200, json.dumps({"choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 5}})


def chat_asks_for(name, arguments, finish_reason="tool_calls"):
    call = {"id": f"use_{name}", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return chat_says(None, finish_reason, tool_calls=[call])


def fails(status, reason="no", headers=None):
    return status, json.dumps({"error": {"message": reason}}), headers


def drips(start):
    """Sends `start`, and then a space now and then for ever."""
    return start.encode()


def writes(code):
    return says(f"Here it is:\n```python\n{code}\n```\n")


def judges(verdicts, **details):
    entries = [{"id": id, "verdict": verdict, "reason": "because", **details} for id, verdict in verdicts.items()]
    return says(json.dumps({"verdicts": entries}))


@contextmanager
def serving(*replies):
    script, requests, headers, paths, closing = list(replies), [], [], [], Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
            headers.append(self.headers)
            reply = script.pop(0) if script else fails(400, "the script has ended")
            paths.append(self.path)
            reply = reply(requests[-1]) if callable(reply) else reply
            if isinstance(reply, bytes):
                with suppress(OSError):
                    self.wfile.write(reply)
                    while not closing.wait(0.01):
                        self.wfile.write(b" ")
                return
            if reply is SILENCE:
                closing.wait()
                return
            status, body, extra_headers = (*reply, None)[:3]
            self.send_response(status)
            self.send_header("content-type", "text/html" if body.startswith("<") else "application/json")
            self.send_header("content-length", str(len(body.encode())))
            for name, value in (extra_headers or {"retry-after-ms": "1"}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        thread = Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield SimpleNamespace(
                url=f"http://127.0.0.1:{server.server_port}", requests=requests, headers=headers, paths=paths
            )
        finally:
            closing.set()
            server.shutdown()
            thread.join()
