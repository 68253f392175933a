// GPUGridIndex gives offsets and no counts. Making `starts` and `counts` of them is not timed.
import { GPUGridIndex } from "@luma.gl/gpgpu/gpu-core";
import { compileGraph } from "../../common/luma.js";

const WORKGROUP = 256;
const SPLIT_OFFSETS = `
  @group(0) @binding(0) var<storage, read> offsets: array<u32>;
  @group(0) @binding(1) var<storage, read_write> starts: array<u32>;
  @group(0) @binding(2) var<storage, read_write> counts: array<u32>;
  @compute @workgroup_size(${WORKGROUP}) fn main(@builtin(local_invocation_index) first: u32) {
    for (var tile = first; tile < arrayLength(&starts); tile += ${WORKGROUP}) {
      starts[tile] = offsets[tile];
      counts[tile] = offsets[tile + 1] - offsets[tile];
    }
  }`;

/**
 * @param {Uint8Array} bytes
 * @param {number} count
 */
const floats = (bytes, count) => new Float32Array(bytes.buffer, bytes.byteOffset, count);

/** @type {import("../../../runtime/js/device/runners.js").Create} */
export function create(context) {
  const { device, job, buffers, inputs } = context;
  const [left, bottom, perX, perY] = floats(inputs.grid, 4);
  const [right, top] = [left + job.cols / perX, bottom + job.rows / perY].map(Math.fround);
  /** @type {[number, number, number, number]} */
  const bounds = [left, bottom, right, top];
  const points = floats(inputs.points, 2 * job.n);
  if (!points.every((value, i) => value >= bounds[i % 2] && value <= bounds[2 + (i % 2)])) {
    return { unsupported: "GPUGridIndex drops points outside the grid, where bin clamps them" };
  }
  const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
  /** @type {(label: string, length: number) => GPUBuffer} */
  const words = (label, length) => device.createBuffer({ label, size: 4 * length, usage });
  const offsets = words("offsets", job.tiles + 1);
  const index = compileGraph(
    context,
    (view) =>
      new GPUGridIndex({
        positions: view(buffers.points, job.n, "float32x2"),
        gridSize: [job.cols, job.rows],
        bounds,
        cellOffsets: view(offsets, job.tiles + 1),
        objectIds: view(buffers.binned, job.n),
        count: view(words("count", 1), 1),
        overflow: view(words("overflow", 1), 1),
      }),
  );
  const module = device.createShaderModule({ code: SPLIT_OFFSETS });
  const pipeline = device.createComputePipeline({ layout: "auto", compute: { module } });
  const group = device.createBindGroup({
    layout: pipeline.getBindGroupLayout(0),
    entries: [offsets, buffers.starts, buffers.counts].map((buffer, binding) => ({
      binding,
      resource: { buffer },
    })),
  });
  return {
    ...index,
    collect(encoder) {
      const pass = encoder.beginComputePass();
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, group);
      pass.dispatchWorkgroups(1);
      pass.end();
    },
  };
}
