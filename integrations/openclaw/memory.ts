// The calls to memory. One that fails or is late is logged, and the agent goes on.
import { type Schemas, Stratamem, StratamemError } from "../typescript/client.ts";
import { OwnServer } from "./server.ts";

export interface Settings {
  data?: string;
  command?: string;
  url?: string;
  apiKey?: string;
  recall: boolean;
  capture: boolean;
  budget?: number;
  timeout: number;
  users: Record<string, string>;
}

interface ToolAnswer {
  result?: { content: { text: string }[]; isError?: boolean };
  error?: { message: string };
}

const MOST_QUERY_CHARS = 100_000;
const MOST_UNSENT = 1000;
const RETRY_SECONDS = 30;

export class Memory {
  readonly #settings: Settings;
  readonly #warn: (message: string) => void;
  readonly #server: OwnServer | undefined;
  readonly #unsent: Schemas["AddRequest"][] = [];
  readonly #retries = setInterval(() => this.#flush(), RETRY_SECONDS * 1000).unref();
  #sending = Promise.resolve();
  #closing: Promise<void> | undefined;

  constructor(settings: Settings & { data: string }, warn: (message: string) => void) {
    this.#settings = settings;
    this.#warn = warn;
    this.#server = settings.url ? undefined : new OwnServer(settings.command ?? "stratamem", settings.data, warn);
    this.#client().catch((error) => warn(`memory is not available: ${error.message}`));
  }

  async recall(user_id: string, prompt: string): Promise<string | undefined> {
    const body = { user_id, query: prompt.trim().slice(-MOST_QUERY_CHARS), budget: this.#settings.budget };
    try {
      return (await this.#call((client) => client.recall(body))).context;
    } catch (error) {
      this.#warn(`going on without recall: ${(error as Error).message}`);
      return undefined;
    }
  }

  /** The server's MCP tool of that name, so that every integration finds and shows the same. */
  async search(user_id: string, name: string, asked: unknown): Promise<string> {
    const body = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: asked } };
    const input = { query: { user_id, read_only: true }, body };
    let result: ToolAnswer["result"];
    try {
      // The casts are needed since the OpenAPI document leaves this route out.
      const answer: ToolAnswer = await this.#call((client) => client.request("post", "/mcp" as never, input as never));
      if (!(result = answer.result)) throw new Error(answer.error?.message ?? "the answer is not Stratamem's");
    } catch (error) {
      this.#warn(`going on without ${name}: ${(error as Error).message}`);
      throw new Error("Memory is not available just now. Go on without it.");
    }
    const text = result.content.map((part) => part.text).join("\n");
    if (result.isError) throw new Error(text);
    return text;
  }

  capture(request: Schemas["AddRequest"]): Promise<void> {
    if (this.#unsent.length < MOST_UNSENT) this.#unsent.push(request);
    else this.#warn(`a turn is lost, since ${MOST_UNSENT} are waiting for memory already`);
    return this.#flush();
  }

  async close(seconds: number): Promise<void> {
    clearInterval(this.#retries);
    this.#closing ??= within(seconds, this.#flush())
      .catch(() => {})
      .then(() => {
        const lost = this.#unsent.splice(0).length;
        if (lost) this.#warn(`stopping with turns that memory has not taken: ${lost}`);
        return this.#server?.stop();
      });
    await within(seconds + 0.5, this.#closing).catch(() => this.#warn("its server is left to finish by itself"));
  }

  /** One at a time, since a later turn may correct an earlier one. */
  #flush(): Promise<void> {
    return (this.#sending = this.#sending.then(async () => {
      for (let request; (request = this.#unsent[0]); this.#unsent.shift()) {
        try {
          await this.#call((client) => client.add(request));
        } catch (error) {
          const { code, message } = error as StratamemError;
          if (!(error instanceof StratamemError) || code === "unavailable" || code === "rate_limited") {
            return this.#warn(`capture will be tried again: ${message}`);
          }
          this.#warn(`a turn is lost, since memory refused it: ${message}`);
        }
      }
    }));
  }

  async #client(): Promise<Stratamem> {
    const { url = "", apiKey = "", timeout } = this.#settings;
    return new Stratamem({ ...((await this.#server?.address()) ?? { url, apiKey }), timeout });
  }

  #call<T>(use: (client: Stratamem) => Promise<T>): Promise<T> {
    return within(this.#settings.timeout, this.#client().then(use));
  }
}

function within<T>(seconds: number, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`no answer in ${seconds} s`)), seconds * 1000);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
