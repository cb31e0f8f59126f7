// Node cannot fetch a file, so here `init` reads the WebAssembly from the disk.
import { readFile } from "node:fs/promises";
import init from "./zoomloc.js";

export * from "./zoomloc.js";
export default (source) => init(source ?? { module_or_path: readFile(new URL("zoomloc_bg.wasm", import.meta.url)) });
