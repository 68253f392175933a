// Runs one bundle, as `tilesweep run --dry-run --json --emit` prints it, on a WebGPU device.

/**
 * @typedef {{ buffer: string, offset: number, size: number }} Range
 * @typedef {Range & { group: number, binding: number, type: string, writable: boolean }} Slot
 * @typedef {{ name: string, fill: Range, value: number }} Fill
 * @typedef {{ name: string, copy: { from: Range, to: Range } }} Copy
 * @typedef {{ name: string, module: number, entry: string, bind: Slot[] }
 *   & ({ groups: number[] } | { indirect: Range })} Dispatch
 * @typedef {Fill | Copy | Dispatch} Pass
 * @typedef {{ name: string, role: string, bytes: number, words?: number[] }} Declared
 * @typedef {{ file: string, text: string }} Module
 * @typedef {{ buffers: Declared[], passes: Pass[], modules: Module[] }} Bundle
 * @typedef {Record<string, GPUBuffer | GPUBufferBinding | undefined>} Resources
 * @typedef {{ buffer: GPUBuffer, offset: number, size: number }} Place
 * @typedef {{ dispatch(pass: GPUComputePassEncoder): void }
 *   | { transfer(encoder: GPUCommandEncoder): void }} Step
 */

// GPUBufferUsage, which is no global in Node.
const USAGE = { COPY_SRC: 0x4, COPY_DST: 0x8, UNIFORM: 0x40, STORAGE: 0x80, INDIRECT: 0x100 };

/**
 * What a pass does with which bytes.
 * @param {Pass} pass
 * @returns {(Range & { usage: number, writable?: boolean })[]}
 */
function usesOf(pass) {
  if ("fill" in pass) return [{ ...pass.fill, usage: USAGE.COPY_DST, writable: true }];
  if ("copy" in pass) {
    const { from, to } = pass.copy;
    return [
      { ...from, usage: USAGE.COPY_SRC },
      { ...to, usage: USAGE.COPY_DST, writable: true },
    ];
  }
  const bound = pass.bind.map((slot) => ({
    ...slot,
    usage: slot.type === "uniform" ? USAGE.UNIFORM : USAGE.STORAGE,
  }));
  return "indirect" in pass ? [...bound, { ...pass.indirect, usage: USAGE.INDIRECT }] : bound;
}

/**
 * The GPUBufferUsage that each buffer needs, by name.
 * @param {Pick<Bundle, "buffers" | "passes">} bundle
 * @returns {Record<string, number>}
 */
export function usagesOf({ buffers, passes }) {
  const usages = Object.fromEntries(buffers.map(({ name }) => [name, 0]));
  for (const { buffer, usage } of passes.flatMap(usesOf)) usages[buffer] |= usage;
  return usages;
}

/**
 * WebGPU would only drop the frame's commands, and tell the console later.
 * @param {Declared} declared
 * @param {GPUBuffer | GPUBufferBinding} resource
 * @param {number} usage
 * @param {number} alignment
 * @returns {Place}
 */
function checkedPlace({ name, bytes }, resource, usage, alignment) {
  const { buffer, offset = 0, size } = "buffer" in resource ? resource : { buffer: resource };
  const room = Math.min(size ?? Infinity, buffer.size - offset);
  if (!(room >= bytes)) throw new RangeError(`'${name}' needs ${bytes} bytes, and has ${room}`);
  if (offset % alignment) {
    throw new RangeError(`'${name}' starts at ${offset}, which is no multiple of ${alignment}`);
  }
  const missing = Object.entries(USAGE).filter(([, flag]) => usage & flag & ~buffer.usage);
  if (missing.length) {
    throw new TypeError(`'${name}' needs the usage ${missing.map(([word]) => word).join(" | ")}`);
  }
  return { buffer, offset, size: bytes };
}

/** @type {(a: Place, b: Place) => boolean} */
const overlap = (a, b) =>
  a.buffer === b.buffer && a.offset < b.offset + b.size && b.offset < a.offset + a.size;

/**
 * Two names may share a GPUBuffer if no pass then reads and writes it at once.
 * @param {Pass} pass
 * @param {(range: Range) => Place} locate
 */
function checkSharing(pass, locate) {
  const uses = usesOf(pass).map((use) => ({ ...use, ...locate(use), name: use.buffer }));
  for (const written of uses.filter(({ writable }) => writable)) {
    for (const { name, buffer, writable } of uses) {
      if (name !== written.name && buffer === written.buffer && !writable) {
        throw new TypeError(
          `'${name}' and '${written.name}' need a GPUBuffer each: pass '${pass.name}' uses ` +
            "the first while it writes the second",
        );
      }
    }
  }
}

/**
 * @param {GPUDevice} device
 * @param {Dispatch} pass
 * @param {GPUComputePipeline} pipeline
 * @param {(range: Range) => Place} locate
 * @returns {Step}
 */
function dispatchStep(device, pass, pipeline, locate) {
  const indices = [...new Set(pass.bind.map(({ group }) => group))];
  const groups = indices.map((index) =>
    device.createBindGroup({
      label: pass.name,
      layout: pipeline.getBindGroupLayout(index),
      entries: pass.bind
        .filter(({ group }) => group === index)
        .map((slot) => ({ binding: slot.binding, resource: locate(slot) })),
    }),
  );
  const indirect = "indirect" in pass && locate(pass.indirect);
  const [x, y, z] = "groups" in pass ? pass.groups : [];
  return {
    dispatch(compute) {
      compute.setPipeline(pipeline);
      for (let i = 0; i < groups.length; i++) compute.setBindGroup(indices[i], groups[i]);
      if (indirect) compute.dispatchWorkgroupsIndirect(indirect.buffer, indirect.offset);
      else compute.dispatchWorkgroups(x, y, z);
    },
  };
}

/**
 * @param {Place | null} from null for zeros
 * @param {Place} to
 * @returns {Step}
 */
function transferStep(from, { buffer, offset, size }) {
  return {
    transfer(encoder) {
      if (from) encoder.copyBufferToBuffer(from.buffer, from.offset, buffer, offset, size);
      else encoder.clearBuffer(buffer, offset, size);
    },
  };
}

/**
 * Begins a compute pass that writes the timestamps which fall on it.
 * @param {GPUCommandEncoder} encoder
 * @param {GPUComputePassTimestampWrites | undefined} writes
 * @param {boolean} first
 * @param {boolean} last
 */
function beginPass(encoder, writes, first, last) {
  const beginningOfPassWriteIndex = first ? writes?.beginningOfPassWriteIndex : undefined;
  const endOfPassWriteIndex = last ? writes?.endOfPassWriteIndex : undefined;
  if (!writes || (beginningOfPassWriteIndex ?? endOfPassWriteIndex) === undefined) {
    return encoder.beginComputePass();
  }
  return encoder.beginComputePass({
    timestampWrites: { querySet: writes.querySet, beginningOfPassWriteIndex, endOfPassWriteIndex },
  });
}

/**
 * Encodes any list of steps: a frame's, one of them, or those of several frames. Dispatches in a
 * row share a compute pass. The timestamps span them all; as only a pass can write one, a list
 * that starts or ends with a transfer gets an empty pass there.
 * @param {GPUCommandEncoder} encoder
 * @param {readonly Step[]} steps
 * @param {GPUComputePassTimestampWrites} [timestampWrites]
 */
export function encodeSteps(encoder, steps, timestampWrites) {
  let tail = steps.length;
  while (tail > 0 && "dispatch" in steps[tail - 1]) tail--;
  let compute = timestampWrites && beginPass(encoder, timestampWrites, true, tail === 0);
  for (let i = 0; i < steps.length; i++) {
    const step = steps[i];
    if ("dispatch" in step) {
      step.dispatch((compute ??= beginPass(encoder, timestampWrites, false, i >= tail)));
    } else {
      compute?.end();
      compute = undefined;
      step.transfer(encoder);
    }
  }
  if (timestampWrites) compute ??= beginPass(encoder, timestampWrites, false, true);
  compute?.end();
}

/**
 * Runs `work`, and throws the error that the device has met in it.
 * @template T
 * @param {GPUDevice} device
 * @param {() => T} work must not wait, or the caller's own commands would fall into the scopes
 * @returns {Promise<T>}
 */
async function guarded(device, work) {
  device.pushErrorScope("validation");
  device.pushErrorScope("out-of-memory");
  const result = (async () => work())();
  const scopes = Promise.all([device.popErrorScope(), device.popErrorScope()]);
  const [errors] = await Promise.all([scopes, result.catch(() => {})]);
  const error = errors.find(Boolean);
  if (error) throw new Error(error.message);
  return result;
}

/**
 * A pipeline for each pass that dispatches. Passes with the same code share one.
 * @param {GPUDevice} device
 * @param {Bundle} bundle
 */
function createPipelines(device, { passes, modules }) {
  /** @type {Map<string, Promise<GPUComputePipeline>>} */
  const made = new Map();
  const pipelines = passes.map((pass) => {
    if (!("module" in pass)) return undefined;
    const key = `${pass.module} ${pass.entry}`;
    if (!made.has(key)) {
      const { file: label, text: code } = modules[pass.module];
      const module = device.createShaderModule({ label, code });
      const compute = { module, entryPoint: pass.entry };
      made.set(key, device.createComputePipelineAsync({ label, layout: "auto", compute }));
    }
    return made.get(key);
  });
  return Promise.all(pipelines);
}

/**
 * Makes a bundle's pipelines, constants and scratch. It does not check that the device suits the
 * bundle's subgroup size. Rejects with the device's message.
 * @param {GPUDevice} device
 * @param {Bundle} bundle
 * @param {{ ownScratch?: boolean }} [options] without `ownScratch`, `bind` takes the scratch too
 */
export async function compileBundle(device, bundle, { ownScratch = true } = {}) {
  const usages = usagesOf(bundle);
  const { minStorageBufferOffsetAlignment, minUniformBufferOffsetAlignment } = device.limits;
  const alignment = Math.max(minStorageBufferOffsetAlignment, minUniformBufferOffsetAlignment);
  /** @type {Map<Declared | Pass, Place>} */
  const owned = new Map();
  const destroy = () => owned.forEach(({ buffer }) => buffer.destroy());

  /** @type {(owner: Declared | Pass, size: number, usage: number, words?: BufferSource) => void} */
  const own = (owner, size, usage, words) => {
    const buffer = device.createBuffer({ label: owner.name, size, usage: usage | USAGE.COPY_DST });
    owned.set(owner, { buffer, offset: 0, size });
    if (words) device.queue.writeBuffer(buffer, 0, words);
  };

  const pipelines = await guarded(device, () => {
    for (const declared of bundle.buffers) {
      const { name, role, bytes, words } = declared;
      if (role === "constant" || (role === "scratch" && ownScratch)) {
        own(declared, bytes, usages[name], words && new Uint32Array(words));
      }
    }
    // WebGPU fills only with zeros, so any other value is copied.
    for (const pass of bundle.passes) {
      if (!("fill" in pass) || pass.value === 0) continue;
      const { size } = pass.fill;
      own(pass, size, USAGE.COPY_SRC, new Uint32Array(size / 4).fill(pass.value));
    }
    return createPipelines(device, bundle);
  }).catch((error) => {
    destroy();
    throw error;
  });

  /**
   * One step for each pass, on these buffers, and where each buffer is. Throws if one is unfit.
   * @param {Resources} resources
   */
  function bind(resources) {
    /** @type {Map<string, Place>} */
    const places = new Map();
    const inputs = new Set(bundle.buffers.flatMap((b) => (b.role === "input" ? b.name : [])));
    for (const declared of bundle.buffers) {
      const { name } = declared;
      const resource = owned.get(declared) ?? resources[name];
      if (!resource) throw new TypeError(`no buffer is given for '${name}'`);
      const place = checkedPlace(declared, resource, usages[name], alignment);
      for (const [other, taken] of places) {
        if (overlap(place, taken) && !(inputs.has(name) && inputs.has(other))) {
          throw new TypeError(`'${other}' and '${name}' overlap, as only inputs may`);
        }
      }
      places.set(name, place);
    }
    /** @param {Range} range */
    const locate = ({ buffer, offset, size }) => {
      const place = /** @type {Place} */ (places.get(buffer));
      return { buffer: place.buffer, offset: place.offset + offset, size };
    };
    const steps = bundle.passes.map((pass, index) => {
      checkSharing(pass, locate);
      if ("fill" in pass) return transferStep(owned.get(pass) ?? null, locate(pass.fill));
      if ("copy" in pass) return transferStep(locate(pass.copy.from), locate(pass.copy.to));
      const pipeline = /** @type {GPUComputePipeline} */ (pipelines[index]);
      return dispatchStep(device, pass, pipeline, locate);
    });
    return { steps, places };
  }

  return { usages, bind, destroy };
}
