// Pans and zooms by dragging, scrolling and pinching, and lays a grid of tiles over the viewport.

const STEP = Math.SQRT2; // between the sides that tiles may have
const MOST_ZOOM = 2 ** 14; // beyond this, float32 shows

/**
 * @typedef {object} View
 * @property {[number, number, number, number]} viewport
 * @property {[number, number]} origin
 * @property {[number, number]} inv_size
 * @property {[number, number]} dims
 */

/** @param {Float32Array} positions */
function boundsOf(positions) {
  const bounds = [Infinity, Infinity, -Infinity, -Infinity];
  positions.forEach((value, i) => {
    bounds[i % 2] = Math.min(bounds[i % 2], value);
    bounds[2 + (i % 2)] = Math.max(bounds[2 + (i % 2)], value);
  });
  return bounds;
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Float32Array} positions
 * @param {number} maxTiles
 */
export function createCamera(canvas, positions, maxTiles) {
  const size = () => [Math.max(canvas.clientWidth, 1), Math.max(canvas.clientHeight, 1)];
  const [left, bottom, right, top] = boundsOf(positions);
  const whole = 1.05 * Math.max((right - left) / size()[0], (top - bottom) / size()[1]) || 1;
  let [x, y, scale] = [(left + right) / 2, (bottom + top) / 2, whole]; // scale: units in a pixel

  /** @type {(factor: number, about: MouseEvent) => void} */
  const zoom = (factor, { offsetX, offsetY }) => {
    const next = Math.min(Math.max(scale * factor, whole / MOST_ZOOM), 2 * whole);
    x += (offsetX - size()[0] / 2) * (scale - next);
    y -= (offsetY - size()[1] / 2) * (scale - next);
    scale = next;
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    zoom(Math.exp(event.deltaY / 500), event);
  };

  /** @type {Map<number, PointerEvent>} */
  const pointers = new Map();
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
  };
  canvas.onlostpointercapture = ({ pointerId }) => pointers.delete(pointerId);
  canvas.onpointermove = (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    const other = [...pointers.values()].find((pointer) => pointer !== last);
    if (other) {
      const [before, after] = [last, event].map((at) => Math.hypot(at.x - other.x, at.y - other.y));
      if (before && after) zoom(before / after, other);
    } else {
      x -= (event.x - last.x) * scale;
      y += (event.y - last.y) * scale;
    }
    pointers.set(event.pointerId, event);
  };

  return {
    /**
     * Tiles are fixed to the map, and their side changes in steps, so they do not shimmer.
     * @returns {View}
     */
    view() {
      const [width, height] = size().map((pixels) => pixels * scale);
      const [minX, minY] = [x - width / 2, y - height / 2];
      let side = 2 ** Math.floor(Math.log2(scale));
      const across = (/** @type {number} */ length) => Math.ceil(length / side) + 1;
      while (across(width) * across(height) > maxTiles) side *= STEP;
      return {
        viewport: [minX, minY, minX + width, minY + height],
        origin: [Math.floor(minX / side) * side, Math.floor(minY / side) * side],
        inv_size: [1 / side, 1 / side],
        dims: [across(width), across(height)],
      };
    },
  };
}
