// Answers the requests of bench/device/webgpu/, in a page or in Node. It decides nothing: the
// plans, the data, the checks and the statistics are all on the other side.
import { encodeSteps } from "../bundle.js";
import { Scene, Transfers, submit } from "./memory.js";
import { Unsupported, bundleRunner, peerRunner } from "./runners.js";
import { Stopwatch } from "./stopwatch.js";
import { decode, encode } from "./wire.js";

/**
 * @typedef {import("./wire.js").Message} Message
 * @typedef {import("./runners.js").Runner} Runner
 * @typedef {import("./stopwatch.js").Stretch} Stretch
 * @typedef {object} Host
 * @property {GPU | undefined} gpu
 * @property {string} name the browser and its version
 * @property {boolean} mobile
 * @property {(code: string) => Promise<any>} load imports a module
 */

/**
 * @typedef {object} Timing
 * @property {number} id
 * @property {(number | null)[]} frames one for each sample; null where no input moves
 * @property {number} repeat runs in a sample
 * @property {number} [passes] only so many of each run's steps
 * @property {number} [evictor] runs before each run: inside the span with `evicts_inside`
 * @property {boolean} evicts_inside
 * @property {boolean} per_pass
 * @property {boolean} lead_in
 * @property {boolean} on_host
 */

/** One GPUDevice and all that is on it. Each method is a request, and returns the reply. */
class Session {
  /**
   * @param {Host} host
   * @param {GPUAdapter} adapter
   * @param {GPUDevice} device
   */
  constructor(host, adapter, device) {
    this.host = host;
    this.adapter = adapter;
    this.device = device;
    this.transfers = new Transfers(device);
    this.stopwatch = new Stopwatch(device, this.transfers);
    this.scene = new Scene(device, []);
    /** @type {Record<number, Runner>} */
    this.runners = {};
    /** @type {string | undefined} */
    this.loss = undefined;
    device.lost.then(({ message }) => (this.loss = message));
  }

  async describe() {
    const { info } = this.adapter;
    const { vendor, architecture, device, description, subgroupMinSize, subgroupMaxSize } = info;
    return {
      adapter: { vendor, architecture, device, description },
      fallback: info.isFallbackAdapter,
      subgroups: { least: subgroupMinSize, most: subgroupMaxSize },
      limits: limitsOf(this.device),
      features: [...this.device.features, ...(this.host.gpu?.wgslLanguageFeatures ?? [])],
      browser: this.host.name,
      mobile: this.host.mobile,
      clock: await this.stopwatch.probe(),
    };
  }

  /** @param {{ buffers: import("./memory.js").Shape[] }} request */
  shape({ buffers }) {
    this.scene.destroy();
    this.scene = new Scene(this.device, buffers);
  }

  /**
   * @param {{ set: "own" | "variant", name: string, offset: number }} request
   * @param {Uint8Array} bytes
   */
  put({ set, name, offset }, bytes) {
    this.scene.contents[set][name].set(bytes, offset);
  }

  /** @param {{ set: "own" | "variant", frame: number, whole: boolean }} request */
  async load({ set, frame, whole }) {
    const start = performance.now();
    this.scene.load(set, frame, whole);
    await this.device.queue.onSubmittedWorkDone();
    return { us: (performance.now() - start) * 1e3 };
  }

  /** @param {{ name: string, frame: number }} request */
  async intact({ name, frame }) {
    const { scene, transfers } = this;
    return { same: await transfers.holds(scene.buffers[name], scene.content("own", name, frame)) };
  }

  /** @param {{ id: number, bundle: import("../bundle.js").Bundle, on_scene: boolean }} request */
  async bundle({ id, bundle, on_scene }) {
    this.runners[id] = await bundleRunner(this.device, bundle, on_scene ? this.scene.buffers : {});
  }

  /**
   * @param {{ id: number, job: Record<string, any>, tune: Record<string, string> }} request
   * @param {Uint8Array} code
   */
  async peer({ id, job, tune }, code) {
    const { adapter, device, scene } = this;
    const { create } = await this.host.load(new TextDecoder().decode(code));
    if (typeof create !== "function") throw new Error("the peer exports no function 'create'");
    const gpu = /** @type {GPU} */ (this.host.gpu);
    const { buffers, contents } = scene;
    const context = { gpu, adapter, device, job, tune, buffers, inputs: contents.own };
    const runner = (this.runners[id] = await peerRunner(create, context));
    return { scratch_bytes: runner.scratchBytes };
  }

  /** @param {{ id: number, values: Record<string, number> }} request */
  fill({ id, values }) {
    for (const [name, value] of Object.entries(values)) {
      this.transfers.fill(this.runners[id].buffers[name], value);
    }
  }

  /** @param {{ id: number }} request */
  async run({ id }) {
    submit(this.device, (encoder) => encodeSteps(encoder, this.runners[id].steps));
    await this.device.queue.onSubmittedWorkDone();
  }

  /** @param {{ id: number, name: string, offset: number, size: number }} request */
  async read({ id, name, offset, size }) {
    const { buffers, collect } = this.runners[id];
    if (collect && !offset) submit(this.device, collect);
    return { bytes: new Uint8Array(await this.transfers.read(buffers[name], offset, size)) };
  }

  /** @param {Timing} request */
  time({ id, frames, repeat, passes, evictor, evicts_inside, per_pass, lead_in, on_host }) {
    const steps = this.runners[id].steps.slice(0, passes);
    const evict = evictor === undefined ? [] : this.runners[evictor].steps;
    const [before, run] = evicts_inside ? [[], [...evict, ...steps]] : [evict, steps];
    const spans = per_pass ? steps.map((step) => [step]) : [Array(repeat).fill(run).flat()];
    /** @type {Stretch[]} */
    const stretches = lead_in ? [{ steps, timed: false }] : [];
    for (const frame of frames) {
      const move = frame === null ? [] : this.scene.stepsToFrame(frame);
      stretches.push({ steps: [...before, ...move], timed: false });
      stretches.push(...spans.map((each) => ({ steps: each, timed: true })));
    }
    return this.stopwatch.time(stretches, on_host);
  }

  /** @param {{ id: number }} request */
  destroy({ id }) {
    this.runners[id]?.destroy();
    delete this.runners[id];
  }
}

/**
 * @param {GPUAdapter | GPUDevice} owner
 * @returns {Record<string, number>}
 */
function limitsOf(owner) {
  const all = /** @type {Record<string, any>} */ (owner.limits);
  /** @type {Record<string, number>} */
  const limits = {};
  for (const name in all) if (typeof all[name] === "number") limits[name] = all[name];
  return limits;
}

/**
 * A device with the adapter's own limits, and those of its features that kernels can use.
 * @param {Host} host
 */
async function openSession(host) {
  if (!host.gpu) throw new Error(`${host.name} has no WebGPU, or it is switched off`);
  const adapter = await host.gpu.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) throw new Error(`${host.name} finds no WebGPU adapter`);
  /** @type {GPUFeatureName[]} */
  const wanted = ["timestamp-query", "subgroups", "shader-f16"];
  const device = await adapter.requestDevice({
    requiredFeatures: wanted.filter((name) => adapter.features.has(name)),
    requiredLimits: limitsOf(adapter),
  });
  return new Session(host, adapter, device);
}

/**
 * WebGPU reports most errors only to a scope, and goes on. Its own come first, as they are the
 * cause of any that is thrown.
 * @param {Session} session
 * @param {Required<Message>} request
 */
async function serve(session, { head, bytes }) {
  const { device } = session;
  /** @type {GPUErrorFilter[]} */
  const filters = ["validation", "internal", "out-of-memory"];
  for (const filter of filters) device.pushErrorScope(filter);
  const work = (async () => /** @type {any} */ (session)[head.op](head, bytes))();
  await work.catch(() => {});
  const [noMemory, ...errors] = await Promise.all(filters.map(() => device.popErrorScope()));
  if (noMemory) throw new Unsupported(`out of device memory: ${noMemory.message}`);
  const error = errors.find(Boolean);
  if (error) throw new Error(error.message);
  return (await work) ?? {};
}

export class Executor {
  /** @param {Host} host */
  constructor(host) {
    this.host = host;
    /** @type {Session | undefined} */
    this.session = undefined;
  }

  /**
   * One at a time. A reply has `error` and `kind` where the request has failed.
   * @param {Uint8Array<ArrayBuffer>} message
   */
  async answer(message) {
    const request = decode(message);
    try {
      if (request.head.op === "describe") {
        this.close();
        this.session = await openSession(this.host);
      }
      const session = /** @type {Session} */ (this.session);
      const { bytes, ...head } = await serve(session, request);
      if (session.loss !== undefined) throw new Error(session.loss);
      return encode({ head, bytes });
    } catch (error) {
      const loss = this.session?.loss;
      const kind = error instanceof Unsupported ? "unsupported" : "failed";
      const text = error instanceof Error ? error.message : String(error);
      return encode({
        head: loss === undefined ? { kind, error: text } : { kind: "lost", error: loss },
      });
    }
  }

  close() {
    this.session?.device.destroy();
    this.session = undefined;
  }
}
