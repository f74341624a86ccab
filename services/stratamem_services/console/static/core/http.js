// Requests to the API. Its address is relative to this file's, so a proxy's path prefix carries over.

import { queryOf } from "./route.js";

const BASE = new URL("../../v1/", import.meta.url);

export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const unreachable = () => new ApiError(0, "the server cannot be reached");

export async function send(key, method, path, { query = {}, body, signal } = {}) {
  const headers = { Authorization: `Bearer ${key}`, ...(body && { "Content-Type": "application/json" }) };
  const options = { method, headers, signal, body: body && JSON.stringify(body), cache: "no-store" };
  const response = await fetch(new URL(path + queryOf(query), BASE), options).catch((error) => {
    throw signal?.aborted ? error : unreachable();
  });
  if (response.ok) return response;
  // A proxy's error page is not JSON.
  const told = await response.json().catch(() => null);
  throw new ApiError(response.status, told?.error?.message ?? `the server answered ${response.status}`);
}

/** Yields `[name, data]` for each server-sent event. EventSource can neither POST nor send a key. */
export async function* eventsOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const frames = (unread + chunk.value).split("\n\n");
    unread = frames.pop();
    for (const frame of frames) {
      const [, name, data] = frame.match(/^event: (\w+)\ndata: (.*)$/s) ?? [];
      if (name) yield [name, JSON.parse(data)];
    }
  }
}
