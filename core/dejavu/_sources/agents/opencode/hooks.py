"""OpenCode has no command hooks, so a module of ours calls one. Version 1 uses its `server`, and 2 its `setup`.

Both store the start note as a synthetic message, so that it stays the same for the session's whole life.
"""

from dejavu._sources.extensions import PRELUDE
from dejavu._sources.hooks import Hooks

_HANDLERS = """
const seen = new Set();

// `isNew` is false for a resumed session, a fork and a subagent.
async function noteOnce(session, cwd, isNew) {
  if (seen.has(session)) return "";
  seen.add(session);
  return (await isNew().catch(() => false)) ? startNote(session, cwd) : "";
}

async function server({ client, directory }) {
  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const text = await noteOnce(sessionID, directory, async () => {
        const path = { id: sessionID };
        const earlier = await client.session.messages({ path, query: { limit: 1 } });
        return !earlier.data.length && !(await client.session.get({ path })).data.parentID;
      });
      if (!text) return;
      // Parts are sorted by id, and this one comes before the prompt's.
      const id = message.id.replace("msg_", "prt_");
      parts.unshift({ id, sessionID, messageID: message.id, type: "text", synthetic: true, text });
    },
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (tool !== "bash" || !args || !result) return;
      const text = await fix(sessionID, directory, args.command, result.output, result.metadata?.exit);
      if (text) result.output += `\\n\\n${text}`;
    },
  };
}

async function setup({ session, tool, location }) {
  if (!session?.hook) return; // Version 1 may call this too.
  await session.hook("prompt", async ({ sessionID }) => {
    const text = await noteOnce(sessionID, location.directory, async () => {
      const { parentID, fork } = await session.get({ sessionID });
      const earlier = await session.context({ sessionID });
      return !parentID && !fork && !earlier.some(({ type }) => ["user", "assistant", "compaction"].includes(type));
    });
    if (text) await session.synthetic({ sessionID, text, resume: false }).catch(() => {});
  });
  await tool.hook("execute.after", async (event) => {
    const { content, metadata } = event.result ?? {};
    if (event.tool !== "shell" || !Array.isArray(content)) return;
    const text = await fix(event.sessionID, location.directory, event.input.command, textOf(content), metadata?.exit);
    if (text) event.result = { ...event.result, content: [...content, { type: "text", text }] };
  });
}

// Early releases of version 1 do not even start if a plugin is no function, and version 2 takes only an object.
const isVersion1 = process.execArgv.some((word) => /^--user-agent=opencode\\/[01]\\./.test(word));
export default isVersion1 ? server : { id: "dejavu", server, setup };
"""


class OpenCodeHooks(Hooks):
    extension = PRELUDE + _HANDLERS
