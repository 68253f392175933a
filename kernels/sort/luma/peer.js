import { GPUSort } from "@luma.gl/gpgpu/gpu-core";
import { compileGraph } from "../../common/luma.js";

/** @type {import("../../../runtime/js/device/runners.js").Create} */
export function create(context) {
  const { job, tune, buffers } = context;
  return compileGraph(
    context,
    (view) =>
      new GPUSort({
        keys: view(buffers.keys, job.n),
        values: view(buffers.values, job.n),
        outputKeys: view(buffers.sorted_keys, job.n),
        outputValues: view(buffers.sorted_values, job.n),
        algorithm: tune.algorithm,
      }),
  );
}
