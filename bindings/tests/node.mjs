import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import init, * as zoomloc from "zoomloc";
import { replay } from "./replay.mjs";

await init();
assert.equal(replay(zoomloc, readFileSync("app.model"), readFileSync("walk.txt", "utf8")), 200);
console.log("Node agrees");
