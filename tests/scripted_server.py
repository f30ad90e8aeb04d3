"""A Messages API server on loopback that answers from a script. It tests plumbing, never quality."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from types import SimpleNamespace


def says(text, stop_reason="end_turn"):
    content, usage = [{"type": "text", "text": text}], {"input_tokens": 10, "output_tokens": 5}
    message = {"id": "m", "type": "message", "role": "assistant", "model": "m"}
    return 200, json.dumps({**message, "content": content, "stop_reason": stop_reason, "usage": usage})


def writes(code):
    return says(f"Here it is:\n```python\n{code}\n```\n")


def judges(verdicts, **details):
    entries = [{"id": id, "verdict": verdict, "reason": "because", **details} for id, verdict in verdicts.items()]
    return says(json.dumps({"verdicts": entries}))


@contextmanager
def serving(*replies):
    script, requests = list(replies), []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
            status, body = script.pop(0) if script else (400, '{"error": {"message": "the script has ended"}}')
            self.send_response(status)
            self.send_header("content-type", "text/html" if body.startswith("<") else "application/json")
            self.send_header("content-length", str(len(body.encode())))
            self.send_header("retry-after-ms", "1")
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        thread = Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}", requests=requests)
        finally:
            server.shutdown()
            thread.join()
