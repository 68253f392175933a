// A message is two little-endian u32 lengths, a JSON object of the first, and bytes of the second.

/** @typedef {{ head: any, bytes?: Uint8Array<ArrayBuffer> }} Message */

export const PREFIX_BYTES = 8;

/**
 * The size of the message that starts with these PREFIX_BYTES.
 * @param {Uint8Array} prefix
 */
export function messageSize(prefix) {
  const lengths = new DataView(prefix.buffer, prefix.byteOffset);
  return PREFIX_BYTES + lengths.getUint32(0, true) + lengths.getUint32(4, true);
}

/**
 * @param {Uint8Array<ArrayBuffer>} message
 * @returns {Required<Message>}
 */
export function decode(message) {
  const end = PREFIX_BYTES + new DataView(message.buffer, message.byteOffset).getUint32(0, true);
  const head = JSON.parse(new TextDecoder().decode(message.subarray(PREFIX_BYTES, end)));
  return { head, bytes: message.subarray(end) };
}

/** @param {Message} message */
export function encode({ head, bytes = new Uint8Array() }) {
  const text = new TextEncoder().encode(JSON.stringify(head));
  const message = new Uint8Array(PREFIX_BYTES + text.length + bytes.length);
  const lengths = new DataView(message.buffer);
  lengths.setUint32(0, text.length, true);
  lengths.setUint32(4, bytes.length, true);
  message.set(text, PREFIX_BYTES);
  message.set(bytes, PREFIX_BYTES + text.length);
  return message;
}
