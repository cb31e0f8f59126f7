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
  // `draw` is called whenever the view changes, and `pick` with the pixel of a click.
  constructor(element, draw, pick) {
    Object.assign(this, { element, draw, x: 0, y: 0, scale: 1, points: [] });
    const pointers = new Map();
    let travel = 0;
    const pixelOf = (event) => {
      const box = element.getBoundingClientRect();
      return [event.clientX - box.left, event.clientY - box.top];
    };
    element.addEventListener("pointerdown", (event) => {
      element.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, pixelOf(event));
      travel = 0;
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
    element.addEventListener("pointerup", (event) => travel < 5 && pick(pixelOf(event)));
    element.addEventListener("lostpointercapture", (event) => pointers.delete(event.pointerId));
    element.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoom(event.deltaY < 0 ? 1.15 : 1 / 1.15, pixelOf(event));
    }, { passive: false });
    element.addEventListener("keydown", (event) => {
      const action = {
        ArrowLeft: () => this.pan(40, 0), ArrowRight: () => this.pan(-40, 0),
        ArrowUp: () => this.pan(0, 40), ArrowDown: () => this.pan(0, -40),
        "+": () => this.zoom(1.5), "=": () => this.zoom(1.5), "-": () => this.zoom(1 / 1.5), 0: () => this.fit(),
      }[event.key];
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    });
    const measure = () => (this.middle = [element.clientWidth / 2, element.clientHeight / 2]);
    measure();
    new ResizeObserver(() => {
      measure();
      this.draw();
    }).observe(element);
  }

  pixel([x, y]) {
    return [this.middle[0] + (x - this.x) * this.scale, this.middle[1] - (y - this.y) * this.scale];
  }

  // A round dot at each point.
  dots(points, kind) {
    return svg("path", { class: kind, d: points.map((point) => `M${this.pixel(point).map((v) => v.toFixed(1))}h0`).join("") });
  }

  pan(dx, dy) {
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

  // Shows all of `points`, or of those it was last given.
  fit(points = this.points) {
    this.points = points;
    const range = (axis) => points.reduce(([low, high], p) => [Math.min(low, p[axis]), Math.max(high, p[axis])], [Infinity, -Infinity]);
    const [[west, east], [south, north]] = [range(0), range(1)];
    const scale = 1.7 * Math.min(this.middle[0] / (east - west), this.middle[1] / (north - south));
    this.scale = this.fitted = Number.isFinite(scale) && scale > 0 ? scale : 20;
    [this.x, this.y] = [(west + east) / 2, (south + north) / 2];
    this.draw();
  }
}
