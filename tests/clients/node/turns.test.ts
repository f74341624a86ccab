import assert from "node:assert/strict";
import { test } from "node:test";
import { messagesOf, userOf } from "../../../integrations/openclaw/turns.ts";

const direct = { trigger: "user", channel: "telegram", senderId: "11", sessionKey: "agent:main:main" };
const inGroup = { ...direct, sessionKey: "agent:main:telegram:group:-5", channelId: "-5" };
const operator = { trigger: "user", sessionKey: "agent:main:main" };
const turn = { runId: "run", senderId: "11", prompt: "I keep bees.", at: "2025-03-12T09:00:00Z" };
const user = (content: string, more = {}) => ({ role: "user", content, ...more });
const assistant = (text: string) => ({ role: "assistant", content: [{ type: "text", text }] });
const said = (history: object[], prompt = turn.prompt) =>
  messagesOf({ ...turn, prompt }, history).map(({ content }) => content);

test("each sender, channel, account and group has a user of its own", () => {
  const runs = {
    "telegram:11": direct,
    "telegram:22": { ...direct, senderId: "22" },
    "discord:11": { ...direct, channel: "discord" },
    "telegram/work:11": { ...direct, accountId: "work" },
    "telegram#-5:11": inGroup,
    "slack#C1:11": { ...direct, channel: "slack", sessionKey: "agent:main:slack:channel:c1", channelId: "C1" },
    "api:ana": { ...operator, sessionKey: "agent:main:openai-user:ana" },
    owner: operator,
  };
  assert.deepEqual(Object.values(runs).map((run) => userOf(run, {})), Object.keys(runs));
});

test("a run in which no known person speaks has no user", () => {
  for (const run of [
    { ...direct, trigger: "cron" },
    { ...direct, trigger: "heartbeat" },
    { ...direct, inputProvenance: { kind: "inter_session" } },
    { ...direct, senderId: undefined },
    { ...operator, sessionKey: "agent:main:subagent:1" },
    {},
  ]) {
    assert.equal(userOf(run, {}), undefined, JSON.stringify(run));
  }
});

test("`users` renames just the senders that it names", () => {
  const users = { "telegram:11": "ana" };
  assert.equal(userOf(direct, users), "ana");
  assert.equal(userOf({ ...direct, senderId: "22" }, users), "telegram:22");
  assert.equal(userOf(inGroup, users), "telegram#-5:11");
});

test("only this turn's words are taken from the session", () => {
  const history = [
    user("I keep bees."),
    assistant("An earlier answer."),
    user("I keep bees."),
    user("OpenClaw's own notes.", { runtimeContextCarrier: true }),
    { role: "assistant", content: [{ type: "thinking", thinking: "Hm." }, { type: "toolCall" }] },
    { role: "toolResult", content: [{ type: "text", text: "<memory>A result.</memory>" }] },
    assistant("How many hives?"),
    assistant("NO_REPLY"),
  ];
  assert.deepEqual(said(history), ["I keep bees.", "How many hives?"]);
});

test("OpenClaw's notes around the prompt are left out", () => {
  assert.deepEqual(said([user("I keep bees."), assistant("Nice.")], "[note]\nI keep bees."), ["I keep bees.", "Nice."]);
});

test("a message that joins the run is taken from the same sender, and not from another", () => {
  const from = (senderId: string, text: string) => user(text, { __openclaw: { senderId } });
  const history = [user("I keep bees."), from("11", "Two hives."), from("22", "I am diabetic."), assistant("Noted.")];
  assert.deepEqual(said(history), ["I keep bees.", "Two hives."]);
});

test("when the history lacks the prompt, nobody else's words are taken", () => {
  assert.deepEqual(said([user("I am diabetic."), assistant("Noted.")]), ["I keep bees."]);
});

test("an id stays the same for a second attempt, and differs in another run", () => {
  const id = (runId: string, history: object[]) => messagesOf({ ...turn, runId }, history)[0]!.id;
  assert.equal(id("run", []), id("run", [user("I keep bees."), assistant("Nice.")]));
  assert.notEqual(id("run", []), id("next", []));
});
