// What the luma.gl peers share: a command graph over the harness's device and buffers.
import { GPUCommandGraph } from "@luma.gl/gpgpu/gpu-core";
import { WebGPUDevice } from "@luma.gl/webgpu";

/**
 * @typedef {(buffer: GPUBuffer, length: number, format?: "uint32" | "float32x2") => any} View
 * @param {import("../../runtime/js/device/runners.js").PeerContext} context
 * @param {(view: View) => { addToGraph(graph: any): void }} build
 */
export function compileGraph({ adapter, device }, build) {
  const luma = new WebGPUDevice({ featureLevel: "max" }, device, adapter, adapter.info);
  const graph = new GPUCommandGraph(luma, { id: "peer" });
  /** @type {View} */
  const view = (handle, length, format = "uint32") => {
    const shape = { id: handle.label, byteLength: handle.size, usage: handle.usage };
    const imported = graph.importBuffer(shape, luma.createBuffer({ ...shape, handle }));
    return graph.createDataView(imported, { format, length });
  };
  build(view).addToGraph(graph);
  const compiled = graph.compile();
  return {
    /** @param {GPUCommandEncoder} handle */
    encode(handle) {
      compiled.encode(luma.createCommandEncoder({ handle }), { parameters: undefined });
    },
    destroy: () => compiled.destroy(),
  };
}
