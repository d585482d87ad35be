"""The start of each module that we install in an agent without command hooks."""

#: Whoever changes a module's text adds the released one to its agent's `earlier_extensions`.
PRELUDE = """\
// Written by `dejavu hook install`, and removed by `dejavu hook uninstall`.
import { execFile } from "node:child_process";

const [program, ...words] = COMMAND;

// Resolves to "" on any fault: the agent's turn must go on.
function ask(session_id, cwd, call) {
  return new Promise((resolve) => {
    const child = execFile(program, words, { timeout: 5000, windowsHide: true }, (_, output) => resolve(output));
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify({ session_id, cwd, ...call }));
  })
    .then((output) => JSON.parse(output).hookSpecificOutput.additionalContext)
    .catch(() => "");
}

function startNote(session, cwd) {
  return ask(session, cwd, { hook_event_name: "SessionStart" });
}

async function fix(session, cwd, command, output, failed) {
  const tool_input = { command };
  if (failed) return ask(session, cwd, { hook_event_name: "PostToolUseFailure", tool_input, error: output });
  // Only a line of several commands can hide a failure.
  if (!/[|;&\\n]/.test(command)) return "";
  return ask(session, cwd, { hook_event_name: "PostToolUse", tool_input, tool_response: { stdout: output } });
}

function textOf(parts) {
  return parts.map((part) => part.text ?? "").join("\\n");
}
"""
