import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { test, type TestContext } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Memory, type Settings } from "../../../integrations/openclaw/memory.ts";
import { Stratamem } from "../../../integrations/typescript/client.ts";
import { loopback, REAL } from "./loopback.ts";

const SECONDS = 90;
const command = process.env.PROGRAM!;

function open(t: TestContext, settings: Partial<Settings>) {
  const log: string[] = [];
  const usual = { recall: true, capture: true, timeout: SECONDS, users: {}, data: "own" };
  const memory = new Memory({ ...usual, ...settings }, (line) => log.push(line));
  t.after(() => memory.close(SECONDS));
  return { memory, log };
}

function turn(user_id: string, content: string) {
  return { user_id, session_id: "s1", messages: [{ role: "user" as const, content, id: content }] };
}

async function stored(user_id: string, address = REAL) {
  const { items } = await new Stratamem(address).request("get", "/v1/memories", { query: { user_id, layer: "turn" } });
  return items.map((item) => item.text).sort();
}

test("turns wait out an outage in order, and one whose answer was lost is stored once", async (t) => {
  let up = false;
  const sent: string[] = [];
  const url = await loopback(t, async (request, response) => {
    const body = JSON.parse(await text(request));
    const added = await new Stratamem(REAL).add(body);
    sent.push(body.messages[0].content);
    up ? response.end(JSON.stringify(added)) : response.destroy();
  });
  const { memory, log } = open(t, { ...REAL, url });
  await memory.capture(turn("ana", "First."));
  await memory.capture(turn("ana", "Second."));
  assert.match(log[0]!, /^capture will be tried again: cannot reach/);
  up = true;
  await memory.close(SECONDS);
  assert.deepEqual(sent, ["First.", "First.", "First.", "Second."]);
  assert.deepEqual(await stored("ana"), ["First.", "Second."]);
});

test("a waiting turn is sent again though nobody speaks", async (t) => {
  t.mock.timers.enable({ apis: ["setInterval"] });
  const statuses = [429, 202];
  let taken: () => void;
  const url = await loopback(t, (_, response) => {
    response.writeHead(statuses.shift()!).end('{"error": {"code": "rate_limited", "message": "too many"}}');
    if (!statuses.length) taken();
  });
  const { memory, log } = open(t, { ...REAL, url });
  await memory.capture(turn("ana", "First."));
  await new Promise<void>((resolve) => ((taken = resolve), t.mock.timers.tick(30_000)));
  await memory.close(SECONDS);
  assert.deepEqual(log, ["capture will be tried again: too many"]);
});

test("a refused turn is logged, and does not hold up the next", async (t) => {
  const { memory, log } = open(t, REAL);
  await memory.capture(turn("", "First."));
  await memory.capture(turn("bo", "Second."));
  assert.match(log.join("\n"), /^a turn is lost, since memory refused it: user_id[^\n]*$/);
  assert.deepEqual(await stored("bo"), ["Second."]);
});

test("a stop does not wait for a silent server, and says what it left", async (t) => {
  const { memory, log } = open(t, { ...REAL, url: await loopback(t, () => {}) });
  void memory.capture(turn("ana", "First."));
  await memory.close(0.05);
  assert.deepEqual(log, ["stopping with turns that memory has not taken: 1"]);
});

test("the budget bounds the context", async (t) => {
  await new Stratamem(REAL).add({ ...turn("cy", "I am allergic to sesame."), wait: true });
  assert.match((await open(t, REAL).memory.recall("cy", "sesame"))!, /sesame/);
  assert.equal(await open(t, { ...REAL, budget: 1 }).memory.recall("cy", "sesame"), "");
});

test("a search cannot name a user even if OpenClaw lets the argument through", async (t) => {
  const search = open(t, REAL).memory.search("di", "memory_search", { query: "sesame", user_id: "cy" });
  await assert.rejects(search, /user_id/);
});

test("a wrong key or a missing program is named in the log", async (t) => {
  const causes: [Partial<Settings>, RegExp][] = [
    [{ ...REAL, apiKey: "unknown" }, /^going on without recall: .*key/],
    [{ command: "./missing" }, /^going on without recall: .*ENOENT\. Set `command`/],
  ];
  for (const [settings, cause] of causes) {
    const { memory, log } = open(t, settings);
    assert.equal(await memory.recall("ana", "tea"), undefined);
    assert.match(log.at(-1)!, cause);
  }
});

test("its own server takes the last turn at a stop, keeps it, and ends with a killed host", async (t) => {
  const { memory, log } = open(t, { command });
  void memory.capture(turn("ana", "Last words."));
  await memory.close(SECONDS);
  assert.deepEqual(log, []);
  assert.equal(statSync("own/openclaw.key").mode & 0o777, 0o600);

  writeFileSync("own/openclaw.key", "a-key-that-a-restored-store-does-not-know");
  const script = `
    import { OwnServer } from "${import.meta.resolve("../../../integrations/openclaw/server.ts")}";
    process.stdin.resume();
    console.log(JSON.stringify(await new OwnServer(process.env.PROGRAM, "own", console.error).address()));`;
  const host = spawn(process.execPath, ["--input-type=module", "-e", script], { stdio: ["pipe", "pipe", "inherit"] });
  t.after(() => host.kill());
  const address = JSON.parse((await once(createInterface(host.stdout), "line"))[0]);
  assert.deepEqual(await stored("ana", address), ["Last words."]);

  host.kill("SIGKILL");
  const running = () => fetch(`${address.url}/healthz`).then(Boolean, () => false);
  for (let tries = SECONDS * 10; await running(); await sleep(100)) assert.ok(tries--, "the server is still running");
});

test("its own server is started again after a crash", async (t) => {
  writeFileSync("wrapper", '#!/bin/sh\n[ "$1" = serve ] && echo $$ >pid\nexec "$PROGRAM" "$@"\n', { mode: 0o700 });
  const { memory, log } = open(t, { command: "./wrapper" });
  await memory.capture(turn("eve", "I keep bees."));
  process.kill(Number(readFileSync("pid", "utf8")), "SIGKILL");
  for (let tries = SECONDS * 10; !log.length; await sleep(100)) assert.ok(tries--, "the crash was not logged");
  assert.deepEqual(log, ["its server ended, and the next call starts it again"]);
  assert.match((await memory.recall("eve", "bees"))!, /bees/);
});
