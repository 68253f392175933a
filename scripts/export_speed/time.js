// Times an exported module on Dawn: node time.js MODULE DUMP.

import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const [SAMPLES, BATCHES] = [201, 5];
const [file, dump] = process.argv.slice(2);
const dawn = await import(pathToFileURL(createRequire(import.meta.url).resolve("webgpu")).href);
const { create, deviceDescriptor } = await import(pathToFileURL(file).href);

// Dawn dies once this object is collected.
/** @type {GPU} */
export const gpu = dawn.create(["disable-dawn-features=timestamp_quantization"]);
const adapter = await gpu.requestAdapter();
if (!adapter) throw new Error("Dawn finds no adapter");
const descriptor = deviceDescriptor(adapter);
descriptor.requiredFeatures.push("timestamp-query");
const device = await adapter.requestDevice(descriptor);

const kernel = await create(device);
/** @type {Record<string, GPUBuffer>} */
const buffers = {};
for (const name of Object.keys(kernel.sizes)) {
  buffers[name] = kernel.createBuffer(name);
  const path = `${dump}/${name}.bin`;
  if (existsSync(path)) device.queue.writeBuffer(buffers[name], 0, readFileSync(path));
}
const frame = kernel.bind(buffers);

const { COPY_DST, COPY_SRC, MAP_READ, QUERY_RESOLVE } = dawn.globals.GPUBufferUsage;
const querySet = device.createQuerySet({ type: "timestamp", count: 2 * SAMPLES });
const size = 8 * querySet.count;
const resolved = device.createBuffer({ size, usage: QUERY_RESOLVE | COPY_SRC });
const readable = device.createBuffer({ size, usage: MAP_READ | COPY_DST });
const microseconds = [];
for (let batch = 0; batch < BATCHES; batch++) {
  const encoder = device.createCommandEncoder();
  for (let i = 0; i < 2 * SAMPLES; i += 2) {
    frame.encode(encoder, { querySet, beginningOfPassWriteIndex: i, endOfPassWriteIndex: i + 1 });
  }
  encoder.resolveQuerySet(querySet, 0, querySet.count, resolved, 0);
  encoder.copyBufferToBuffer(resolved, 0, readable, 0, size);
  device.queue.submit([encoder.finish()]);
  await readable.mapAsync(dawn.globals.GPUMapMode.READ);
  const ns = new BigInt64Array(readable.getMappedRange());
  for (let i = 0; i < ns.length; i += 2) microseconds.push(Number(ns[i + 1] - ns[i]) / 1e3);
  readable.unmap();
}
microseconds.sort((a, b) => a - b);
console.log(`${kernel.config}\n${microseconds[microseconds.length >> 1]}`);
process.exit(0);
