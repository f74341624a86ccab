// The calls that the console makes, with the key of whoever is signed in.

import { ApiError, eventsOf, send, unreachable } from "./http.js";
import { session, signOut } from "./session.js";

async function request(method, path, options) {
  const { key } = session;
  try {
    return await send(key, method, path, options);
  } catch (error) {
    if (error.status === 401 && session.key === key) signOut(error);
    throw error;
  }
}

const json = async (...call) => (await request(...call)).json();
export const get = (path, query, signal) => json("GET", path, { query, signal });
export const post = (path, body, signal) => json("POST", path, { body, signal });
export const patch = (path, body) => json("PATCH", path, { body });

export const memoryPath = (id) => `memories/${encodeURIComponent(id)}`;
export const getMemory = (user, id, signal) => get(memoryPath(id), { user_id: user }, signal);

/** Turns "there is no such thing" into null, and lets every other failure through. */
export const orNull = (call) => call.catch((error) => (error.status === 404 ? null : Promise.reject(error)));

/** A recall whose `limit`, and not its budget, decides how many hits there are. */
export const search = (user, query, options, signal) =>
  post("recall", { user_id: user, query, budget: 100_000, ...options }, signal);

export async function* streamRecall(body, signal) {
  for await (const [name, data] of eventsOf(await request("POST", "recall/stream", { body, signal }))) {
    if (name === "error") throw new ApiError(500, data.error.message);
    yield [name, data];
    if (name === "done") return;
  }
  throw unreachable();
}
