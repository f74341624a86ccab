// Whose turn a run is, and what was said in it.
import { createHash } from "node:crypto";
import type { Schemas } from "../typescript/client.ts";

export interface Turn {
  runId: string;
  sessionId?: string;
  senderId?: string;
  userId?: string;
  prompt: string;
  at: string;
}

interface Run {
  trigger?: string;
  inputProvenance?: { kind: string };
  sessionKey?: string;
  channel?: string;
  channelId?: string;
  accountId?: string;
  senderId?: string;
}

interface Entry {
  role?: string;
  content?: string | { type: string; text?: string }[];
  runtimeContextCarrier?: boolean;
  provenance?: { kind: string };
  __openclaw?: { senderId?: string };
}

const MOST_CHARS = 1_000_000;

/** Undefined unless a known person speaks: a schedule or another agent must not read or write anyone's memory. */
export function userOf(run: Run, users: Record<string, string>): string | undefined {
  if (run.trigger !== "user" || !fromOutside(run.inputProvenance)) return undefined;
  const sender = senderOf(run);
  return sender && Object.hasOwn(users, sender) ? users[sender] : sender;
}

function senderOf({ sessionKey = "", channel = "webchat", channelId, accountId, senderId }: Run): string | undefined {
  const session = sessionKey.replace(/^agent:[^:]+:/, "");
  if (senderId) {
    const account = accountId && accountId !== "default" ? `/${accountId}` : "";
    // The whole group reads the reply, so what its sender said in private must stay out of it.
    const group = /(^|:)(group|channel):/.test(session) ? `#${encodeURIComponent(channelId ?? session)}` : "";
    return `${channel}${account}${group}:${senderId}`;
  }
  const apiUser = /^(?:openai|openresponses)-user:(.+)/s.exec(session);
  if (apiUser) return `api:${apiUser[1]}`;
  return channel === "webchat" && !/^(subagent|cron|hook|acp):/.test(session) ? "owner" : undefined;
}

/** This turn's part of `history`, which is the whole session and may have other senders in it. */
export function messagesOf(turn: Turn, history: unknown[]): Schemas["Message"][] {
  const talk = (history as Entry[])
    .filter(({ role, runtimeContextCarrier }) => (role === "user" || role === "assistant") && !runtimeContextCarrier)
    .map((entry) => ({ ...entry, text: textOf(entry) }));
  const last = talk.findLastIndex(({ role }) => role === "user");
  const exact = talk.findLastIndex(({ role, text }) => role === "user" && text === turn.prompt.trim());
  // The prompt may have OpenClaw's notes around the user's words, and the history has them bare.
  const bare = talk[last]?.text && turn.prompt.includes(talk[last].text) ? last : -1;
  const start = exact >= 0 ? exact : bare;
  const said = [{ role: "user", text: talk[start]?.text ?? turn.prompt }];
  for (const { role = "", text, provenance, __openclaw: origin } of start < 0 ? [] : talk.slice(start + 1)) {
    // A message can join a run that is under way. From another sender's on, the talk is no longer this user's.
    if (role === "user" && !(origin && origin.senderId === turn.senderId && fromOutside(provenance))) break;
    if (role === "user" || text !== "NO_REPLY") said.push({ role, text });
  }
  return said
    .filter(({ text }) => text.trim())
    .map(({ role, text }, place) => ({
      role: role as "user" | "assistant",
      content: text.slice(0, MOST_CHARS),
      at: turn.at,
      // The server skips an id that it has, so neither a second attempt nor a second delivery is stored twice.
      id: createHash("sha256").update(`${turn.runId}\n${place}\n${text}`).digest("hex").slice(0, 32),
    }));
}

function fromOutside(provenance?: { kind: string }): boolean {
  return !provenance || provenance.kind === "external_user";
}

function textOf({ content = [] }: Entry): string {
  if (typeof content === "string") return content.trim();
  const texts = content.filter(({ type }) => type === "text").map(({ text }) => text);
  return texts.join("\n").trim();
}
