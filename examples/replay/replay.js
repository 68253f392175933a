// Runs a plan that `tilesweep export --language wgsl` wrote, on a WebGPU device.

const USAGE =
  GPUBufferUsage.STORAGE |
  GPUBufferUsage.UNIFORM |
  GPUBufferUsage.INDIRECT |
  GPUBufferUsage.COPY_SRC |
  GPUBufferUsage.COPY_DST;

export async function fetchOk(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url}: ${response.status} ${response.statusText}`);
  return response;
}

function createBuffer(device, label, size, content) {
  const buffer = device.createBuffer({ label, size, usage: USAGE });
  if (content) device.queue.writeBuffer(buffer, 0, content);
  return buffer;
}

// Each of the next three returns a function that records its pass into a command encoder.

async function shaderPass(device, buffers, pass, folder) {
  if (pass.language !== "wgsl" || pass.push) {
    throw new Error(`pass '${pass.name}' is not WGSL: export with --language wgsl`);
  }
  const code = await (await fetchOk(`${folder}/${encodeURIComponent(pass.shader)}`)).text();
  const module = device.createShaderModule({ label: pass.shader, code });
  const pipeline = await device.createComputePipelineAsync({
    layout: "auto",
    compute: { module, entryPoint: pass.entry },
  });
  const groups = [...Map.groupBy(pass.bind, ({ group }) => group)].map(([index, bindings]) => {
    const entries = bindings.map(({ binding, buffer, offset, size }) => ({
      binding,
      resource: { buffer: buffers[buffer], offset, size },
    }));
    return [index, device.createBindGroup({ layout: pipeline.getBindGroupLayout(index), entries })];
  });
  return (encoder) => {
    const compute = encoder.beginComputePass({ label: pass.name });
    compute.setPipeline(pipeline);
    for (const [index, group] of groups) compute.setBindGroup(index, group);
    if (pass.groups) compute.dispatchWorkgroups(...pass.groups);
    else compute.dispatchWorkgroupsIndirect(buffers[pass.indirect.buffer], pass.indirect.offset);
    compute.end();
  };
}

// WebGPU fills only with zeros, so any other value is copied.
function fillPass(device, buffers, { fill: { buffer, offset, size }, value }) {
  if (value === 0) return (encoder) => encoder.clearBuffer(buffers[buffer], offset, size);
  const words = createBuffer(device, "fill", size, new Uint32Array(size / 4).fill(value));
  return (encoder) => encoder.copyBufferToBuffer(words, 0, buffers[buffer], offset, size);
}

function copyPass(buffers, { copy: { from, to } }) {
  const [source, target] = [buffers[from.buffer], buffers[to.buffer]];
  return (encoder) => encoder.copyBufferToBuffer(source, from.offset, target, to.offset, to.size);
}

// Makes the buffers and pipelines once. Write the inputs into `buffers`, by name, and then call
// `encode(encoder)` for each frame.
export async function loadPlan(device, folder) {
  const plan = await (await fetchOk(`${folder}/plan.json`)).json();
  const buffers = {};
  for (const { name, bytes, words } of plan.buffers) {
    buffers[name] = createBuffer(device, name, bytes, words && new Uint32Array(words));
  }
  const passes = await Promise.all(
    plan.passes.map((pass) => {
      if (pass.fill) return fillPass(device, buffers, pass);
      return pass.copy ? copyPass(buffers, pass) : shaderPass(device, buffers, pass, folder);
    }),
  );
  return { plan, buffers, encode: (encoder) => passes.forEach((pass) => pass(encoder)) };
}

export async function readBuffer(device, buffer) {
  const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
  const staging = device.createBuffer({ size: buffer.size, usage });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, staging, 0, buffer.size);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(GPUMapMode.READ);
  const bytes = staging.getMappedRange().slice(0);
  staging.destroy();
  return bytes;
}

// Runs one frame on the inputs that `tilesweep run --dump` wrote, and returns the outputs by name.
export async function replay(device, planFolder, dumpFolder) {
  device.pushErrorScope("validation");
  const outputs = {};
  try {
    const { plan, buffers, encode } = await loadPlan(device, planFolder);
    for (const { name, bytes } of plan.buffers.filter(({ role }) => role === "input")) {
      const input = await (await fetchOk(`${dumpFolder}/${name}.bin`)).arrayBuffer();
      if (input.byteLength !== bytes) {
        throw new Error(`${name}.bin has ${input.byteLength} bytes, and the plan is for ${bytes}`);
      }
      device.queue.writeBuffer(buffers[name], 0, input);
    }
    const encoder = device.createCommandEncoder();
    encode(encoder);
    device.queue.submit([encoder.finish()]);
    for (const { name } of plan.buffers.filter(({ role }) => role === "output")) {
      outputs[name] = await readBuffer(device, buffers[name]);
    }
  } catch (error) {
    throw new Error((await device.popErrorScope())?.message ?? error.message, { cause: error });
  }
  const error = await device.popErrorScope();
  if (error) throw new Error(error.message);
  return outputs;
}
