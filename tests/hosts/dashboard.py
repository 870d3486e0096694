"""From a change on the dashboard to what the model is sent. The requests are the page's own."""

import json
from urllib.request import Request, urlopen

from lab import TIMEOUT_SECONDS

BEFORE, AFTER = "Write commit messages in French.", "Write commit messages in Korean."


class FollowsTheDashboard:
    """Mixed into a `Lab` that names its `cli`."""

    def open_dashboard(self):
        """Gives a function that makes a change."""
        server = self.enterContext(self.start("throughline", "ui"))
        self.addCleanup(server.kill)
        origin, token = server.stdout.readline().strip().split("/?")

        def change(**fields):
            headers = {"Content-Type": "application/json", "Origin": origin}
            request = Request(f"{origin}/api/change?{token}", json.dumps(fields).encode(), headers)
            with urlopen(request, timeout=TIMEOUT_SECONDS) as response:
                return json.load(response)

        return change

    def test_an_edit_on_the_dashboard_reaches_the_next_prompt(self):
        host, change = self.connect(self.cli), self.open_dashboard()
        rule = change(action="add", text=BEFORE)["rule"]
        host.ask("Commit the fix.")
        self.assert_has(host.api.sent(), BEFORE)
        self.assert_lacks(host.api.sent(), AFTER)

        change(action="edit", id=rule, text=AFTER)
        host.ask("Commit the tests too.", resume=True)
        self.assert_has(host.api.sent(), AFTER)

        change(action="pause", span="1h")
        host.ask("Commit the docs.")
        self.assert_lacks(host.api.sent(), BEFORE, AFTER)
        self.assertEqual(self.logged(), "")
