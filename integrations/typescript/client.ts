import type { components, paths } from "./schema.js";

export type Schemas = components["schemas"];

type Method = "get" | "post" | "patch" | "delete";
type Json<Body> = { content: { "application/json": Body } };
type Answer<Operation> = Operation extends { responses: infer Responses }
  ? Responses[keyof Responses & (200 | 201 | 202)] extends Json<infer Body>
    ? Body
    : never
  : never;
type Input<Operation> = (Operation extends { parameters: infer Given } ? Omit<Given, "cookie"> : never) &
  (Operation extends { requestBody: Json<infer Body> }
    ? { body: Body }
    : Operation extends { requestBody: object }
      ? never
      : { body?: never }) & { signal?: AbortSignal };
type Route<M extends Method> = { [P in keyof paths]: [Answer<paths[P][M]>] extends [never] ? never : P }[keyof paths];

interface Parts {
  path?: Record<string, string>;
  query?: Record<string, string | number | boolean | null | undefined>;
  header?: Record<string, string | null | undefined>;
  body?: unknown;
  signal?: AbortSignal;
}

export class StratamemError extends Error {
  override name = "StratamemError";
  /** The server's own code, or `unavailable` when no Stratamem answered. */
  readonly code: string;
  readonly status: number | undefined;
  /** In seconds. */
  readonly retryAfter: number | undefined;

  constructor(code: string, message: string, response?: Response) {
    super(message);
    this.code = code;
    this.status = response?.status;
    this.retryAfter = Number(response?.headers.get("Retry-After")) || undefined;
  }
}

export class Stratamem {
  readonly #url: string;
  readonly #apiKey: string;
  readonly #timeout: number;

  /** `timeout` is in seconds, for each call. */
  constructor({ url, apiKey, timeout = 60 }: { url: string; apiKey: string; timeout?: number }) {
    // Checked here, since fetch's own errors would quote the key or a password.
    if (!/^https?:\/\/[^\s?#@]+$/i.test(url) || !URL.canParse(url)) {
      throw invalid("url: must be an http or https address, without a password or a query");
    }
    if (typeof apiKey !== "string" || !/^[!-~]+$/.test(apiKey.trim())) {
      throw invalid("apiKey: must be a key from `stratamem keys create`");
    }
    if (!(timeout > 0 && timeout <= 86_400)) throw invalid("timeout: must be over 0 seconds, and at most a day");
    this.#url = url.replace(/\/+$/, "");
    this.#apiKey = apiKey.trim();
    this.#timeout = timeout;
  }

  add(body: Schemas["AddRequest"]): Promise<Schemas["Added"]> {
    return this.request("post", "/v1/turns", { body });
  }

  recall(body: Schemas["RecallRequest"]): Promise<Schemas["Recall"]> {
    return this.request("post", "/v1/recall", { body });
  }

  /** Extracts a user's facts again from their stored turns, in a job. */
  reread(body: Schemas["SpaceRequest"]): Promise<Schemas["Job"]> {
    return this.request("post", "/v1/reread", { body });
  }

  /** Any route that takes and gives JSON. */
  request<M extends Method, P extends Route<M>>(
    method: M,
    route: P,
    input: Input<paths[P][M]>,
  ): Promise<Answer<paths[P][M]>>;
  async request(method: Method, route: string, { path, query, header, body, signal }: Parts): Promise<unknown> {
    const filled = route.replace(/\{(\w+)\}/g, (_, name: string) => segment(name, path?.[name]));
    const search = given(query).map(([name, value]) => `${name}=${encoded(name, value)}`);
    const unsendable = given(header).find(([, value]) => /[^ -~]/.test(value));
    if (unsendable) throw invalid(`${unsendable[0]}: must be printable ASCII`);
    const headers = new Headers([["Accept", "application/json"], ...given(header)]);
    if (body !== undefined) headers.set("Content-Type", "application/json");
    headers.set("Authorization", `Bearer ${this.#apiKey}`);
    const json = JSON.stringify(body);
    const late = AbortSignal.timeout(Math.ceil(this.#timeout * 1000));
    let response: Response, text: string;
    try {
      response = await fetch(`${this.#url}${filled}${search.length ? "?" : ""}${search.join("&")}`, {
        method: method.toUpperCase(),
        headers,
        body: json,
        // Following one would send the user's text to an address that nobody configured.
        redirect: "manual",
        signal: signal ? AbortSignal.any([signal, late]) : late,
      });
      text = await response.text();
    } catch (error) {
      signal?.throwIfAborted();
      const { cause, message } = error as Error & { cause?: Error & { code?: string } };
      const why = late.aborted ? `no answer in ${this.#timeout} s` : cause?.message || cause?.code || message;
      throw new StratamemError("unavailable", `cannot reach ${this.#url}: ${why}`);
    }
    return read(response, text);
  }
}

function read(response: Response, text: string): unknown {
  let answer;
  try {
    answer = JSON.parse(text);
  } catch {
    // A proxy's page, which is reported below.
  }
  if (response.ok && answer instanceof Object) return answer;
  if (typeof answer?.error?.message === "string") {
    throw new StratamemError(String(answer.error.code), answer.error.message, response);
  }
  throw new StratamemError("unavailable", `the answer, with status ${response.status}, is not Stratamem's`, response);
}

function given(values: Parts["query"] = {}): [string, string][] {
  return Object.entries(values).flatMap(([name, value]) => (value == null ? [] : [[name, String(value)]]));
}

function segment(name: string, value = ""): string {
  // A URL drops these even when they are escaped, so the call would reach another route.
  if (["", ".", ".."].includes(value)) throw invalid(`${name}: must not be empty, "." or ".."`);
  return encoded(name, value);
}

function encoded(name: string, value: string): string {
  // URLSearchParams would put U+FFFD in its place, and so name another user.
  if (/\p{Surrogate}/u.test(value)) throw invalid(`${name}: must not have a lone surrogate`);
  return encodeURIComponent(value);
}

function invalid(message: string): StratamemError {
  return new StratamemError("invalid_input", message);
}
