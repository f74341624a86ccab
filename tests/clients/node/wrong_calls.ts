// Compiled and never run. Each marked line must have an error, and no other may.
import { Stratamem } from "../../../integrations/typescript/index.js";

const memory = new Stratamem({ url: "http://127.0.0.1:8000", apiKey: "key" });
const tokens: number = (await memory.recall({ user_id: "ana", query: "tea" })).tokens;
await memory.recall({ query: "tea" }); // wrong
await memory.recall({ user_id: "ana", query: "tea", budget: "800" }); // wrong
await memory.recall({ user_id: "ana", query: "tea", bugdet: tokens }); // wrong
await memory.add({ user_id: "ana", messages: [{ role: "robot", content: "Hello." }] }); // wrong
(await memory.request("get", "/v1/persona", { query: { user_id: "ana" } })).text;
(await memory.request("get", "/v1/persona", { query: { user_id: "ana" } })).context; // wrong
await memory.request("get", "/v1/persona", {}); // wrong
await memory.request("delete", "/v1/persona", { query: { user_id: "ana" } }); // wrong
await memory.request("get", "/v1/nothing", {}); // wrong
await memory.request("get", "/v1/memories/{memory_id}", { query: { user_id: "ana" } }); // wrong
await memory.request("post", "/v1/recall/stream", { body: { user_id: "ana", query: "tea" } }); // wrong
