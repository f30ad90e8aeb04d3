import json
import re

from contractcheck import AnthropicModel
from tests.support.scripted_server import says

OPEN = 'print(store_notes("returns")["text"])'
ITEM = "undeclared-output-field"
TASK = "What is the total of order A-1?"
SOUND, FAULTY = 'print(get_order("A-1")["total"])', 'print(get_order("A-1")["price"])'


def model_at(server):
    return AnthropicModel("scripted", base_url=server.url, api_key="dummy")


def section(request, name):
    return re.search(rf"<({name}-\w+)>\n(.*?)\n</\1>", prompt_of(request), re.DOTALL)[2]


def prompt_of(request):
    return "\n".join(block["text"] for block in request["messages"][0]["content"])


def turns_of(request):
    return ["".join(block["text"] for block in message["content"]) for message in request["messages"]]


def last_turn(request):
    return turns_of(request)[-1]


def drafts_rubric(*checks):
    """A reply to the request for a rubric; a check of None is an item for the grader."""
    items = [{"id": f"Item {number}", "text": "It holds.", "check": each} for number, each in enumerate(checks)]
    return says(json.dumps({"items": items}))
