import { Model, type Position, Tracker } from "zoomloc";

const tracker = new Tracker(new Model(new Uint8Array()));
tracker.sense(0, [0, 0, 9.8], new Float32Array(4));
const here: Position = tracker.update(0, { "02:00:00:00:00:01": -60 });
export const x: number | null = here.x;
// @ts-expect-error: a reading is a number.
tracker.update(0, { "02:00:00:00:00:01": "loud" });
