// What the hooks do with runs that are slow to stage in the real OpenClaw.
import assert from "node:assert/strict";
import { test } from "node:test";
import plugin from "../../../integrations/openclaw/index.ts";
import { Stratamem } from "../../../integrations/typescript/client.ts";
import { REAL } from "./loopback.ts";

const client = new Stratamem(REAL);

function load(pluginConfig: object = { ...REAL, timeout: 60 }, allowConversationAccess = true) {
  const [hooks, tools]: Record<string, Function>[] = [{}, {}];
  const log: string[] = [];
  plugin.register({
    pluginConfig,
    config: { plugins: { entries: { stratamem: { hooks: { allowConversationAccess } } } } },
    logger: { warn: (line: string) => log.push(line) },
    runtime: { state: { resolveStateDir: process.cwd } },
    registerService: (service: { start(): void }) => service.start(),
    registerTool: (make: Function, { name }: { name: string }) => (tools[name] = make),
    on: (name: string, hook: Function) => (hooks[name] = hook),
  } as never);
  async function speak(prompt: string, run: object) {
    const given = { runId: crypto.randomUUID(), trigger: "user", channel: "chat", sessionId: "s1", ...run };
    const built = await hooks.before_prompt_build({ prompt }, given);
    await hooks.agent_end({ messages: [{ role: "user", content: prompt }] }, given);
    return built?.prependContext;
  }
  const search = (run: object) => tools.memory_search({ sessionId: "s1", ...run }).execute("call", { query: "sesame" });
  return { hooks, log, speak, search };
}

async function turnsOf(user_id: string): Promise<number> {
  return (await client.request("get", "/v1/memories", { query: { user_id, layer: "turn" } })).items.length;
}

function allergic(user_id: string) {
  return client.add({ user_id, messages: [{ role: "user", content: "I am allergic to sesame." }], wait: true });
}

test("a scheduled run neither reads nor writes the memory of the session's sender", async () => {
  await allergic("chat:1");
  const { speak, search } = load();
  assert.match(await speak("Hello.", { senderId: "1" }), /sesame/);
  assert.equal(await speak("Send the digest.", { senderId: "1", trigger: "cron" }), undefined);
  await assert.rejects(search({ requesterSenderId: "1" }), /no known user/);
  assert.equal(await turnsOf("chat:1"), 2);
});

test("in a shared session a tool answers only the sender whose turn it is", async () => {
  await allergic("chat:2");
  const { speak, search } = load();
  await speak("Hello.", { senderId: "2" });
  assert.match((await search({ requesterSenderId: "2" })).content[0].text, /sesame/);
  await assert.rejects(search({ requesterSenderId: "3" }), /no known user/);
});

test("an incognito session recalls, and stores nothing", async () => {
  await allergic("owner");
  const run = { channel: "webchat", sessionKey: "agent:main:dashboard:incognito-1" };
  assert.match(await load().speak("Hello.", run), /sesame/);
  assert.equal(await turnsOf("owner"), 1);
});

test("gateway_stop waits for a capture that is under way", async () => {
  const { hooks } = load({ ...REAL, recall: false, timeout: 60 });
  const run = { runId: "last", trigger: "user", channel: "chat", senderId: "4" };
  await hooks.before_prompt_build({ prompt: "Goodbye." }, run);
  let captured = false;
  hooks.agent_end({ messages: [] }, run).then(() => (captured = true));
  await hooks.gateway_stop();
  assert.ok(captured);
  assert.equal(await turnsOf("chat:4"), 1);
});

test("settings that cannot work are named", () => {
  assert.throws(() => load({ url: REAL.url }), /url and apiKey: give both or neither/);
  assert.throws(() => load({ ...REAL, data: "memory" }), /url: give it without data and command/);
  assert.match(load(REAL, false).log.join(), /allowConversationAccess/);
});
