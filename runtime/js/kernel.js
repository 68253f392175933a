// An exported module's interface: chooses a variant, binds it, and fills its block.

import { compileBundle, encodeSteps } from "./bundle.js";

/**
 * @typedef {object} Needs
 * @property {GPUFeatureName[]} features
 * @property {string[]} language WGSL's language features
 * @property {Record<string, number>} limits the least of each
 * @property {number} subgroup the only size at which it is known to be right; 0 for any
 *
 * @typedef {object} Variant
 * @property {string} config
 * @property {number} maxN 0 where the problem has no count
 * @property {number} maxTiles
 * @property {{ dims?: number[] }} [fixed] if it is planned for exactly maxN, on that grid
 * @property {Needs} needs
 * @property {Parameters<typeof compileBundle>[1]["buffers"]} buffers
 * @property {Parameters<typeof compileBundle>[1]["passes"]} passes
 *
 * @typedef {object} Field
 * @property {string} name
 * @property {string} type "f32", "u32" or "i32"
 * @property {number} length
 * @property {number[]} offsets
 * @property {number} [value] if the caller has no say in it
 *
 * @typedef {object} Library
 * @property {Variant[]} variants by rising maxN, and for each, the fastest first
 * @property {Parameters<typeof compileBundle>[1]["modules"]} modules
 * @property {{ buffer: string, bytes: number, fields: Field[] } | null} block
 *
 * @typedef {Record<string, number | ArrayLike<number>>} Values
 */

// COPY_SRC, COPY_DST and STORAGE of GPUBufferUsage.
const COMMON_USAGE = 0x4 | 0x8 | 0x80;

/**
 * Why a variant would not be right on a device or adapter; undefined if it would.
 * @param {Needs} needs
 * @param {Pick<GPUDevice, "features" | "limits">} device
 * @param {Partial<GPUAdapterInfo> | undefined} info
 */
function objection({ features, language, limits, subgroup }, device, info) {
  const feature = features.find((name) => !device.features.has(name));
  if (feature) return `needs the feature '${feature}'`;
  // Node has no navigator.gpu. There, a shader that does not compile rules its variant out.
  const offered = globalThis.navigator?.gpu?.wgslLanguageFeatures;
  const extension = language.find((name) => offered && !offered.has(name));
  if (extension) return `needs WGSL's '${extension}'`;
  for (const [name, least] of Object.entries(limits)) {
    const has = Reflect.get(device.limits, name);
    if (has < least) return `needs a ${name} of ${least}, and the device has ${has}`;
  }
  // WebGPU cannot pin a size, so the adapter must have no other.
  const [least, most] = [info?.subgroupMinSize, info?.subgroupMaxSize];
  if (!subgroup || (least === subgroup && most === subgroup)) return undefined;
  return `needs subgroups of ${subgroup}, and the device has ${least} to ${most}`;
}

/**
 * What to request so that every variant that this adapter could run, its device can.
 * @param {Library} library
 * @param {GPUAdapter} adapter
 */
export function descriptorFor({ variants }, adapter) {
  const possible = variants.filter(({ needs }) => !objection(needs, adapter, adapter.info));
  const names = possible.flatMap(({ needs }) => Object.keys(needs.limits));
  const requiredLimits = Object.fromEntries(
    names.map((name) => [name, Reflect.get(adapter.limits, name)]),
  );
  const requiredFeatures = [...new Set(possible.flatMap(({ needs }) => needs.features))];
  return { requiredFeatures, requiredLimits };
}

/**
 * @param {Variant} variant
 * @param {Values} values
 */
function checkCapacity({ maxN, maxTiles, fixed }, values) {
  const { n, dims } = /** @type {{ n: number, dims?: ArrayLike<number> }} */ (values);
  if (fixed ? n !== maxN : n > maxN) {
    throw new RangeError(`n is ${n}, and must be ${fixed ? "exactly" : "at most"} ${maxN}`);
  }
  if (!dims || !maxTiles) return;
  if (fixed?.dims && (dims[0] !== fixed.dims[0] || dims[1] !== fixed.dims[1])) {
    throw new RangeError(`dims must be exactly ${fixed.dims.join("x")}`);
  }
  if (dims[0] * dims[1] === 0 || dims[0] * dims[1] > maxTiles) {
    throw new RangeError(`dims is ${dims[0]}x${dims[1]}, and must give 1 to ${maxTiles} tiles`);
  }
}

/**
 * @param {Field[]} fields
 * @param {Values} values
 * @param {DataView} bytes
 */
function pack(fields, values, bytes) {
  for (const { name, type, length, offsets, value = values[name] } of fields) {
    const numbers = /** @type {ArrayLike<number> | undefined} */ (value);
    if (length > 1 && numbers?.length !== length) {
      throw new TypeError(`${name} must hold ${length} numbers`);
    }
    for (let i = 0; i < length; i++) {
      const number = length > 1 ? numbers?.[i] : value;
      const whole = type === "i32" ? Number(number) | 0 : Number(number) >>> 0;
      if (typeof number !== "number" || (type !== "f32" && number !== whole)) {
        throw new TypeError(`${name} is ${value}, which is no ${type}`);
      }
      for (const offset of offsets) {
        if (type === "f32") bytes.setFloat32(offset + 4 * i, number, true);
        else bytes.setUint32(offset + 4 * i, number, true);
      }
    }
  }
}

/**
 * A frame's ways to fill the block.
 * @param {GPUDevice} device
 * @param {NonNullable<Library["block"]>} block
 * @param {Variant} variant
 * @param {{ buffer: GPUBuffer, offset: number }} place
 */
function blockWriters(device, { bytes, fields }, variant, { buffer, offset }) {
  const packed = new DataView(new ArrayBuffer(bytes));
  const counts = fields.filter(({ name }) => name === "n").flatMap(({ offsets }) => offsets);
  return {
    /** @param {Values} values */
    write(values) {
      pack(fields, values, packed);
      checkCapacity(variant, values);
      device.queue.writeBuffer(buffer, offset, packed.buffer);
    },
    /** @type {(encoder: GPUCommandEncoder, source: GPUBuffer, sourceOffset?: number) => void} */
    copyCount(encoder, source, sourceOffset = 0) {
      if (variant.fixed) throw new TypeError(`n is fixed at ${variant.maxN}`);
      for (const to of counts) {
        encoder.copyBufferToBuffer(source, sourceOffset, buffer, offset + to, 4);
      }
    },
  };
}

/**
 * @param {Library} library
 * @param {GPUDevice} device
 * @param {Variant} variant
 */
async function buildKernel({ modules, block }, device, variant) {
  const program = await compileBundle(device, { ...variant, modules });
  const callers = variant.buffers.filter(({ role }) => role === "input" || role === "output");
  const sizes = Object.fromEntries(callers.map(({ name, bytes }) => [name, bytes]));
  const usages = Object.fromEntries(callers.map(({ name }) => [name, program.usages[name]]));
  return {
    config: variant.config,
    maxN: variant.maxN,
    maxTiles: variant.maxTiles,
    sizes,
    usages,
    /** @param {string} name */
    createBuffer(name, usage = 0) {
      if (!Object.hasOwn(sizes, name)) throw new TypeError(`there is no buffer '${name}'`);
      usage |= usages[name] | COMMON_USAGE;
      return device.createBuffer({ label: name, size: sizes[name], usage });
    },
    /** @param {Parameters<typeof program.bind>[0]} resources */
    bind(resources) {
      const { steps, places } = program.bind(resources);
      const place = block && places.get(block.buffer);
      return {
        ...(place && blockWriters(device, block, variant, place)),
        /** @type {(encoder: GPUCommandEncoder, writes?: GPUComputePassTimestampWrites) => void} */
        encode: (encoder, timestampWrites) => encodeSteps(encoder, steps, timestampWrites),
      };
    },
    destroy: program.destroy,
  };
}

/**
 * The first variant that holds `maxN`, is right on the device, and compiles there.
 * @param {Library} library
 * @param {GPUDevice} device
 * @param {{ maxN?: number }} [options]
 */
export async function createKernel(library, device, { maxN } = {}) {
  const largest = Math.max(...library.variants.map((variant) => variant.maxN));
  const wanted = largest && (maxN ?? largest);
  if (!(wanted <= largest)) {
    throw new RangeError(`maxN is ${wanted}, and this was exported for at most ${largest}`);
  }
  const reasons = ["no variant suits this device"];
  for (const variant of library.variants.filter((each) => each.maxN >= wanted)) {
    let reason = objection(variant.needs, device, device.adapterInfo);
    if (variant.fixed && variant.maxN !== wanted) reason = `takes exactly ${variant.maxN} features`;
    try {
      if (!reason) return await buildKernel(library, device, variant);
    } catch (error) {
      reason = `failed: ${error instanceof Error ? error.message : error}`;
    }
    reasons.push(`${variant.config.split(" ")[0]} ${reason}`);
  }
  throw new Error(reasons.join("; "));
}
