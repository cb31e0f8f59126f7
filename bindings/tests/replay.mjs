// Replays `walk.txt` through the package, wherever that was loaded. Returns how many answers agreed.
export function replay({ Model, Tracker }, bytes, walk) {
  const model = new Model(bytes);
  const tracker = new Tracker(model);
  const refusals = [
    [() => new Model(new Uint8Array(20)), "not a zoomloc model"],
    [() => new Model(bytes.slice(0, -9)), "cut short"],
    [() => model.locate({ a: 57 }), "not dBm"],
    [() => model.locate({ a: "loud" }), "a number of dBm"],
    [() => tracker.update(0, null), "a number of dBm"],
    [() => new Model(bytes.buffer), "Uint8Array"],
    [() => tracker.predict(NaN), "seconds"],
    [() => tracker.update(Date.now(), {}), "not milliseconds"],
    [() => tracker.sense(0, [0, 9.8], [0, 0, 0]), "three numbers"],
  ];
  for (const [call, words] of refusals) {
    let message = "no error";
    try {
      call();
    } catch (error) {
      message = error.message;
    }
    if (!message.includes(words)) throw new Error(`${call}: ${message}`);
  }

  let agreed = 0;
  for (const line of walk.trim().split("\n")) {
    const [verb, seconds, ...rest] = line.split(" ");
    if (verb === "sense") {
      tracker.sense(+seconds, rest.slice(0, 3).map(Number), rest.slice(3).map(Number));
      continue;
    }
    const [status, x, y, radius, floor, ...heard] = rest;
    const readings = Object.fromEntries(heard.map((pair) => pair.split("=")).map(([ap, dbm]) => [ap, +dbm]));
    const tracked = () => (heard.length ? tracker.update(+seconds, readings) : tracker.predict(+seconds));
    const found = verb === "locate" ? model.locate(readings) : tracked();
    const isNear = (value, expected) => (expected === "None" ? value === null : Math.abs(value - expected) < 1e-3);
    const isRight = found.status === status && (found.floor ?? "None") === floor;
    if (!(isRight && isNear(found.x, x) && isNear(found.y, y) && isNear(found.radius, radius))) {
      throw new Error(`${JSON.stringify(found)} for ${line}`);
    }
    agreed += 1;
  }
  return agreed;
}
