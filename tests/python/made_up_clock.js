// Runs before the page. It gives WebGPU's timestamps and performance.now() one made-up time, in
// which each dispatch or large copy takes DISPATCH_NS and each submission SUBMIT_NS.
// The test defines those, and `reading`, which makes a timestamp of a time.
/* global DISPATCH_NS, SUBMIT_NS, reading */
let now = 1e9;
const ticks = [];
const events = new WeakMap(); // of an encoder, its passes and its command buffer
const holdsTicks = new WeakSet();

function after({ prototype }, name, action) {
  const original = prototype[name];
  prototype[name] = function (...given) {
    const result = original.apply(this, given);
    if (!events.has(this)) events.set(this, []);
    action(this, result, ...given);
    return result;
  };
}

const stamp = (index) => () => index === undefined || (ticks[index] = BigInt(reading(now)));
after(GPUCommandEncoder, "beginComputePass", (encoder, pass, { timestampWrites } = {}) => {
  events.set(pass, events.get(encoder));
  events.get(pass).push(stamp(timestampWrites?.beginningOfPassWriteIndex));
  pass.onEnd = stamp(timestampWrites?.endOfPassWriteIndex);
});
after(GPUComputePassEncoder, "dispatchWorkgroups", (pass) => {
  events.get(pass).push(() => (now += DISPATCH_NS));
});
after(GPUComputePassEncoder, "end", (pass) => events.get(pass).push(pass.onEnd));
after(GPUCommandEncoder, "finish", (encoder, done) => events.set(done, events.get(encoder)));
after(GPUQueue, "submit", (_, __, list) => {
  now += SUBMIT_NS;
  for (const event of list.flatMap((each) => events.get(each))) event();
});
after(GPUCommandEncoder, "copyBufferToBuffer", (encoder, _, from, __, to, ___, size) => {
  if (size >= 1 << 20) events.get(encoder).push(() => (now += DISPATCH_NS));
  holdsTicks[from.usage & GPUBufferUsage.QUERY_RESOLVE ? "add" : "delete"](to);
});
after(GPUBuffer, "getMappedRange", (buffer, range) => {
  if (holdsTicks.has(buffer)) new BigUint64Array(range).set(ticks.slice(0, range.byteLength / 8));
});
performance.now = () => (now += 1000) / 1e6;
