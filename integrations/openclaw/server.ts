// The plugin's own `stratamem serve`, on a free port of loopback.
import { type ChildProcessWithoutNullStreams, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import type { Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { Stratamem, type StratamemError } from "../typescript/client.ts";

// Stands between OpenClaw and the server, and stops the server when its stdin ends: also when OpenClaw is killed.
const KEEPER = `
  const [command, ...rest] = process.argv.slice(1);
  const server = require("node:child_process").spawn(command, rest, { stdio: ["ignore", "ignore", "inherit"] });
  server.on("error", (error) => console.error(error.message)).on("close", () => process.exit());
  process.stdin.on("close", () => server.kill()).resume();
  process.on("SIGTERM", () => server.kill());
`;

type Address = { url: string; apiKey: string };

export class OwnServer {
  readonly #command: string;
  readonly #data: string;
  readonly #warn: (message: string) => void;
  readonly #env = {
    ...process.env,
    STRATAMEM_URL: undefined,
    STRATAMEM_API_KEY: undefined,
    // The port is read from the log.
    STRATAMEM_REPORT__LOG_LEVEL: "info",
    STRATAMEM_REPORT__LOG_FORMAT: "text",
  };
  #keeper: ChildProcessWithoutNullStreams | undefined;
  #address: Promise<Address> | undefined;
  #stopped = false;

  constructor(command: string, data: string, warn: (message: string) => void) {
    this.#command = command;
    this.#data = data;
    this.#warn = warn;
  }

  /** Starts the server, unless it is running. */
  async address(): Promise<Address> {
    if (this.#stopped) throw new Error("the plugin has stopped");
    return (this.#address ??= this.#start());
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    this.#keeper?.stdin.end();
    if (this.#keeper) await once(this.#keeper, "close");
  }

  async #start(): Promise<Address> {
    const serve = [this.#command, "serve", "--data", this.#data, "--host", "127.0.0.1", "--port", "0"];
    // Detached, so that Ctrl-C leaves the server up until the last turns are flushed.
    const keeper = spawn(process.execPath, ["-e", KEEPER, "--", ...serve], { env: this.#env, detached: true });
    this.#keeper = keeper;
    // A one-off command must be able to end while the server runs.
    for (const handle of [keeper, keeper.stdin, keeper.stdout, keeper.stderr]) (handle as Socket).unref();
    const url = await new Promise<string>((resolve, reject) => {
      let listening: string | undefined;
      let cause = "it gave no cause";
      createInterface(keeper.stderr).on("line", (line) => {
        if ((listening ??= / INFO Listening on (http:\S+)/.exec(line)?.[1])) resolve(listening);
        if (!/^\S+ INFO /.test(line)) this.#warn(`server: ${(cause = line)}`);
      });
      keeper.stdin.on("error", reject);
      keeper.on("error", reject).on("close", () => {
        this.#keeper = this.#address = undefined;
        if (listening && !this.#stopped) this.#warn("its server ended, and the next call starts it again");
        const advice = cause.endsWith("ENOENT") ? ". Set `command` to the path of the stratamem program." : "";
        reject(new Error(`its server did not start: ${cause}${advice}`));
      });
    });
    try {
      return { url, apiKey: await this.#key(url) };
    } catch (error) {
      keeper.stdin.end();
      throw error;
    }
  }

  /** Kept in the folder, since whoever can read that needs no key. A restored store may no longer know it. */
  async #key(url: string): Promise<string> {
    const file = join(this.#data, "openclaw.key");
    try {
      const apiKey = await readFile(file, "utf8");
      await new Stratamem({ url, apiKey }).request("get", "/v1/key", {});
      return apiKey;
    } catch (error) {
      if (!["ENOENT", "invalid_input", "unauthenticated"].includes((error as StratamemError).code)) throw error;
    }
    const create = ["keys", "create", "--data", this.#data, "--name", "openclaw"];
    const { stdout } = await promisify(execFile)(this.#command, create, { env: this.#env });
    await writeFile(file, stdout, { mode: 0o600 });
    return stdout;
  }
}
