import assert from "node:assert/strict";
import { test } from "node:test";
import { Stratamem, StratamemError } from "../../../integrations/typescript/index.js";
import { loopback, REAL } from "./loopback.ts";

const memory = new Stratamem(REAL);
const asked = { user_id: "ana", query: "What should I cook tonight?" };

test("a fact stored in one session comes back for its user alone", async () => {
  const messages = [{ role: "user" as const, content: "I am allergic to sesame." }];
  assert.equal((await memory.add({ user_id: "ana", session_id: "s1", messages, wait: true })).status, "done");
  assert.match((await memory.recall(asked)).context, /User is allergic to sesame\./);
  assert.equal((await memory.recall({ ...asked, user_id: "bo" })).context, "");
});

test("ids with a URL's own characters reach the right memory, with each method", async () => {
  const user_id = "a&b=c +%/#?é😀";
  const { id } = await memory.request("post", "/v1/memories", { body: { user_id, text: "The gate is green." } });
  const one = { path: { memory_id: id }, query: { user_id } };
  await memory.request("patch", "/v1/memories/{memory_id}", { ...one, body: { user_id, text: "The gate is 蓝." } });
  assert.equal((await memory.request("get", "/v1/memories/{memory_id}", one)).text, "The gate is 蓝.");
  await memory.request("delete", "/v1/memories/{memory_id}", one);
  await assert.rejects(memory.request("get", "/v1/memories/{memory_id}", one), { code: "not_found", status: 404 });
});

test("a header is sent", async () => {
  const write = (text: string) =>
    memory.request("post", "/v1/memories", { header: { "Idempotency-Key": "once" }, body: { user_id: "cy", text } });
  assert.equal((await write("One.")).id, (await write("One.")).id);
  await assert.rejects(write("Two."), { code: "conflict", status: 409 });
});

test("a refusal has the server's code, status and message", async () => {
  const negative = memory.recall({ ...asked, budget: -1 });
  await assert.rejects(negative, { code: "invalid_input", status: 422, message: /^budget/ });
  const stranger = new Stratamem({ ...REAL, apiKey: "unknown" }).recall(asked);
  await assert.rejects(stranger, StratamemError);
  await assert.rejects(stranger, { code: "unauthenticated", status: 401 });
});

test("what a URL would change is refused, and a secret is not quoted", async () => {
  const get = (memory_id: string, user_id: string) =>
    memory.request("get", "/v1/memories/{memory_id}", { path: { memory_id }, query: { user_id } });
  await assert.rejects(get("..", "ana"), { code: "invalid_input", message: /^memory_id/ });
  await assert.rejects(get("id", "\ud800"), { code: "invalid_input", message: /^user_id/ });
  const withPassword = REAL.url.replace("//", "//ana:secret@");
  for (const option of [{ url: withPassword }, { url: "" }, { apiKey: "secret\nkey" }, { timeout: 0 }]) {
    const message = new RegExp(`^${Object.keys(option)[0]}: (?!.*secret)`);
    assert.throws(() => new Stratamem({ ...REAL, ...option }), { code: "invalid_input", message });
  }
});

test("a header that cannot be sent is refused by name", async () => {
  const input = { header: { "Idempotency-Key": "钥匙" }, body: { user_id: "cy", text: "One." } };
  const written = memory.request("post", "/v1/memories", input);
  await assert.rejects(written, { code: "invalid_input", message: /^Idempotency-Key/ });
});

test("a silent server is given up on, or the call is cancelled", async (t) => {
  const url = await loopback(t, () => {});
  const late = new Stratamem({ ...REAL, url, timeout: 0.05 }).recall(asked);
  await assert.rejects(late, { code: "unavailable", message: /no answer in 0.05 s/ });
  const cancelled = new Stratamem({ ...REAL, url }).request("get", "/v1/key", { signal: AbortSignal.abort() });
  await assert.rejects(cancelled, { name: "AbortError" });
});

test("a proxy's page or a redirect is an outage, and the redirect is not followed", async (t) => {
  for (const status of [200, 307, 502]) {
    const headers = { Location: `${REAL.url}/v1/recall`, "Retry-After": "7" };
    const url = await loopback(t, (_, response) => response.writeHead(status, headers).end("<html>"));
    await assert.rejects(new Stratamem({ ...REAL, url }).recall(asked), { code: "unavailable", status, retryAfter: 7 });
  }
});
