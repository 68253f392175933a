// Finds optional npm packages: from the working folder, from tilesweep's own, or on NODE_PATH.
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const { resolve } = createRequire(import.meta.url);

/** Every node_modules that is searched, in order. */
export function packageFolders() {
  const starts = [pathToFileURL(`${process.cwd()}/`), import.meta.url];
  return starts.flatMap((start) => createRequire(start).resolve.paths("any") ?? []);
}

/** @param {string[]} names */
export function missing(names) {
  const [list, verb] = [names.join(" "), names.length > 1 ? "are" : "is"];
  return `npm's ${names.join(", ")} ${verb} not installed; in this folder, run: npm install ${list}`;
}

/**
 * The URL of the package's main file, or undefined where it is not installed.
 * @param {string} name
 */
export function findPackage(name) {
  try {
    return pathToFileURL(resolve(name, { paths: [process.cwd(), import.meta.dirname] })).href;
  } catch {
    return undefined;
  }
}

/** @param {string} name */
export async function importPackage(name) {
  const url = findPackage(name);
  return url && import(url);
}
