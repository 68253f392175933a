// Drives the modules that test_export_js.py exported, and posts their outputs.

const { COPY_DST, COPY_SRC, MAP_READ, STORAGE, UNIFORM } = GPUBufferUsage;
const OFFSET = 512;

function buffersFor(device, kernel) {
  const entries = Object.entries(kernel.sizes).map(([name, size]) => {
    const usage = kernel.usages[name] | COPY_SRC | COPY_DST;
    const buffer = device.createBuffer({ size: OFFSET + size, usage });
    device.queue.writeBuffer(buffer, 0, new Uint8Array(buffer.size).fill(0xa5));
    return [name, { buffer, offset: OFFSET }];
  });
  return Object.fromEntries(entries);
}

async function post(device, path, { buffer, offset }) {
  const staging = device.createBuffer({ size: buffer.size - offset, usage: MAP_READ | COPY_DST });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, offset, staging, 0, staging.size);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(GPUMapMode.READ);
  await fetch(path, { method: "POST", body: staging.getMappedRange().slice(0) });
}

// Odd frames take their count from a buffer.
async function drive(device, name, frames) {
  const kernel = await (await import(`./${name}.js`)).create(device);
  const buffers = buffersFor(device, kernel);
  const frame = kernel.bind(buffers);
  const count = device.createBuffer({ size: 8, usage: COPY_SRC | COPY_DST });
  for (const [number, { block, inputs }] of frames.entries()) {
    for (const input of inputs) {
      const bytes = await (await fetch(`${name}-${number}-${input}`)).arrayBuffer();
      device.queue.writeBuffer(buffers[input].buffer, OFFSET, bytes);
    }
    const encoder = device.createCommandEncoder();
    frame.write(number % 2 ? { ...block, n: 0 } : block);
    device.queue.writeBuffer(count, 4, new Uint32Array([block.n]));
    if (number % 2) frame.copyCount(encoder, count, 4);
    frame.encode(encoder);
    device.queue.submit([encoder.finish()]);
    const outputs = Object.keys(buffers).filter((buffer) => !inputs.includes(buffer));
    await Promise.all(outputs.map((out) => post(device, `${name}-${number}-${out}`, buffers[out])));
  }
  kernel.destroy();
  return kernel.config;
}

// The device, but for what it says of itself.
function posing(device, claims) {
  const own = (key) => (typeof device[key] === "function" ? device[key].bind(device) : device[key]);
  return new Proxy(device, { get: (_, key) => claims[key] ?? own(key) });
}

async function refusals(device, block) {
  const { create } = await import("./bin.js");
  const kernel = await create(device);
  const buffers = buffersFor(device, kernel);
  const bind = (changes) => kernel.bind({ ...buffers, ...changes });
  const write = (changes) => bind().write({ ...block, ...changes });
  const { buffer } = buffers.points;
  const both = device.createBuffer({ size: 1 << 16, usage: STORAGE | UNIFORM | COPY_DST });
  const fixed = await (await import("./fixed.js")).create(device);
  const mistakes = {
    maxN: () => create(device, { maxN: 6001 }),
    n: () => write({ n: 6001 }),
    fraction: () => write({ n: 0.5 }),
    field: () => write({ origin: undefined }),
    dims: () => write({ dims: [301, 1] }),
    missing: () => bind({ points: undefined }),
    small: () => bind({ points: { buffer, offset: OFFSET + 256 } }),
    offset: () => bind({ points: { buffer, offset: 4 } }),
    usage: () => bind({ grid: device.createBuffer({ size: 32, usage: STORAGE | COPY_DST }) }),
    overlap: () => bind({ binned: buffer }),
    shared: () => bind({ grid: { buffer: both }, binned: { buffer: both, offset: 256 } }),
    fixed: () => fixed.bind(buffersFor(device, fixed)).write(block),
    limits: () => create(posing(device, { limits: { maxComputeInvocationsPerWorkgroup: 8 } })),
  };
  const said = {};
  for (const [name, mistake] of Object.entries(mistakes)) {
    said[name] = await (async () => mistake())().then(
      () => "accepted",
      (error) => error.message,
    );
  }
  return said;
}

export async function driveAll(device, jobs) {
  const configs = {};
  device.pushErrorScope("validation");
  for (const [name, frames] of Object.entries(jobs)) {
    configs[name] = await drive(device, name, frames);
  }
  const varying = posing(device, { adapterInfo: { subgroupMinSize: 4, subgroupMaxSize: 32 } });
  configs["of4, where sizes vary"] = (await (await import("./of4.js")).create(varying)).config;
  configs["of4, in a worker"] = await new Promise((resolve) => {
    new Worker(import.meta.url, { type: "module" }).onmessage = ({ data }) => resolve(data);
  });
  const said = await refusals(device, jobs.bin[0].block);
  const error = await device.popErrorScope();
  if (error) throw new Error(error.message);
  return { configs, refusals: said };
}

async function inWorker() {
  const { create, deviceDescriptor } = await import("./of4.js");
  const adapter = await navigator.gpu.requestAdapter();
  return (await create(await adapter.requestDevice(deviceDescriptor(adapter)))).config;
}

if (!globalThis.document) postMessage(await inWorker().catch((error) => error.message));
