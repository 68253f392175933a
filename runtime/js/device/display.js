// What the page shows. All of it goes in as text.

/**
 * News of a row, from bench/run/supervisor.c.
 * @typedef {object} News
 * @property {number} done
 * @property {number} total
 * @property {number} bad
 * @property {string} device
 * @property {string} device_type
 * @property {string} driver
 * @property {string} job
 * @property {string} method
 * @property {string} tunables
 * @property {string} status
 * @property {number} [median_us]
 */

const MOST_JOBS = 40;

/** Each job's methods at their best. @type {Map<string, Map<string, Required<News>>>} */
const jobs = new Map();
/** @type {Map<string, HTMLElement>} */
const sections = new Map();

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @param {string} tag
 * @param {(Node | string)[]} children
 */
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** @param {number} us */
function duration(us) {
  const [value, unit] = us < 1000 ? [us, "µs"] : [us / 1000, "ms"];
  return `${value.toLocaleString("en", { maximumSignificantDigits: 3 })} ${unit}`;
}

/**
 * @param {string} job
 * @param {Required<News>[]} rows fastest first
 */
function drawJob(job, rows) {
  const slowest = rows[rows.length - 1].median_us;
  const items = rows.map(({ method, median_us, tunables, status }) => {
    const notes = [tunables, status === "ok" ? "" : status].filter(Boolean).join(", ");
    const time = element("span", duration(median_us));
    const item = element("li", element("span", method), time, element("small", notes));
    item.style.setProperty("--share", `${(100 * median_us) / slowest}%`);
    return item;
  });
  return element("section", element("h2", job), element("ol", ...items));
}

/** @param {Required<News>} row */
function rank(row) {
  const methods = jobs.get(row.job) ?? new Map();
  jobs.set(row.job, methods);
  if (!(methods.get(row.method)?.median_us <= row.median_us)) methods.set(row.method, row);
  const rows = [...methods.values()].sort((a, b) => a.median_us - b.median_us);
  const section = drawJob(row.job, rows);
  sections.get(row.job)?.remove();
  sections.set(row.job, section);
  byId("ranking").prepend(section);
  byId("ranking").children[MOST_JOBS]?.remove();
}

/** @param {string} text */
export function showState(text) {
  byId("state").textContent = text;
}

/** @param {string} text */
export function showDevice(text) {
  byId("device").textContent = text;
}

/** @param {News} news */
export function showNews(news) {
  const { done, total, bad, device, device_type, driver } = news;
  const caution = device_type === "cpu" ? " This is a CPU: its times say nothing about a GPU." : "";
  showDevice(`${device}; ${driver}.${caution}`);
  Object.assign(byId("progress"), { max: total, value: done });
  const faults = bad ? `, ${bad} wrong or failed` : "";
  byId("count").textContent = `${done} of ${total} configurations${faults}`;
  if (news.median_us !== undefined) rank(/** @type {Required<News>} */ (news));
}
