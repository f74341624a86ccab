// The console's place, kept in the hash as `#/page?name=value`. A hash is never sent to the server.

export function current() {
  const [, page, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/);
  return { page, params: Object.fromEntries([...new URLSearchParams(query)].filter(([, value]) => value)) };
}

export function queryOf(params) {
  const given = Object.entries(params).filter(([, value]) => value !== undefined && value !== null && value !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

export const link = (page, params = {}) => `#/${page}${queryOf(params)}`;

/** This place with some parameters changed. Null takes one away. */
export function here(changes) {
  const { page, params } = current();
  return link(page, { ...params, ...changes });
}

export function go(address) {
  location.hash = address;
}

/** Records a place without drawing it, and without a step in the browser's history. */
export function replace(page, params) {
  history.replaceState(null, "", link(page, params));
}

/** For a page that has changed itself: records its new parameters, and has it count as drawn with them. */
export function settle(changes) {
  history.replaceState(null, "", here(changes));
  window.dispatchEvent(new Event("settled"));
}
