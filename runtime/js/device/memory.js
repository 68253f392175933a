// The problem's buffers, and the ways in and out of any buffer.

/**
 * @typedef {{ name: string, bytes: number, frames: number }} Shape `frames` is 0 for an output
 * @typedef {Record<string, GPUBuffer>} Buffers
 */

const FILL_BYTES = 1 << 22;
const COMPARE_BYTES = 1 << 24;

/**
 * A buffer that a pass may use in any way.
 * @param {GPUDevice} device
 * @param {string} label
 * @param {number} size
 */
export function createBuffer(device, label, size) {
  const { COPY_SRC, COPY_DST, UNIFORM, STORAGE, INDIRECT } = GPUBufferUsage;
  const usage = COPY_SRC | COPY_DST | UNIFORM | STORAGE | INDIRECT;
  return device.createBuffer({ label, size, usage });
}

/**
 * @param {GPUDevice} device
 * @param {(encoder: GPUCommandEncoder) => void} record
 */
export function submit(device, record) {
  const encoder = device.createCommandEncoder();
  record(encoder);
  device.queue.submit([encoder.finish()]);
}

/** Fills and reads buffers, through staging buffers that it keeps. */
export class Transfers {
  /** @param {GPUDevice} device */
  constructor(device) {
    this.device = device;
    /** @type {Map<number, GPUBuffer>} */
    this.patterns = new Map();
    /** @type {GPUBuffer | undefined} */
    this.staging = undefined;
  }

  /**
   * @param {GPUBuffer} buffer
   * @param {number} value for each word
   */
  fill(buffer, value) {
    const pattern = this.patterns.get(value) ?? createBuffer(this.device, "fill", FILL_BYTES);
    if (!this.patterns.has(value)) {
      this.device.queue.writeBuffer(pattern, 0, new Uint32Array(FILL_BYTES / 4).fill(value));
      this.patterns.set(value, pattern);
    }
    submit(this.device, (encoder) => {
      for (let at = 0; at < buffer.size; at += FILL_BYTES) {
        encoder.copyBufferToBuffer(pattern, 0, buffer, at, Math.min(FILL_BYTES, buffer.size - at));
      }
    });
  }

  /**
   * The bytes last until the next read.
   * @param {GPUBuffer} buffer
   * @param {number} offset
   * @param {number} size
   */
  async read(buffer, offset, size) {
    this.staging?.unmap();
    if (!this.staging || this.staging.size < size) {
      this.staging?.destroy();
      const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
      this.staging = this.device.createBuffer({ label: "staging", size, usage });
    }
    const { staging } = this;
    submit(this.device, (encoder) => encoder.copyBufferToBuffer(buffer, offset, staging, 0, size));
    await staging.mapAsync(GPUMapMode.READ, 0, size);
    return staging.getMappedRange(0, size);
  }

  /**
   * @param {GPUBuffer} buffer
   * @param {Uint8Array} content
   */
  async holds(buffer, content) {
    for (let at = 0; at < buffer.size; at += COMPARE_BYTES) {
      const size = Math.min(COMPARE_BYTES, buffer.size - at);
      const found = new Int32Array(await this.read(buffer, at, size));
      const wanted = new Int32Array(content.buffer, content.byteOffset + at, size / 4);
      for (let i = 0; i < found.length; i++) if (found[i] !== wanted[i]) return false;
    }
    return true;
  }
}

/** One job's buffers. Its inputs, and those of one variant, cross the link once and stay here. */
export class Scene {
  /**
   * @param {GPUDevice} device
   * @param {Shape[]} shapes
   */
  constructor(device, shapes) {
    this.device = device;
    this.inputs = shapes.filter(({ frames }) => frames > 0);
    const allocate = () =>
      Object.fromEntries(this.inputs.map((s) => [s.name, new Uint8Array(s.bytes * s.frames)]));
    this.contents = { own: allocate(), variant: allocate() };
    /** @type {Buffers} */
    this.buffers = Object.fromEntries(
      shapes.map(({ name, bytes }) => [name, createBuffer(device, name, bytes)]),
    );
    this.moving = this.inputs.find(({ frames }) => frames > 1);
    this.allFrames =
      this.moving && createBuffer(device, "frames", this.moving.bytes * this.moving.frames);
  }

  /**
   * @param {"own" | "variant"} set
   * @param {string} name
   * @param {number} frame
   */
  content(set, name, frame) {
    const { size } = this.buffers[name];
    const start = name === this.moving?.name ? frame * size : 0;
    return this.contents[set][name].subarray(start, start + size);
  }

  /**
   * @param {"own" | "variant"} set
   * @param {number} frame
   * @param {boolean} whole otherwise only what changes from frame to frame
   */
  load(set, frame, whole) {
    const { queue } = this.device;
    for (const { name, frames } of this.inputs) {
      if (whole || frames > 1)
        queue.writeBuffer(this.buffers[name], 0, this.content(set, name, frame));
    }
    if (whole && this.moving && this.allFrames) {
      queue.writeBuffer(this.allFrames, 0, this.contents[set][this.moving.name]);
    }
  }

  /**
   * Moves on to a frame within a submission.
   * @param {number} frame
   * @returns {import("../bundle.js").Step[]}
   */
  stepsToFrame(frame) {
    const { moving, allFrames } = this;
    if (!moving || !allFrames) return [];
    const [buffer, size] = [this.buffers[moving.name], moving.bytes];
    return [{ transfer: (e) => e.copyBufferToBuffer(allFrames, frame * size, buffer, 0, size) }];
  }

  destroy() {
    for (const buffer of [...Object.values(this.buffers), this.allFrames]) buffer?.destroy();
  }
}
