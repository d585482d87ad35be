"""Pi has no command hooks, so a module of ours calls one."""

EXTENSION = """\
// Written by `dejavu hook install`, and removed by `dejavu hook uninstall`.
import { execFile } from "node:child_process";

const [program, ...words] = COMMAND;

function ask(context, call) {
  return new Promise((resolve) => {
    const child = execFile(program, words, { timeout: 5000 }, (error, output) => {
      resolve(error || !output.startsWith("{") ? "" : JSON.parse(output).hookSpecificOutput.additionalContext);
    });
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify({ session_id: context.sessionManager.getSessionId(), cwd: context.cwd, ...call }));
  });
}

export default function (pi) {
  pi.on("before_agent_start", async (_, context) => {
    if (context.sessionManager.getEntries().some((entry) => entry.message?.role === "assistant")) return;
    const content = await ask(context, { hook_event_name: "SessionStart" });
    if (content) return { message: { customType: "dejavu", content, display: false } };
  });
  pi.on("tool_result", async (event, context) => {
    if (event.toolName !== "bash" || !event.isError) return;
    const error = event.content.map((part) => part.text ?? "").join("\\n");
    const text = await ask(context, { hook_event_name: "PostToolUseFailure", tool_input: event.input, error });
    if (text) return { content: [...event.content, { type: "text", text }] };
  });
}
"""
