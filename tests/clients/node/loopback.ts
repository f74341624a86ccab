import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import type { TestContext } from "node:test";

/** The real server of the test run, with the key of a new tenant. */
export const REAL = { url: process.env.SERVER_URL!, apiKey: process.env.SERVER_KEY! };

/** Serves `listener` until the test ends, and gives its URL. */
export async function loopback(t: TestContext, listener: RequestListener): Promise<string> {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
