// node dawn.js [ADAPTER]: the executor on npm's webgpu. Its standard input is a socket, which
// carries the replies too, since Dawn and peers may print.
import { readFileSync } from "node:fs";
import { Socket } from "node:net";
import { Executor } from "./executor.js";
import { findPackage, importPackage, missing } from "./packages.js";
import { PREFIX_BYTES, encode, messageSize } from "./wire.js";

async function createExecutor() {
  const dawn = await importPackage("webgpu");
  if (!dawn) throw new Error(missing(["webgpu"]));
  const manifest = new URL("package.json", findPackage("webgpu"));
  const adapter = process.argv.slice(2).map((name) => `adapter=${name}`);
  // Only the clock differs from a browser's. The executor keeps `gpu` alive, as Dawn needs.
  const gpu = dawn.create(["disable-dawn-features=timestamp_quantization", ...adapter]);
  Object.assign(globalThis, dawn.globals);
  Object.defineProperty(globalThis, "navigator", { value: { gpu, userAgent: "Node" } });
  return new Executor({
    gpu,
    name: `Dawn (npm webgpu ${JSON.parse(readFileSync(manifest, "utf8")).version})`,
    mobile: false,
    load: (code) => import(`data:text/javascript;base64,${Buffer.from(code).toString("base64")}`),
  });
}

const link = new Socket({ fd: 0 });
const executor = await createExecutor().catch(({ message }) => ({
  answer: async () => encode({ head: { kind: "failed", error: message } }),
}));
// A plain exit would wait for a device that hangs.
for (const event of ["end", "error"]) link.on(event, () => process.kill(process.pid, "SIGKILL"));

/** @type {Buffer[]} */
let pieces = [];
let received = 0;
let size = Infinity;
// The next request comes only after the reply.
link.on("data", async (piece) => {
  pieces.push(piece);
  received += piece.length;
  if (size === Infinity && received >= PREFIX_BYTES) size = messageSize(Buffer.concat(pieces));
  if (received < size) return;
  const request = Buffer.concat(pieces);
  [pieces, received, size] = [[], 0, Infinity];
  link.write(await executor.answer(request));
});
