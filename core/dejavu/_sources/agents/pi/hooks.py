"""Pi has no command hooks, so a module of ours calls one."""

from dejavu._sources.extensions import PRELUDE
from dejavu._sources.hooks import Hooks

_HANDLERS = """
export default function (pi) {
  pi.on("before_agent_start", async (_, { sessionManager: session, cwd }) => {
    const hasBegun = session.getEntries().some((entry) => ["user", "assistant"].includes(entry.message?.role));
    if (hasBegun || session.getHeader()?.parentSession) return;
    const content = await startNote(session.getSessionId(), cwd);
    if (content) return { message: { customType: "dejavu", content, display: false } };
  });
  pi.on("agent_end", async (_, { sessionManager: session, cwd }) => {
    await ask(session.getSessionId(), cwd, { hook_event_name: "Stop" });
  });
  pi.on("tool_result", async ({ toolName, input, content, isError }, { sessionManager: session, cwd }) => {
    if (!["bash", "powershell"].includes(toolName)) return;
    const text = await fix(session.getSessionId(), cwd, input.command, textOf(content), isError);
    if (text) return { content: [...content, { type: "text", text }] };
  });
}
"""


class PiHooks(Hooks):
    extension = PRELUDE + _HANDLERS
    earlier_extensions = ("7c664637f9c41b12",)
