// node time.js SAMPLES FOLDER INPUT...: times FOLDER/it.js on Dawn. It reads the named buffers from
// FOLDER/dump, and writes the others to FOLDER.

import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const BATCHES = 5;
const [samples, folder, ...inputs] = process.argv.slice(2);
const dawn = await import(pathToFileURL(createRequire(import.meta.url).resolve("webgpu")).href);
const { create, deviceDescriptor } = await import(pathToFileURL(`${folder}/it.js`).href);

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
for (const name of Object.keys(kernel.sizes)) buffers[name] = kernel.createBuffer(name);
for (const name of inputs) {
  device.queue.writeBuffer(buffers[name], 0, readFileSync(`${folder}/dump/${name}.bin`));
}
const frame = kernel.bind(buffers);

const { COPY_DST, COPY_SRC, MAP_READ, QUERY_RESOLVE } = dawn.globals.GPUBufferUsage;
const querySet = device.createQuerySet({ type: "timestamp", count: 2 * Number(samples) });
const resolved = device.createBuffer({ size: 8 * querySet.count, usage: QUERY_RESOLVE | COPY_SRC });

/**
 * Submits the commands, and gives what they left in a buffer.
 * @param {GPUCommandEncoder} encoder
 * @param {GPUBuffer} buffer
 */
async function read(encoder, buffer) {
  const readable = device.createBuffer({ size: buffer.size, usage: MAP_READ | COPY_DST });
  encoder.copyBufferToBuffer(buffer, 0, readable, 0, buffer.size);
  device.queue.submit([encoder.finish()]);
  await readable.mapAsync(dawn.globals.GPUMapMode.READ);
  const bytes = readable.getMappedRange().slice(0);
  readable.destroy();
  return bytes;
}

const microseconds = [];
for (let batch = 0; batch < BATCHES; batch++) {
  const encoder = device.createCommandEncoder();
  for (let i = 0; i < querySet.count; i += 2) {
    frame.encode(encoder, { querySet, beginningOfPassWriteIndex: i, endOfPassWriteIndex: i + 1 });
  }
  encoder.resolveQuerySet(querySet, 0, querySet.count, resolved, 0);
  const ns = new BigInt64Array(await read(encoder, resolved));
  for (let i = 0; i < ns.length; i += 2) microseconds.push(Number(ns[i + 1] - ns[i]) / 1e3);
}
for (const name of Object.keys(buffers).filter((each) => !inputs.includes(each))) {
  const bytes = await read(device.createCommandEncoder(), buffers[name]);
  writeFileSync(`${folder}/${name}.bin`, new Uint8Array(bytes));
}
microseconds.sort((a, b) => a - b);
console.log(`${kernel.config}\n${microseconds[microseconds.length >> 1]}`);
process.exit(0);
