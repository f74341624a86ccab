import { homedir } from "node:os";
import { resolve } from "node:path";
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { Memory, type Settings } from "./memory.ts";
import { TOOLS } from "./tools.ts";
import { messagesOf, type Turn, userOf } from "./turns.ts";

const MOST_TURNS = 1000;
// A one-off command has no gateway that would have started the server beforehand.
const COLD_START_SECONDS = 30;
const FLUSH_SECONDS = 15;
// OpenClaw refuses a reload when a service takes five seconds to stop.
const RELOAD_SECONDS = 4;

// OpenClaw evaluates this module several times in one process: one copy gets the service, and another the turns.
const SHARED = Symbol.for("stratamem.openclaw");
const host = globalThis as { [SHARED]?: { memory?: Memory; turns: Map<string, Turn> } };
const shared = (host[SHARED] ??= { turns: new Map<string, Turn>() });

function register(api: OpenClawPluginApi): void {
  const settings = { recall: true, capture: true, timeout: 3, users: {}, ...api.pluginConfig } as Settings;
  if (settings.url && (settings.data || settings.command)) throw new Error("url: give it without data and command");
  if (!settings.url !== !settings.apiKey) throw new Error("url and apiKey: give both or neither");
  const warn = (message: string) => api.logger.warn(`stratamem: ${message}`);
  const open = (timeout: number) => {
    const data = settings.data?.replace(/^~(?=$|[/\\])/, homedir) ?? "stratamem";
    return new Memory({ ...settings, timeout, data: resolve(api.runtime.state.resolveStateDir(), data) }, warn);
  };
  const memory = () => (shared.memory ??= open(settings.url ? settings.timeout : COLD_START_SECONDS));

  api.registerService({
    id: "stratamem",
    start() {
      if (!api.config.plugins?.entries?.stratamem?.hooks?.allowConversationAccess) {
        warn("memory is off until plugins.entries.stratamem.hooks.allowConversationAccess is true");
      }
      void shared.memory?.close(FLUSH_SECONDS);
      shared.memory = open(settings.timeout);
    },
    stop: () => shared.memory?.close(RELOAD_SECONDS),
  });
  api.on("gateway_stop", () => shared.memory?.close(FLUSH_SECONDS), { timeoutMs: (FLUSH_SECONDS + 1) * 1000 });

  api.on(
    "before_prompt_build",
    async (event, run) => {
      if (!run.runId) return;
      // Only this hook is told where a message came from, so capture and the tools go by what it finds.
      // A retry keeps the first prompt, since its own may be OpenClaw's words.
      const turn = shared.turns.get(run.runId) ?? {
        runId: run.runId,
        sessionId: run.sessionId,
        senderId: run.senderId,
        userId: userOf(run, settings.users),
        prompt: event.currentUserMessage ?? event.prompt,
        at: new Date().toISOString(),
      };
      shared.turns.set(run.runId, turn);
      if (shared.turns.size > MOST_TURNS) shared.turns.delete(shared.turns.keys().next().value!);
      if (!settings.recall || !turn.userId || !turn.prompt.trim()) return;
      const context = await memory().recall(turn.userId, turn.prompt);
      return context ? { prependContext: context } : undefined;
    },
    { timeoutMs: (Math.max(settings.timeout, COLD_START_SECONDS) + 1) * 1000 },
  );

  api.on("agent_end", async (event, run) => {
    const turn = shared.turns.get(run.runId ?? "");
    if (!settings.capture || !turn?.userId || run.sessionKey?.includes(":incognito-")) return;
    const messages = messagesOf(turn, event.messages);
    if (!messages.length) return;
    await memory().capture({ user_id: turn.userId, session_id: turn.sessionId, agent_id: run.agentId, messages });
  });

  for (const tool of TOOLS) {
    api.registerTool(
      (run) => ({
        ...tool,
        // Otherwise the model would have to find the tool with OpenClaw's tool search first.
        catalogMode: "direct-only",
        async execute(_id: string, asked: unknown) {
          const turn = [...shared.turns.values()].findLast(({ sessionId }) => sessionId && sessionId === run.sessionId);
          if (!turn?.userId || turn.senderId !== run.requesterSenderId) {
            throw new Error("This run has no known user, and so no memory. Go on without it.");
          }
          const text = await memory().search(turn.userId, tool.name, asked);
          return { content: [{ type: "text", text }], details: {} };
        },
      }),
      { name: tool.name },
    );
  }
}

export default { id: "stratamem", name: "Stratamem", kind: "memory", register };
