// Runs a plan that `tilesweep export --language wgsl` wrote, on a WebGPU device.

import { compileBundle, encodeSteps } from "./bundle.js";

/**
 * @typedef {{ name: string, shader?: string, language?: string, push?: number[],
 *   subgroup?: number }} Pass
 * @typedef {{ buffers: import("./bundle.js").Declared[], passes: Pass[] }} Plan
 */

/** @param {string} url */
export async function fetchOk(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url}: ${response.status} ${response.statusText}`);
  return response;
}

/**
 * @param {GPUDevice} device
 * @param {Pass} pass
 */
function checkShader({ adapterInfo }, { name, language, push, subgroup }) {
  if (language !== "wgsl" || push) {
    throw new Error(`pass '${name}' is not WGSL: export with --language wgsl`);
  }
  const sizes = [adapterInfo?.subgroupMinSize, adapterInfo?.subgroupMaxSize];
  if (subgroup && sizes.some((size) => size !== subgroup)) {
    throw new Error(`pass '${name}' needs subgroups of ${subgroup}, not ${sizes.join(" to ")}`);
  }
}

/**
 * The plan with its shaders' text, as the runtime takes it.
 * @param {GPUDevice} device
 * @param {Plan} plan
 * @param {string} folder
 */
async function fetchBundle(device, plan, folder) {
  const files = [...new Set(plan.passes.flatMap(({ shader }) => shader ?? []))];
  const passes = plan.passes.map((pass) => {
    if (!pass.shader) return pass;
    checkShader(device, pass);
    return { ...pass, module: files.indexOf(pass.shader) };
  });
  const modules = await Promise.all(
    files.map(async (file) => {
      const response = await fetchOk(`${folder}/${encodeURIComponent(file)}`);
      return { file, text: await response.text() };
    }),
  );
  return /** @type {import("./bundle.js").Bundle} */ ({ buffers: plan.buffers, passes, modules });
}

/**
 * Makes the buffers and pipelines once. Write the inputs into `buffers`, by name, and then call
 * `encode(encoder)` for each frame.
 * @param {GPUDevice} device
 * @param {string} folder
 */
export async function loadPlan(device, folder) {
  /** @type {Plan} */
  const plan = await (await fetchOk(`${folder}/plan.json`)).json();
  const bundle = await fetchBundle(device, plan, folder);
  const program = await compileBundle(device, bundle, { ownScratch: false });
  const { STORAGE, UNIFORM, INDIRECT, COPY_SRC, COPY_DST } = GPUBufferUsage;
  const usage = STORAGE | UNIFORM | INDIRECT | COPY_SRC | COPY_DST;
  /** @type {Record<string, GPUBuffer>} */
  const buffers = {};
  for (const { name, role, bytes } of plan.buffers) {
    if (role !== "constant")
      buffers[name] = device.createBuffer({ label: name, size: bytes, usage });
  }
  const { steps } = program.bind(buffers);
  /** @param {GPUCommandEncoder} encoder */
  const encode = (encoder) => encodeSteps(encoder, steps);
  return { plan, buffers, encode };
}

/**
 * @param {GPUDevice} device
 * @param {GPUBuffer} buffer
 */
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

/**
 * Runs one frame on the inputs that `tilesweep run --dump` wrote, and returns the outputs by name.
 * @param {GPUDevice} device
 * @param {string} planFolder
 * @param {string} dumpFolder
 */
export async function replay(device, planFolder, dumpFolder) {
  const { plan, buffers, encode } = await loadPlan(device, planFolder);
  for (const { name, bytes } of plan.buffers.filter(({ role }) => role === "input")) {
    const input = await (await fetchOk(`${dumpFolder}/${name}.bin`)).arrayBuffer();
    if (input.byteLength !== bytes) {
      throw new Error(`${name}.bin has ${input.byteLength} bytes, and the plan is for ${bytes}`);
    }
    device.queue.writeBuffer(buffers[name], 0, input);
  }
  device.pushErrorScope("validation");
  const encoder = device.createCommandEncoder();
  encode(encoder);
  device.queue.submit([encoder.finish()]);
  const error = await device.popErrorScope();
  if (error) throw new Error(error.message);
  /** @type {Record<string, ArrayBuffer>} */
  const outputs = {};
  for (const { name } of plan.buffers.filter(({ role }) => role === "output")) {
    outputs[name] = await readBuffer(device, buffers[name]);
  }
  return outputs;
}
