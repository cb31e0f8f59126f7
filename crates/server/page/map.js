// The map: pan, zoom and a scale. Everything is drawn in pixels, since SVG's own numbers are too
// coarse for projected coordinates.

export function svg(name, attributes, text) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.textContent = text ?? "";
  return element;
}

// The largest of 1, 2 or 5 times a power of ten that is at most `limit`.
export function roundStep(limit) {
  const power = 10 ** Math.floor(Math.log10(limit));
  return Number((power * [5, 2, 1].find((digit) => digit === 1 || digit * power <= limit)).toPrecision(1));
}

export class FloorMap {
  // `draw` is called whenever the view changes, `fit` when the keyboard asks for it, and `tap` with a point and its pixel.
  constructor(element, { draw, fit, tap }) {
    Object.assign(this, { element, draw, x: 0, y: 0, scale: 1, fitted: 1, points: [], middle: [0, 0] });
    const pick = ([px, py]) => tap([this.x + (px - this.middle[0]) / this.scale, this.y - (py - this.middle[1]) / this.scale], [px, py]);
    const pointers = new Map();
    let travel = 0;
    const pixelOf = (event) => {
      const box = element.getBoundingClientRect();
      return [event.clientX - box.left, event.clientY - box.top];
    };
    element.addEventListener("pointerdown", (event) => {
      element.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, pixelOf(event));
      // A second finger makes a pinch, however little it moves.
      travel = pointers.size > 1 ? Infinity : 0;
    });
    element.addEventListener("pointermove", (event) => {
      const [from, to] = [pointers.get(event.pointerId), pixelOf(event)];
      if (!from) return;
      pointers.set(event.pointerId, to);
      travel += Math.hypot(to[0] - from[0], to[1] - from[1]);
      const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
      const gap = (point) => Math.max(1, Math.hypot(point[0] - other[0], point[1] - other[1]));
      if (other) this.zoom(gap(to) / gap(from), other);
      else this.pan(to[0] - from[0], to[1] - from[1]);
    });
    element.addEventListener("pointerup", (event) => travel < 10 && pick(pixelOf(event)));
    element.addEventListener("lostpointercapture", (event) => pointers.delete(event.pointerId));
    element.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoom(event.deltaY < 0 ? 1.15 : 1 / 1.15, pixelOf(event));
    }, { passive: false });
    element.addEventListener("keydown", (event) => {
      const action = {
        ArrowLeft: () => this.pan(40, 0), ArrowRight: () => this.pan(-40, 0),
        ArrowUp: () => this.pan(0, 40), ArrowDown: () => this.pan(0, -40),
        "+": () => this.zoom(1.5), "=": () => this.zoom(1.5), "-": () => this.zoom(1 / 1.5), 0: fit, Enter: () => pick(this.middle),
      }[event.key];
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    });
    new ResizeObserver(() => {
      this.middle = [element.clientWidth / 2, element.clientHeight / 2];
      if (this.isMoved) this.draw();
      else this.show(this.points);
    }).observe(element);
  }

  pixel([x, y]) {
    return [this.middle[0] + (x - this.x) * this.scale, this.middle[1] - (y - this.y) * this.scale];
  }

  // A round dot at each point.
  dots(points, kind) {
    return svg("path", { class: `dots ${kind}`, d: points.map((point) => `M${this.pixel(point).map((v) => v.toFixed(1))}h0`).join("") });
  }

  line(points, kind) {
    return svg("path", { class: `line ${kind}`, d: points.map((point, i) => `${i ? "L" : "M"}${this.pixel(point)}`).join("") });
  }

  circle(centre, radius, kind) {
    const [cx, cy] = this.pixel(centre);
    return svg("circle", { class: kind, cx, cy, r: radius * this.scale });
  }

  square([x, y], half, kind) {
    const [[left, top], side] = [this.pixel([x - half, y + half]), 2 * half * this.scale];
    return svg("rect", { class: kind, x: left, y: top, width: side, height: side });
  }

  // Text beside a point, on the side where there is more room.
  label(point, text, kind) {
    const [x, y] = this.pixel(point);
    const isLeft = x > this.middle[0];
    return svg("text", { class: kind, x: x + (isLeft ? -11 : 11), y: y - 8, "text-anchor": isLeft ? "end" : "start" }, text);
  }

  pan(dx, dy) {
    this.isMoved = true;
    this.x -= dx / this.scale;
    this.y += dy / this.scale;
    this.draw();
  }

  zoom(factor, [px, py] = this.middle) {
    const before = this.scale;
    this.scale = Math.min(Math.max(before * factor, this.fitted / 50), this.fitted * 1000);
    const shift = this.scale / before - 1;
    this.pan((this.middle[0] - px) * shift, (this.middle[1] - py) * shift);
  }

  // Shows all of `points`, also when the map changes its size, until it is moved by hand.
  show(points) {
    [this.points, this.isMoved] = [points, false];
    if (!points.length) return;
    const range = (axis) => points.reduce(([low, high], p) => [Math.min(low, p[axis]), Math.max(high, p[axis])], [Infinity, -Infinity]);
    const [[west, east], [south, north]] = [range(0), range(1)];
    const scale = 1.7 * Math.min(this.middle[0] / (east - west), this.middle[1] / (north - south));
    this.scale = this.fitted = Number.isFinite(scale) && scale > 0 ? scale : 20;
    [this.x, this.y] = [(west + east) / 2, (south + north) / 2];
    this.draw();
  }
}
