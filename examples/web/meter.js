// Reads a frame's count and GPU time back, for the caption alone: no frame waits for it.

const SMOOTHING = 0.05; // browsers round timestamps, so only a mean says much

/**
 * @param {GPUDevice} device
 * @param {GPUBuffer} total
 * @param {(reading: { visible: number, microseconds?: number }) => void} show
 */
export function createMeter(device, total, show) {
  const { COPY_DST, COPY_SRC, MAP_READ, QUERY_RESOLVE } = GPUBufferUsage;
  const resolved = device.createBuffer({ size: 16, usage: QUERY_RESOLVE | COPY_SRC });
  const readable = device.createBuffer({ size: 24, usage: MAP_READ | COPY_DST });
  const querySet = device.features.has("timestamp-query")
    ? device.createQuerySet({ type: "timestamp", count: 2 })
    : undefined;
  let [microseconds, readings] = [0, 0];

  async function read() {
    await readable.mapAsync(GPUMapMode.READ);
    const [begin, end, visible] = new BigUint64Array(readable.getMappedRange());
    readable.unmap();
    const latest = Math.max(Number(end - begin), 0) / 1000;
    microseconds += (latest - microseconds) * Math.max(1 / ++readings, SMOOTHING);
    show({ visible: Number(visible), microseconds: querySet && microseconds });
  }

  return {
    timestampWrites: querySet && { querySet, beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 1 },
    /** @param {GPUCommandEncoder} encoder */
    submit(encoder) {
      const idle = readable.mapState === "unmapped";
      if (idle) {
        if (querySet) encoder.resolveQuerySet(querySet, 0, 2, resolved, 0);
        encoder.copyBufferToBuffer(resolved, 0, readable, 0, 16);
        encoder.copyBufferToBuffer(total, 0, readable, 16, 4);
      }
      device.queue.submit([encoder.finish()]);
      if (idle) read();
    },
  };
}
