// node pack.js FILE: prints a peer as one module, with all that it imports. Where it cannot, it
// prints why, and exits with 2 for a missing package and 1 for anything else.
import { importPackage, missing, packageFolders } from "./packages.js";

/** @returns {Promise<[number, string]>} */
async function pack() {
  const esbuild = await importPackage("esbuild");
  if (!esbuild) return [2, missing(["esbuild"])];
  try {
    const { outputFiles } = await esbuild.build({
      entryPoints: [process.argv[2]],
      nodePaths: packageFolders(),
      external: ["node:*"],
      loader: { ".wgsl": "text" },
      format: "esm",
      logLevel: "silent",
      bundle: true,
      minifyWhitespace: true, // which also leaves out the paths of the files
      write: false,
    });
    return [0, outputFiles[0].text];
  } catch (error) {
    const { message } = /** @type {Error} */ (error);
    const absent = [...message.matchAll(/Could not resolve "((?:@[\w.-]+\/)?\w[\w.-]*)/g)];
    return absent.length
      ? [2, missing([...new Set(absent.map(([, name]) => name))])]
      : [1, message];
  }
}

const [code, text] = await pack();
process.exitCode = code;
process.stdout.write(text);
