"""How each agent CLI is pointed at a scripted API and run headless."""

import os
from pathlib import Path

import apis
from apis import Step
from terminal import Terminal

MODULES = Path(os.environ["LAB_MODULES"])


class Cli:
    name: str  # as `init --host` takes it
    program: str
    executable: str  # a pattern under node_modules
    api_type: type
    trigger: int  # the tokens at which the handoff is due

    def __init__(self, lab):
        self.lab, self.api = lab, self.api_type()
        lab.addCleanup(self.api.server_close)
        lab.addCleanup(self.api.shutdown)
        (lab.bin / self.program).symlink_to(min(MODULES.glob(self.executable)))
        self.configure()

    def configure(self):
        raise NotImplementedError

    def command(self, prompt, resume=False):
        raise NotImplementedError

    def ask(self, prompt, *steps, resume=False, cwd=None):
        """Runs one turn, in which the model takes these steps."""
        self.api.scripts["main"] = list(steps)
        return self.lab.execute(*self.command(prompt, resume), cwd=cwd)

    def steps_until_handoff(self):
        """What the model must do past the gate before it has been given the handoff."""
        return []

    def resume(self):
        """Has `throughline resume` start it at a terminal, and waits for two requests."""
        resume = ["throughline", "resume", "--host", self.name, "--", *self.resume_arguments()]
        # Opened by name, it becomes the controlling terminal, where a host finds the keyboard.
        terminal = Terminal(self.lab, "sh", "-c", 'exec "$@" < "$(tty)"', "sh", *resume)
        terminal.wait(lambda: len(self.api.requests["main"]) >= 2, "the resumed turn")


class ClaudeCode(Cli):
    name, program, api_type, trigger = "claude-code", "claude", apis.Anthropic, 140_000
    executable = "@anthropic-ai/claude-code-linux-*/claude"
    model = "claude-sonnet-4-5"  # has a window of 200,000 tokens; None is the default model

    def configure(self):
        self.lab.env.update(
            ANTHROPIC_BASE_URL=self.api.url,
            ANTHROPIC_API_KEY="dummy-key",
            CLAUDE_CODE_TMPDIR=self.lab.env["TMPDIR"],
            CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
            DISABLE_TELEMETRY="1",
            DISABLE_AUTOUPDATER="1",
        )

    def command(self, prompt, resume=False):
        options = ["--model", self.model] * bool(self.model) + ["--continue"] * resume
        allowed = ["--permission-mode", "dontAsk", "--allowedTools", "Bash,Read,Write,Edit"]
        return ["claude", "-p", *([prompt] if prompt else []), *options, *allowed]

    def resume_arguments(self):
        self.skip_first_questions()
        return ["--model", self.model, "--allowedTools", "Bash"]

    def skip_first_questions(self):
        known = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": ["dummy-key"]},
            "projects": {str(self.lab.project): {"hasTrustDialogAccepted": True}},
        }
        self.lab.write("../.claude.json", known)

    def terminal(self, *flags):
        """Starts it for a person."""
        self.skip_first_questions()
        flags = flags or ("--permission-mode", "default")
        terminal = Terminal(self.lab, "claude", "--model", self.model, *flags)
        terminal.expect("❯")
        return terminal

    def shell(self, command, **step):
        return Step(calls=[("Bash", {"command": command})], **step)

    def create(self, path, text, **step):
        return Step(
            calls=[("Write", {"file_path": str(self.lab.project / path), "content": text})], **step
        )

    def delegate(self, task):
        call = {
            "description": "Help",
            "prompt": task,
            "subagent_type": "general-purpose",
            "run_in_background": False,
        }
        return Step(calls=[("Agent", call)])


class Codex(Cli):
    name, program, api_type, trigger = "codex", "codex", apis.Responses, 180_880
    executable = "@openai/codex/bin/codex.js"
    sandbox = "danger-full-access"

    def configure(self):
        self.lab.env["MOCK_KEY"] = "dummy-key"
        config = f"""\
model = "gpt-5.5"
model_provider = "mock"
approval_policy = "never"
check_for_update_on_startup = false
analytics.enabled = false
sandbox_workspace_write.exclude_slash_tmp = true  # the lab is there

[features]
plugins = false
apps = false

[model_providers.mock]
name = "mock"
base_url = "{self.api.url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"

[projects."{self.lab.project}"]
trust_level = "trusted"
"""
        self.lab.write("../.codex/config.toml", config)

    def command(self, prompt, resume=False):
        return [
            "codex",
            "exec",
            "--json",
            "--sandbox",
            self.sandbox,
            *["resume", "--last"] * resume,
            prompt,
        ]

    def resume_arguments(self):
        return ["exec", "--sandbox", self.sandbox]

    def shell(self, command, **step):
        return Step(calls=[("exec_command", {"cmd": command})], **step)

    def create(self, path, text, **step):
        return Step(calls=[("apply_patch", patch({path: text}))], **step)


class GeminiCli(Cli):
    name, program, api_type, trigger = "gemini-cli", "gemini", apis.Gemini, 524_288
    executable = "@google/gemini-cli/bundle/gemini.js"

    def configure(self):
        self.lab.env.update(
            GEMINI_API_KEY="dummy-key",
            GOOGLE_GEMINI_BASE_URL=self.api.url,
            GEMINI_CLI_TRUST_WORKSPACE="true",
            GEMINI_CLI_NO_RELAUNCH="true",
            GITHUB_SHA="0",  # as in GitHub Actions, where it is strictest with variables
        )
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        self.lab.write("../.gemini/settings.json", settings)

    def command(self, prompt, resume=False):
        return [
            "gemini",
            "--approval-mode",
            "yolo",
            "-m",
            "gemini-2.5-pro",
            *["--resume", "latest"] * resume,
            "-p",
            prompt,
        ]

    def resume_arguments(self):
        return ["--approval-mode", "yolo", "-m", "gemini-2.5-pro"]

    def terminal(self, *flags):
        terminal = Terminal(self.lab, "gemini", "-m", "gemini-2.5-pro", *flags)
        terminal.expect("Type your message")
        return terminal

    def shell(self, command, **step):
        return Step(calls=[("run_shell_command", {"command": command})], **step)

    def create(self, path, text, **step):
        return Step(calls=[("write_file", {"file_path": path, "content": text})], **step)


class OpenCode(Cli):
    name, program, api_type, trigger = ("opencode", "opencode", apis.ChatCompletions, 140_000)
    executable = "opencode-linux-*/bin/opencode"

    def configure(self):
        unwanted = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "SHARE")
        self.lab.env.update(
            {f"OPENCODE_DISABLE_{name}": "1" for name in unwanted}, npm_config_offline="true"
        )
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.api.url}/v1", "apiKey": "dummy-key"},
            # With this name the model edits through patches.
            "models": {"gpt-5.5": {"limit": {"context": 200_000, "output": 8_000}}},
        }
        settings = {
            "model": "mock/gpt-5.5",
            "enabled_providers": ["mock"],
            "provider": {"mock": provider},
        }
        self.lab.write("../.config/opencode/opencode.json", settings)

    def command(self, prompt, resume=False):
        return [
            "opencode",
            "run",
            "--format",
            "json",
            *(["--continue"] if resume else ["--title", "Test"]),
            prompt,
        ]

    def resume_arguments(self):
        return []

    def shell(self, command, **step):
        return Step(calls=[("bash", {"command": command, "description": "Step"})], **step)

    def create(self, path, text, **step):
        return Step(calls=[("apply_patch", {"patchText": patch({path: text})})], **step)

    def delegate(self, task):
        return Step(
            calls=[("task", {"description": "Help", "prompt": task, "subagent_type": "general"})]
        )


class Copilot(Cli):
    name, program, api_type, trigger = "copilot", "copilot", apis.CopilotCompletions, 134_400
    executable = "@github/copilot/npm-loader.js"

    def configure(self):
        self.lab.env.update(
            COPILOT_PROVIDER_BASE_URL=f"{self.api.url}/v1",
            COPILOT_PROVIDER_API_KEY="dummy-key",
            COPILOT_MODEL="claude-sonnet-4.5",  # takes 168,000 tokens of input
            COPILOT_OFFLINE="true",
            # It unpacks itself there, which need not be done for each case.
            COPILOT_CACHE_HOME=f"{os.environ['LAB_FOLDER']}/copilot",
        )
        self.lab.write("../.copilot/config.json", {"trustedFolders": [str(self.lab.project)]})

    def command(self, prompt, resume=False):
        return ["copilot", "--allow-all-tools", *["--continue"] * resume, "-p", prompt]

    def resume_arguments(self):
        return ["--allow-all-tools"]

    def steps_until_handoff(self):
        """It writes its summary in the background, and the handoff comes with a later result."""
        return [self.shell("sleep 2"), self.shell("true")]

    def terminal(self, *flags):
        terminal = Terminal(self.lab, "copilot", *flags)
        terminal.expect("? help")
        return terminal

    def finish_turns(self, terminal, count):
        """Waits until this many have ended in all. A reply is drawn in pieces, between a spinner's."""

        def ended():
            files = (self.lab.home / ".copilot/session-state").glob("*/events.jsonl")
            lines = [line for file in files for line in file.read_bytes().splitlines()]
            return sum(b'"hook.end"' in line and b'"agentStop"' in line for line in lines)

        terminal.wait(lambda: ended() >= count, f"the end of turn {count}")

    def shell(self, command, **step):
        return Step(calls=[("bash", {"command": command, "description": "Step"})], **step)

    def create(self, path, text, **step):
        call = {"path": str(self.lab.project / path), "file_text": text}
        return Step(calls=[("create", call)], **step)

    def delegate(self, task):
        call = {"name": "help", "description": "Help", "prompt": task}
        return Step(calls=[("task", {**call, "agent_type": "general-purpose", "mode": "sync"})])


def patch(files):
    added = "".join(f"*** Add File: {path}\n+{text}\n" for path, text in files.items())
    return f"*** Begin Patch\n{added}*** End Patch\n"
