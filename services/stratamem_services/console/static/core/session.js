// Who is signed in, and what their key may do. The key is kept in sessionStorage, so it ends with the tab.

import { ApiError, send } from "./http.js";

const STORED = "stratamem.key";

export const session = { key: null, scope: null };

/** `session`: someone signed in or out, with the reason as its detail. `changed`: the console changed a memory. */
export const events = new EventTarget();

export const announceChange = () => events.dispatchEvent(new Event("changed"));

/** Decides only what is shown. The server checks every request. */
export const may = {
  write: (user) => session.scope.access !== "read" && !session.scope.read_teams.includes(user),
  seeTenant: () => session.scope.user_id === null,
  release: () => may.write() && may.seeTenant(),
  erase: (user) => may.write(user) && (may.seeTenant() || session.scope.user_id === user),
};

function become(key, scope, reason) {
  Object.assign(session, { key, scope });
  events.dispatchEvent(new CustomEvent("session", { detail: reason }));
}

export async function signIn(key) {
  // Anything else cannot go in a header, and fetch would fail as if the server were away.
  if (!/^[!-~]+$/.test(key)) throw new ApiError(401, "a key has only ASCII letters, digits and marks, and no spaces");
  const scope = await (await send(key, "GET", "key")).json();
  sessionStorage.setItem(STORED, key);
  become(key, scope);
}

export function signOut(reason) {
  sessionStorage.removeItem(STORED);
  become(null, null, reason);
}

export async function resume() {
  const key = sessionStorage.getItem(STORED);
  if (!key) return become(null, null);
  // An outage does not cost the key: a reload tries it again.
  await signIn(key).catch((error) => (error.status === 401 ? signOut(error) : become(null, null, error)));
}
