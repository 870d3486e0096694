"""The judge's cases, which hold for each host that has a small model."""

import json
import threading
import time

from apis import Step
from lab import TIMEOUT_SECONDS

REMARK = "An issue is five stories."
VERDICT = json.dumps({"remember": [{"quote": REMARK, "topics": ["issue", "newsletter"]}]})


class Judging:
    """Mixed into a `Lab` that names its `cli`, its `small_model` and the most `judge_bytes`."""

    def connect_with_judge(self):
        host = self.cli(self)
        # Where this is set, Gemini CLI keeps its key from hooks.
        self.env.pop("GITHUB_SHA", None)
        self.throughline("init", "--host", host.name, "--yes", "--judge")
        return host

    def firm_rules(self):
        return [rule["text"] for rule in self.data("rules") if rule["firm"]]

    def saved_outside_state(self, text):
        files = (path for path in self.home.rglob("*") if path.is_file())
        theirs = (path for path in files if not path.is_relative_to(self.state))
        return [path for path in theirs if text.encode() in path.read_bytes()]

    def await_judge(self, is_done):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not is_done(status := self.data("status")["judge"]):
            self.assertLess(time.monotonic(), deadline, f"{status}\n{self.logged()}")
            time.sleep(0.3)
        return status

    def await_verdicts(self):
        status = self.await_judge(lambda it: not it["waiting"] or it["stopped"])
        self.assertEqual((status["stopped"], self.logged()), ([], ""))
        return status

    def test_the_judge_settles_a_turn_in_one_small_call_that_leaves_no_trace(self):
        host = self.connect_with_judge()
        host.api.scripts["judge"] = [Step(VERDICT, tokens=1_500)]
        host.ask(REMARK, Step("Shall I keep to that?"))
        self.assertEqual(self.await_verdicts()["tokens_today"], 1_550)
        (call,) = host.api.requests["judge"]
        self.assertIn(self.small_model, host.api.models["judge"])
        self.assertLess(len(json.dumps(call)), self.judge_bytes)
        self.assertLessEqual(tools_in(call), self.judge_tools)
        self.assertEqual(self.saved_outside_state("standing rules that a user"), [])

        # So soon after a call, only the end of the conversation brings another.
        host.ask("Put together tomorrow's issue.")
        self.assert_has(host.api.sent(), REMARK)
        self.await_verdicts()
        self.assertEqual(len(host.api.requests["judge"]), 2)
        self.assertEqual(self.firm_rules(), [REMARK])

    def test_the_judge_loses_nothing_to_the_cap_or_a_failing_model(self):
        host = self.connect_with_judge()
        self.configure("[judge]\nenabled = true\ndaily_tokens = 500\n")
        host.ask(REMARK)
        self.assert_has(self.data("status")["judge"]["stopped"][0]["cause"], "cap")
        self.throughline("review", "--judge", code=1)
        self.assertEqual(host.api.requests["judge"], [])

        self.configure("[judge]\nenabled = true\n")
        for text in ("I cannot help with that.", VERDICT[:-9]):
            host.api.scripts["judge"] = [Step(text, tokens=1_500)]
            self.throughline("review", "--judge", code=1)
            self.assert_has(self.data("status")["judge"]["stopped"][0]["cause"], "no JSON")

        # Some hosts try again for minutes at a rate limit.
        self.configure("[judge]\nenabled = true\ntimeout = 10\n")
        released = threading.Event()
        self.addCleanup(released.set)
        host.api.scripts["judge"] = [Step(VERDICT, before=lambda: released.wait(TIMEOUT_SECONDS))]
        self.throughline("review", "--judge", code=1)
        self.assert_has(self.data("status")["judge"]["stopped"][0]["cause"], "no answer in 10 s")
        host.api.fault = 429
        self.throughline("review", "--judge", code=1)

        self.configure("[judge]\nenabled = true\n")
        host.api.fault, host.api.scripts["judge"] = None, [Step("{}"), Step(VERDICT)]
        self.assertEqual(
            {it["level"] for it in self.data("doctor") if it["topic"] == "judge"}, {"ok"}
        )
        self.throughline("review", "--judge")
        self.assertEqual(self.firm_rules(), [REMARK])


def tools_in(value):
    """The names of the tools that a request offers."""
    if isinstance(value, list):
        return set().union(*map(tools_in, value))
    if not isinstance(value, dict):
        return set()
    is_tool = "name" in value and "description" in value and "tools" not in value
    return {value["name"]} if is_tool else tools_in(list(value.values()))
