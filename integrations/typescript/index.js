// Generated. To bring it up to date: scripts/dev run python -m scripts.typescript_client

export class StratamemError extends Error {
    name = "StratamemError";
    /** The server's own code, or `unavailable` when no Stratamem answered. */
    code;
    status;
    /** In seconds. */
    retryAfter;
    constructor(code, message, response) {
        super(message);
        this.code = code;
        this.status = response?.status;
        this.retryAfter = Number(response?.headers.get("Retry-After")) || undefined;
    }
}
export class Stratamem {
    #url;
    #apiKey;
    #timeout;
    /** `timeout` is in seconds, for each call. */
    constructor({ url, apiKey, timeout = 60 }) {
        // Checked here, since fetch's own errors would quote the key or a password.
        if (!/^https?:\/\/[^\s?#@]+$/i.test(url) || !URL.canParse(url)) {
            throw invalid("url: must be an http or https address, without a password or a query");
        }
        if (typeof apiKey !== "string" || !/^[!-~]+$/.test(apiKey.trim())) {
            throw invalid("apiKey: must be a key from `stratamem keys create`");
        }
        if (!(timeout > 0 && timeout <= 86_400))
            throw invalid("timeout: must be over 0 seconds, and at most a day");
        this.#url = url.replace(/\/+$/, "");
        this.#apiKey = apiKey.trim();
        this.#timeout = timeout;
    }
    add(body) {
        return this.request("post", "/v1/turns", { body });
    }
    recall(body) {
        return this.request("post", "/v1/recall", { body });
    }
    /** Extracts a user's facts again from their stored turns, in a job. */
    reread(body) {
        return this.request("post", "/v1/reread", { body });
    }
    async request(method, route, { path, query, header, body, signal }) {
        const filled = route.replace(/\{(\w+)\}/g, (_, name) => segment(name, path?.[name]));
        const search = given(query).map(([name, value]) => `${name}=${encoded(name, value)}`);
        const unsendable = given(header).find(([, value]) => /[^ -~]/.test(value));
        if (unsendable)
            throw invalid(`${unsendable[0]}: must be printable ASCII`);
        const headers = new Headers([["Accept", "application/json"], ...given(header)]);
        if (body !== undefined)
            headers.set("Content-Type", "application/json");
        headers.set("Authorization", `Bearer ${this.#apiKey}`);
        const json = JSON.stringify(body);
        const late = AbortSignal.timeout(Math.ceil(this.#timeout * 1000));
        let response, text;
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
        }
        catch (error) {
            signal?.throwIfAborted();
            const { cause, message } = error;
            const why = late.aborted ? `no answer in ${this.#timeout} s` : cause?.message || cause?.code || message;
            throw new StratamemError("unavailable", `cannot reach ${this.#url}: ${why}`);
        }
        return read(response, text);
    }
}
function read(response, text) {
    let answer;
    try {
        answer = JSON.parse(text);
    }
    catch {
        // A proxy's page, which is reported below.
    }
    if (response.ok && answer instanceof Object)
        return answer;
    if (typeof answer?.error?.message === "string") {
        throw new StratamemError(String(answer.error.code), answer.error.message, response);
    }
    throw new StratamemError("unavailable", `the answer, with status ${response.status}, is not Stratamem's`, response);
}
function given(values = {}) {
    return Object.entries(values).flatMap(([name, value]) => (value == null ? [] : [[name, String(value)]]));
}
function segment(name, value = "") {
    // A URL drops these even when they are escaped, so the call would reach another route.
    if (["", ".", ".."].includes(value))
        throw invalid(`${name}: must not be empty, "." or ".."`);
    return encoded(name, value);
}
function encoded(name, value) {
    // URLSearchParams would put U+FFFD in its place, and so name another user.
    if (/\p{Surrogate}/u.test(value))
        throw invalid(`${name}: must not have a lone surrogate`);
    return encodeURIComponent(value);
}
function invalid(message) {
    return new StratamemError("invalid_input", message);
}
