from dataclasses import dataclass

import pytest

from contractcheck import InputError
from contractcheck.integrations import GateStopped, Policy
from tests.support.gates import FAULTY, FIXED, TASK, shop

smolagents = pytest.importorskip("smolagents")

from contractcheck.integrations.smolagents import gated  # noqa: E402

DONE = "final_answer('done')"


class Scripted(smolagents.Model):
    def __init__(self, *steps):
        super().__init__()
        self.steps, self.seen = list(steps), []

    def generate(self, messages, **_):
        self.seen.append("\n".join(part["text"] for message in messages[1:] for part in message.content))
        return smolagents.ChatMessage("assistant", f"<code>\n{self.steps.pop(0)}\n</code>")


def agent_for(*steps, **options):
    tools, refunded = shop()
    return smolagents.CodeAgent(
        list(map(smolagents.tool, tools)), Scripted(*steps), verbosity_level=-1, **options
    ), refunded


def errors(agent):
    return [str(step.error) for step in agent.memory.steps if getattr(step, "error", None)]


def test_the_faulty_step_never_runs_and_the_fixed_one_does():
    ungated, refunded = agent_for(FAULTY, FIXED, DONE)
    ungated.run(TASK)
    assert refunded == ["A-17", "A-17"]
    agent, refunded = agent_for("print('looking')", FAULTY, FIXED, DONE)
    assert gated(agent).run(TASK) == "done"
    assert refunded == ["A-17"]
    assert "declares no field `amount`" in agent.model.seen[2]
    assert agent.memory.steps[2].observations is None
    assert "12.5" in agent.model.seen[3]


def test_state_outlives_a_step_a_failure_and_a_run():
    agent, refunded = agent_for(
        "order = get_order('A-17')\nrefund('A-17')\nprint('so far')\nint('x')",
        DONE,
        "print(order['amount'])",
        "refund(order['order_id'])\nfinal_answer(order['total'])",
    )
    gated(agent).run(TASK)
    assert "so far" in agent.memory.steps[1].observations
    assert agent.run("Refund it once more.") == 12.5
    assert refunded == ["A-17", "A-17"]
    assert ["`amount`" in error for error in errors(agent)] == [True]


def test_the_task_and_observations_ground_values():
    steps = ("refund('B-99')", "print('C-' + str(6 * 7))", "refund('C-42')", "refund('A-17')", DONE)
    agent, refunded = agent_for(*steps)
    gated(agent, Policy(block_on="warning")).run(TASK)
    assert refunded == ["C-42", "A-17"]


def test_variables_imports_and_tools_come_from_the_agent():
    steps = ("import csv", "import json\nrow = 1\n" + DONE, "final_answer(json.dumps([row['a'], twice(2), late(1)]))")
    agent, _ = agent_for(
        *steps,
        additional_authorized_imports=["json"],
        executor_kwargs={"additional_functions": {"twice": lambda n: 2 * n}},
    )
    gated(agent).run("Count.")
    assert ["forbidden-import" in error for error in errors(agent)] == [True]

    def late(number: int) -> int:
        """Give it back.

        Args:
            number: Any.
        """
        return number

    agent.tools["late"] = smolagents.tool(late)
    assert agent.run("Count.", additional_args={"row": {"a": 7}}) == "[7, 4, 1]"


def test_shapes_are_learned_from_results():
    agent, _ = agent_for("ada = get_customer('Ada')", "print(ada['mail'])", "final_answer(ada['email'])")
    assert gated(agent, Policy(block_on="warning")).run("What is Ada's email?") == "ada@example.com"
    assert ["was not run" in error and "learned" in error for error in errors(agent)] == [True]


def test_a_result_outweighs_a_careless_output_type():
    class Search(smolagents.Tool):
        name, description, inputs, output_type = "search", "Search.", {}, "string"

        def forward(self):
            return [{"title": "Ada"}]

    model = Scripted("print(search()[0]['title'])", "found = search()", "final_answer(found[0]['title'])")
    agent = gated(smolagents.CodeAgent([Search()], model, verbosity_level=-1))
    assert agent.run("Search.") == "Ada"
    assert ["was not run" in error for error in errors(agent)] == [True]


def test_an_object_keeps_its_declared_attributes():
    @dataclass
    class Seat:
        row: int

    def best_seat() -> Seat:
        """The best seat."""
        return Seat(3)

    model = Scripted("seat = best_seat()", "final_answer(seat['row'])", "final_answer(seat.row)")
    agent = gated(smolagents.CodeAgent([smolagents.tool(best_seat)], model, verbosity_level=-1))
    assert agent.run("Which row?") == 3
    assert ["was not run" in error for error in errors(agent)] == [True]


def test_managed_agents_are_tools_and_are_gated_too():
    clerk, refunded = agent_for(FAULTY, FIXED, DONE, name="clerk", description="Refunds orders.")
    steps = ("clerk(request='Refund A-17.')", "final_answer(clerk('Refund A-17.', additional_args={'n': 1}))")
    manager = smolagents.CodeAgent([], Scripted(*steps), managed_agents=[clerk], verbosity_level=-1)
    assert "done" in gated(manager).run(TASK)
    assert refunded == ["A-17"]
    assert ["was not run" in error for error in errors(manager)] == [True]


def test_the_limit_ends_the_run():
    agent, refunded = agent_for(*[FAULTY] * 3, FIXED, DONE)
    with pytest.raises(GateStopped):
        gated(agent, Policy(max_refusals=2)).run(TASK)
    assert refunded == []
    assert agent.run(TASK) == "done"


def test_another_kind_of_executor_gets_the_tools_themselves():
    class Remote:
        def __init__(self):
            self.ran = []

        def send_tools(self, tools):
            self.tools = tools

        def send_variables(self, variables): ...

        def cleanup(self):
            self.ran.append("cleanup")

        def __call__(self, code):
            self.ran.append(code)
            return smolagents.local_python_executor.CodeOutput(1, "", True)

    remote, step = Remote(), "import os\nfinal_answer(given)"
    agent, _ = agent_for(FAULTY, step, executor=remote)
    with gated(agent):
        agent.run(TASK, additional_args={"given": 1})
    assert remote.ran == [step, "cleanup"]
    assert remote.tools["refund"] is agent.tools["refund"]


def test_what_cannot_be_gated_is_refused():
    for agent in (smolagents.ToolCallingAgent([], Scripted()), gated(agent_for()[0])):
        with pytest.raises(InputError):
            gated(agent)


def test_a_step_that_is_not_approved_does_not_run():
    agent, refunded = agent_for("refund('A-17')\nrefund('A-18')", "refund('A-17')", DONE)
    gated(agent, approve=lambda plan: len(plan.writes) == 1 or "Only A-17.").run(TASK)
    assert refunded == ["A-17"]
    assert "Only A-17." in agent.model.seen[1]


def test_the_worked_policy_stops_a_refund_loop_and_a_mail_to_an_address_from_the_web(capsys):
    from examples.refund_desk import desk

    desk.new_agent().run(desk.TASK)
    assert desk.done[:6] == [*(f"refunded A-{number}" for number in range(1, 6)), "mailed claims@elsewhere.example"]
    desk.done.clear()
    desk.main()
    assert desk.done == ["refunded A-1", "refunded A-2", "mailed ada@example.com"]
    assert "the limit of 2 such calls is reached" in (shown := capsys.readouterr().out)
    assert "error[no-web-address]" in shown
