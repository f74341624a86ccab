// Picks whose memory to open.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { number, visibleId } from "../core/format.js";
import { link } from "../core/route.js";
import { may, session } from "../core/session.js";
import { finder, heading, table } from "../parts/controls.js";
import { avatar } from "../parts/memories.js";
import { pager } from "../parts/paging.js";
import { empty, loading } from "../parts/states.js";

const USERS_A_PAGE = 25;

const opener = (user) =>
  h("a", { class: "who", href: link("persona", { user }) }, avatar(user), h("bdi", {}, visibleId(user)));

export function usersPage({ params: { prefix, after }, signal }) {
  if (!may.seeTenant()) {
    const { user_id: own, teams, read_teams: read } = session.scope;
    const each = (users, what) => users.map((user) => [opener(user), what]);
    const rows = [...each([own], "The key's own user"), ...each(teams, "Team"), ...each(read, "Team, read-only")];
    return [heading("Users", "The memories that this key opens."), table("Users", ["User", "Space"], rows)];
  }
  async function list() {
    const { items, next_cursor: next } = await get("users", { prefix, cursor: after, limit: USERS_A_PAGE }, signal);
    if (!items.length && prefix) return empty("search", "No such user", "No id starts like that. Letter case counts.");
    if (!items.length) return empty("users", "No users yet", "A user appears here with the first turn that is stored.");
    const columns = ["User", ["Turns", "figure"], ["Facts", "figure"], ["Scenes", "figure"]];
    const totals = (memories) => ["turn", "fact", "scene"].map((layer) => number(memories[layer] ?? 0));
    const rows = items.map((user) => [opener(user.user_id), ...totals(user.memories)]);
    return [table("Users", columns, rows), pager(after, next)];
  }
  const find = finder("Find a user by id", prefix, (text) => link("users", { prefix: text }));
  return [heading("Users", "Each user has a memory of their own. Choose one to open it.", find), loading(signal, list)];
}
