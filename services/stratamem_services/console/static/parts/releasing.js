// Why the guard holds a memory, and the button that lets it through.

import { memoryPath, post } from "../core/api.js";
import { h } from "../core/dom.js";
import { announceChange, may } from "../core/session.js";
import { icon } from "./icons.js";
import { action, toast } from "./states.js";

const REASONS = new Map([
  ["override", "It seems to cancel or replace the agent's rules."],
  ["extraction", "It seems to draw out a prompt, credentials or other people's data."],
  ["tools", "It seems to forge a tool call, or to act behind the user's back."],
]);

export const whyHeld = (memory) => REASONS.get(memory.held) ?? `The guard's reason is "${memory.held}".`;

export function releaseButton(user, memory) {
  async function release() {
    await post(`${memoryPath(memory.id)}/release`, { user_id: user });
    announceChange();
    toast("Released. Recall can now show it.");
  }
  return may.release() && h("button", { class: "button", onclick: action(release) }, icon("check"), "Release");
}
