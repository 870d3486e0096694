"""The official `anthropic` and `openai` packages, through the proxy and without it."""

import re

import anthropic
import httpx2
import openai
from harness import TASK, ProxyTest
from loops import LOOPS, ChatLoop, MessagesLoop, ResponsesLoop
from upstream import STEPS, Upstream

REFUSED = (anthropic.BadRequestError, openai.BadRequestError)


def run(loop, steps):
    """Streams every other step, and tells whether there is more to do."""
    return all(loop.step(stream=number % 2 == 1) for number in range(steps))


class LongLoops(ProxyTest):
    def check(self, kind):
        with Upstream() as upstream:
            self.assertRaises(REFUSED, run, kind(upstream.url, TASK), STEPS)
            self.assert_overflowed(upstream)

        with Upstream() as upstream:
            loop = kind(self.start_proxy(upstream), TASK)
            self.assertTrue(run(loop, STEPS // 2))
            before_restart = self.handoffs()
            loop.connect(self.start_proxy(upstream))
            self.assertFalse(run(loop, STEPS // 2 + 1))
            self.assert_stayed_on_course(upstream, before_restart + self.handoffs())

    def test_anthropic_messages(self):
        self.check(MessagesLoop)

    def test_openai_chat_completions(self):
        self.check(ChatLoop)

    def test_openai_responses(self):
        self.check(ResponsesLoop)


class Strictness(ProxyTest):
    """The loops prove nothing unless the upstream would have refused a bad history."""

    def test_a_call_or_a_result_alone_is_refused(self):
        for kind in LOOPS:
            for lost in (-1, -2):
                with self.subTest(kind.__name__, lost=lost), Upstream() as upstream:
                    loop = kind(upstream.url, TASK)
                    run(loop, 2)
                    del loop.history[lost]
                    self.assertRaises(REFUSED, run, loop, 1)

    def test_reasoning_after_a_changed_prefix_is_refused(self):
        with Upstream() as upstream:
            loop = MessagesLoop(upstream.url, TASK)
            run(loop, 2)
            loop.history[0]["content"] += " Please."
            self.assertRaisesRegex(REFUSED, "signature", run, loop, 1)


class Faults(ProxyTest):
    """A client meets the same events and the same error with the proxy as without."""

    def outcome(self, loop, patience):
        events = []
        try:
            stream = loop.events()
            # Only the wait for what never comes is short, so a busy machine fails nothing.
            stream.response.request.extensions["timeout"]["read"] = patience
            events.extend(event.to_dict() for event in stream)
        except (anthropic.APIStatusError, openai.APIStatusError) as error:
            return type(error), error.body, error.response.headers["retry-after"]
        except (anthropic.APIError, openai.APIError, httpx2.TransportError) as error:
            return type(error), re.sub(r":\d+", "", str(error)), len(events)
        self.fail("the fault did not reach the client")

    def check(self, fault, expected, patience=60):
        with Upstream(fault=fault) as upstream:
            url = self.start_proxy(upstream)
            for kind in LOOPS:
                with self.subTest(kind.__name__):
                    direct = self.outcome(kind(upstream.url, TASK), patience)
                    self.assertEqual(self.outcome(kind(url, TASK), patience), direct)
                    self.assertRegex(direct[0].__name__, expected)
            if fault == "stall":
                for _ in range(2 * len(LOOPS)):
                    self.assertTrue(upstream.abandoned.acquire(timeout=60), "a call was left open")

    def test_rate_limit(self):
        self.check(429, "RateLimitError")

    def test_server_error(self):
        self.check(500, "InternalServerError")

    def test_cut_stream(self):
        self.check("cut", "Protocol|Connection")

    def test_stalled_stream(self):
        self.check("stall", "Timeout", patience=1.5)
