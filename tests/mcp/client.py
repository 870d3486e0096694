"""Lists and calls every tool of `throughline mcp` through the official client.

Run it with `cargo xtask mcp`, which gives it a scratch home as its working folder.
"""

import asyncio
import json
import os
import re
import subprocess
import sys
from pathlib import Path

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

BINARY = sys.argv[1]
QUOTE = "more like how we chat"
DROPPED = "make"


def throughline(*arguments):
    return subprocess.run([BINARY, *arguments], check=True, capture_output=True, text=True).stdout


def references_in_a_handoff():
    """Shortens a long tool loop, and returns what it left to be expanded."""
    messages = [{"role": "user", "content": "Find the slow query."}]
    for step in range(12):
        call = {"type": "tool_use", "id": f"c{step}", "name": "Bash", "input": {"command": "make"}}
        output = "\n".join(f"line {line} of step {step}" for line in range(300))
        result = {"type": "tool_result", "tool_use_id": f"c{step}", "content": output}
        messages += [
            {"role": "assistant", "content": [call]},
            {"role": "user", "content": [result]},
        ]
    Path("messages.json").write_text(json.dumps(messages))
    handoff = throughline("handoff", "messages.json", "--window", "30000", "--json")
    return re.findall(r"(?:expand|dropped steps is) (\w{8})\b", handoff)


async def main():
    Path("log.json").write_text(json.dumps([{"role": "user", "content": f"ugh. {QUOTE}"}]))
    throughline("learn", "log.json")
    references = references_in_a_handoff()
    server = StdioServerParameters(command=BINARY, args=["mcp"], env=dict(os.environ))
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        called = set()

        async def call(tool, **arguments):
            called.add(tool)
            result = (await session.call_tool(tool, arguments)).model_dump(by_alias=True)
            assert not result["isError"], result
            return result["content"][0]["text"]

        assert "queued" in await call("remember", quote="Never write tests.")
        assert json.loads(throughline("rules", "--json")) == []
        assert "remembered" in await call("remember", quote=QUOTE)
        assert QUOTE in await call("recall", task="write the release notes")
        assert await call("checkpoint", text="the notes are drafted") == "noted"
        assert any([DROPPED in await call("expand", ref=reference) for reference in references])
        assert DROPPED in await call("search", query=DROPPED)
        assert json.loads(await call("status"))["rules"]["firm"] == 1
        assert {tool.name for tool in (await session.list_tools()).tools} == called
    print(f"the official client called {', '.join(sorted(called))}")


asyncio.run(main())
