"""An ordinary agent loop on each official client. Only the base URL says where it goes."""

import json
import subprocess

import anthropic
import openai

SYSTEM = "You are a careful coding agent."
SCHEMA = {"type": "object", "properties": {"command": {"type": "string"}}, "required": ["command"]}


def bash(command):
    return subprocess.run(command, shell=True, capture_output=True, text=True, check=True).stdout


class Loop:
    def __init__(self, url, task, **options):
        self.history = [{"role": "user", "content": task}]
        self.connect(url, **options)

    def connect(self, url, **options):
        self.client = openai.OpenAI(base_url=f"{url}/v1", api_key="dummy", max_retries=0, **options)


class MessagesLoop(Loop):
    def connect(self, url, **options):
        self.client = anthropic.Anthropic(base_url=url, api_key="dummy", max_retries=0, **options)

    def request(self):
        tools = [{"name": "bash", "input_schema": SCHEMA}]
        fixed = {"model": "scripted", "max_tokens": 1024, "system": SYSTEM, "tools": tools}
        return {**fixed, "thinking": {"type": "adaptive"}, "messages": self.history}

    def events(self):
        return self.client.messages.create(**self.request(), stream=True)

    def step(self, stream):
        """Whether there is more to do."""
        if stream:
            with self.client.messages.stream(**self.request()) as events:
                reply = events.get_final_message()
        else:
            reply = self.client.messages.create(**self.request())
        results = [
            {"type": "tool_result", "tool_use_id": block.id, "content": bash(**block.input)}
            for block in reply.content
            if block.type == "tool_use"
        ]
        self.history.append({"role": "assistant", "content": reply.content})
        self.history.append({"role": "user", "content": results})
        return bool(results)


class ChatLoop(Loop):
    def request(self):
        tools = [{"type": "function", "function": {"name": "bash", "parameters": SCHEMA}}]
        messages = [{"role": "system", "content": SYSTEM}, *self.history]
        return {"model": "scripted", "tools": tools, "messages": messages}

    def events(self):
        return self.client.chat.completions.create(**self.request(), stream=True)

    def step(self, stream):
        if stream:
            # The stream carries no usage, so the proxy has only the step before to go by.
            deltas = [chunk.choices[0].delta for chunk in self.events()]
            calls = [call for delta in deltas for call in delta.tool_calls or []]
        else:
            reply = self.client.chat.completions.create(**self.request())
            calls = reply.choices[0].message.tool_calls or []
        made = [call.model_dump(include={"id", "type", "function"}) for call in calls]
        self.history.append({"role": "assistant", "tool_calls": made})
        for call in calls:
            output = bash(**json.loads(call.function.arguments))
            self.history.append({"role": "tool", "tool_call_id": call.id, "content": output})
        return bool(calls)


class ResponsesLoop(Loop):
    def request(self):
        tools = [{"type": "function", "name": "bash", "parameters": SCHEMA}]
        fixed = {"model": "scripted", "instructions": SYSTEM, "tools": tools, "store": False}
        return {**fixed, "input": self.history}

    def events(self):
        return self.client.responses.create(**self.request(), stream=True)

    def step(self, stream):
        if stream:
            reply = list(self.events())[-1].response
        else:
            reply = self.client.responses.create(**self.request())
        calls = [item for item in reply.output if item.type == "function_call"]
        self.history += reply.output
        for call in calls:
            result = {"call_id": call.call_id, "output": bash(**json.loads(call.arguments))}
            self.history.append({"type": "function_call_output", **result})
        return bool(calls)


LOOPS = (MessagesLoop, ChatLoop, ResponsesLoop)
