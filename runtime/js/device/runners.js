// The two things that can run here: a bundle, and a JavaScript peer.
import { compileBundle } from "../bundle.js";
import { createBuffer } from "./memory.js";

/**
 * @typedef {object} Runner
 * @property {import("../bundle.js").Step[]} steps
 * @property {import("./memory.js").Buffers} buffers
 * @property {(encoder: GPUCommandEncoder) => void} [collect] before its outputs are read
 * @property {() => void} destroy
 */

/**
 * What a peer's `create` is given. docs/reference/peers.md describes it.
 * @typedef {object} PeerContext
 * @property {GPU} gpu
 * @property {GPUAdapter} adapter
 * @property {GPUDevice} device
 * @property {Record<string, any>} job
 * @property {Record<string, any>} tune
 * @property {import("./memory.js").Buffers} buffers
 * @property {Record<string, Uint8Array>} inputs
 */

/**
 * What it returns.
 * @typedef {{ unsupported: string } | {
 *   encode(encoder: GPUCommandEncoder): void,
 *   collect?(encoder: GPUCommandEncoder): void,
 *   destroy?(): void,
 * }} Peer
 */

/** @typedef {(context: PeerContext) => Peer | Promise<Peer>} Create */

/** The request is legal, but beyond this device or peer. */
export class Unsupported extends Error {}

/**
 * @param {GPUDevice} device
 * @param {import("../bundle.js").Bundle} bundle
 * @param {import("./memory.js").Buffers} shared the scene's
 * @returns {Promise<Runner>}
 */
export async function bundleRunner(device, bundle, shared) {
  const program = await compileBundle(device, bundle, { ownScratch: false });
  const own = bundle.buffers
    .filter(({ name, role }) => role !== "constant" && !Object.hasOwn(shared, name))
    .map(({ name, bytes }) => createBuffer(device, name, bytes));
  const buffers = { ...shared, ...Object.fromEntries(own.map((each) => [each.label, each])) };
  const destroy = () => [program, ...own].forEach((each) => each.destroy());
  return { steps: program.bind(buffers).steps, buffers, destroy };
}

/**
 * Also tells how many bytes of buffers the peer makes, up to the end of its first frame.
 * @param {Create} create
 * @param {PeerContext} context
 * @returns {Promise<Runner & { scratchBytes: number }>}
 */
export async function peerRunner(create, context) {
  const { device, buffers } = context;
  const { createBuffer: original } = device;
  /** @type {GPUBuffer[]} */
  const made = [];
  device.createBuffer = (descriptor) => {
    made.push(original.call(device, descriptor));
    return made[made.length - 1];
  };
  // Every error goes to a request's scope, and a listener would keep its peer alive.
  device.addEventListener = () => {};
  try {
    const peer = await create(context);
    if ("unsupported" in peer) throw new Unsupported(peer.unsupported);
    peer.encode(device.createCommandEncoder());
    return {
      steps: [{ transfer: (encoder) => peer.encode(encoder) }],
      buffers,
      collect: (encoder) => peer.collect?.(encoder),
      destroy: () => [peer, ...made].forEach((each) => each.destroy?.()),
      scratchBytes: made.reduce((sum, { size }) => sum + size, 0),
    };
  } finally {
    device.createBuffer = original;
  }
}
