// Loaded into every OpenClaw process of the tests. It refuses and notes a connection to anything but loopback.
const { appendFileSync } = require("node:fs");
const { Socket } = require("node:net");

const connect = Socket.prototype.connect;
Socket.prototype.connect = function (...args) {
  const [first, second] = Array.isArray(args[0]) ? args[0] : args;
  const host = typeof first === "object" ? first.host : typeof second === "string" ? second : undefined;
  if (host && !["127.0.0.1", "::1", "localhost"].includes(host)) {
    appendFileSync(process.env.OUTSIDE_CALLS, `${host}\n`);
    throw new Error(`the tests allow no connection to ${host}`);
  }
  return connect.apply(this, args);
};
