// Reads the device's and the host's clocks around lists of steps. What the readings mean, and how
// much must lie between two of them, is for bench/device/webgpu/clock.c to say.
import { compileBundle, encodeSteps } from "../bundle.js";

/**
 * @typedef {import("../bundle.js").Step} Step
 * @typedef {{ steps: Step[], timed: boolean }} Stretch
 */

const MOST_QUERIES = 4096;
const QUERY_BYTES = 8;
const PROBES = 8;
const LONGEST_PAUSE = 4096; // dispatches

/** @type {import("../bundle.js").Bundle} */
const TICK = {
  buffers: [{ name: "ticks", role: "scratch", bytes: 4 }],
  passes: [
    {
      name: "tick",
      module: 0,
      entry: "main",
      groups: [1, 1, 1],
      bind: [
        {
          buffer: "ticks",
          offset: 0,
          size: 4,
          group: 0,
          binding: 0,
          type: "storage",
          writable: true,
        },
      ],
    },
  ],
  modules: [
    {
      file: "tick.wgsl",
      text: `@group(0) @binding(0) var<storage, read_write> ticks: u32;
        @compute @workgroup_size(1) fn main() { ticks++; }`,
    },
  ],
};

/** The least that performance.now() moves by, in microseconds. */
function hostStepUs() {
  let step = Infinity;
  for (let i = 0, last = performance.now(); i < PROBES;) {
    const now = performance.now();
    if (now > last) [step, last, i] = [Math.min(step, now - last), now, i + 1];
  }
  return step * 1e3;
}

export class Stopwatch {
  /**
   * @param {GPUDevice} device
   * @param {import("./memory.js").Transfers} transfers
   */
  constructor(device, transfers) {
    this.device = device;
    this.transfers = transfers;
    this.querySet = device.features.has("timestamp-query")
      ? device.createQuerySet({ type: "timestamp", count: MOST_QUERIES })
      : undefined;
    const usage = GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC;
    this.resolved = device.createBuffer({ size: MOST_QUERIES * QUERY_BYTES, usage });
  }

  /**
   * Runs the stretches in one submission. `ns` has a start and an end for each that is timed,
   * counted from the first, with -1 for a timestamp that the device left at zero.
   * @param {Stretch[]} stretches
   * @param {boolean} onHost writes no timestamps
   */
  async time(stretches, onHost) {
    const { device, resolved } = this;
    const querySet = onHost ? undefined : this.querySet;
    const encoder = device.createCommandEncoder();
    let count = 0;
    for (const { steps, timed } of stretches) {
      const writes = timed &&
        querySet && {
          querySet,
          beginningOfPassWriteIndex: count++,
          endOfPassWriteIndex: count++,
        };
      encodeSteps(encoder, steps, writes || undefined);
    }
    if (querySet) encoder.resolveQuerySet(querySet, 0, count, resolved, 0);
    const commands = encoder.finish();
    // A browser validates commands in another process, which must be done before the clock starts.
    await device.queue.onSubmittedWorkDone();
    const start = performance.now();
    device.queue.submit([commands]);
    await device.queue.onSubmittedWorkDone();
    const hostUs = (performance.now() - start) * 1e3;
    if (!count) return { host_us: hostUs, ns: [] };
    const ticks = [
      ...new BigUint64Array(await this.transfers.read(resolved, 0, count * QUERY_BYTES)),
    ];
    return { host_us: hostUs, ns: ticks.map((tick) => (tick ? Number(tick - ticks[0]) : -1)) };
  }

  /** Readings around next to nothing, from which the clocks' steps show. */
  async probe() {
    const program = await compileBundle(this.device, TICK);
    const [tick] = program.bind({}).steps;
    // A peer's work, and a bundle's that starts with a fill, is timed from an empty pass.
    /** @type {Step} */
    const enclosed = { transfer: (encoder) => encodeSteps(encoder, [tick]) };
    const stretches = [[tick], [enclosed], [tick, tick]].map((steps) => ({ steps, timed: true }));
    let latency = Infinity;
    for (let i = 0; i < PROBES; i++) {
      latency = Math.min(latency, (await this.time([], true)).host_us);
    }
    // On a coarse clock, all readings are equal until the submission outlasts a step.
    /** @type {number[]} */
    let ns = [];
    for (let pause = 1; pause <= LONGEST_PAUSE && !ns.some((each) => each > 0); pause *= 16) {
      const waiting = { steps: Array(pause).fill(tick), timed: false };
      ({ ns } = await this.time(
        Array(PROBES)
          .fill([...stretches, waiting])
          .flat(),
        false,
      ));
      if (!ns.length || ns.includes(-1)) break;
    }
    program.destroy();
    return { ns, host_step_us: Math.max(hostStepUs(), latency) };
  }
}
