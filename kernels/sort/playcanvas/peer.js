// The sorter leaves its result in buffers of its own. Copying that to the outputs is not timed.
import {
  ComputeRadixSort,
  RADIX_SORT_AUTO,
  RADIX_SORT_ONESWEEP,
  RADIX_SORT_PORTABLE,
  StorageBuffer,
  WebgpuGraphicsDevice,
} from "playcanvas";

const KEY_BITS = 32;
/** @type {Record<string, number>} */
const KINDS = {
  auto: RADIX_SORT_AUTO,
  onesweep: RADIX_SORT_ONESWEEP,
  portable: RADIX_SORT_PORTABLE,
};

/**
 * An engine on the harness's device. It has nothing to draw on, and under Node no window.
 * @param {GPUAdapter} adapter
 * @param {GPUDevice} device
 * @returns {any} its members for WebGPU are not in its published types
 */
function createEngine(adapter, device) {
  const size = { width: 1, height: 1 };
  /** @type {any} */
  const canvas = { ...size, getBoundingClientRect: () => size, getContext: () => null };
  globalThis.window ??= /** @type {any} */ ({ navigator });
  /** @type {any} */
  const engine = new WebgpuGraphicsDevice(canvas, {
    antialias: false,
    depth: false,
    stencil: false,
  });
  return engine.initFromGpuDevice(adapter, device);
}

/** @type {import("../../../runtime/js/device/runners.js").Create} */
export function create({ adapter, device, job, tune, buffers }) {
  if (!job.n) return { unsupported: "PlayCanvas cannot sort an empty buffer" };
  const engine = createEngine(adapter, device);
  /** @type {any} */
  const sorter = new ComputeRadixSort(engine, { kind: KINDS[tune.kind] });
  if (tune.kind === "onesweep" && !sorter._canUseOneSweep(engine)) {
    return { unsupported: "PlayCanvas uses its Onesweep only on NVIDIA's GPUs, with subgroups" };
  }
  // Without values, the sorter makes indices.
  const [keys, values] = [buffers.keys, buffers.values].map((buffer) => {
    if (!buffer) return undefined;
    /** @type {any} */
    const wrapper = new StorageBuffer(engine, 4);
    wrapper.byteSize = buffer.size;
    wrapper.impl.buffer = buffer;
    return wrapper;
  });
  return {
    encode(encoder) {
      engine.commandEncoder = encoder;
      sorter.sort(keys, job.n, KEY_BITS, values);
      engine.commandEncoder = null;
    },
    collect(encoder) {
      const { sorted_keys, sorted_values } = buffers;
      encoder.copyBufferToBuffer(sorter.sortedKeys.impl.buffer, 0, sorted_keys, 0, 4 * job.n);
      if (!sorted_values) return;
      encoder.copyBufferToBuffer(sorter.sortedIndices.impl.buffer, 0, sorted_values, 0, 4 * job.n);
    },
  };
}
