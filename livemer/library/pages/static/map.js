// The collection drawn on the plane. Dots are painted once; only the thin top layer is redrawn.

import { colourAt, css } from "/shared/moods.js";
import { Plane } from "/shared/plane.js";

const REACH_PIXELS = 14;
const COLOUR_STEPS = 24;
const INSET = 0.97; // Keeps the songs at the very edge clear of the rounded corners.

export class SongMap {
  ids = new Uint32Array();
  /** For each song: arousal and valence, then both again, spread. */
  places = new Float32Array();
  spread = false;
  /** What the top layer shows. Songs are rows; points are [arousal, valence]. */
  marks = { path: [], listed: [], joined: false, hovered: -1, playing: -1, trace: [], time: 0 };
  #rows = new Map();
  #frame = 0;

  constructor(ground, dots, top) {
    new Plane(ground, (plane) => plane.drawGround());
    this.dots = new Plane(dots, () => this.#drawDots());
    this.top = new Plane(top, () => this.#drawMarks());
  }

  load(buffer) {
    const count = buffer.byteLength / 20;
    this.ids = new Uint32Array(buffer, 0, count);
    this.places = new Float32Array(buffer, 4 * count);
    this.#rows = new Map();
    this.ids.forEach((id, row) => this.#rows.set(id, row));
    this.#drawDots();
  }

  setSpread(spread) {
    this.spread = spread;
    this.#drawDots();
    this.mark({});
  }

  mark(changes) {
    Object.assign(this.marks, changes);
    this.#frame ||= requestAnimationFrame(() => this.#drawMarks());
  }

  rowOf(id) {
    return this.#rows.get(id) ?? -1;
  }

  pointAt(x, y) {
    const { arousal, valence } = this.top.fromPixel(x, y);
    return [arousal, valence].map((value) => Math.max(-1, Math.min(1, value / INSET)));
  }

  /** The row of the song nearest to a pixel, or -1 if none is within reach. */
  rowAt(x, y) {
    const { places, top } = this;
    const unit = top.unit * INSET;
    const [arousal, valence] = [(top.height / 2 - y) / unit, (x - top.width / 2) / unit];
    let [best, least] = [-1, (REACH_PIXELS / unit) ** 2];
    for (let at = this.spread ? 2 : 0; at < places.length; at += 4) {
      const up = places[at] - arousal;
      const across = places[at + 1] - valence;
      if (up * up + across * across < least) [best, least] = [at >> 2, up * up + across * across];
    }
    return best;
  }

  #pixel([arousal, valence], plane = this.top) {
    return plane.toPixel(arousal * INSET, valence * INSET);
  }

  #place(row) {
    const at = 4 * row + (this.spread ? 2 : 0);
    return [this.places[at], this.places[at + 1]];
  }

  #drawDots() {
    const { dots, places, ids } = this;
    const { context } = dots;
    dots.clear();
    const radius = Math.max(0.7, Math.min(5, (0.4 * dots.unit) / Math.sqrt(ids.length)));
    // Setting a colour costs more than drawing a dot, so songs of nearly one colour go together.
    const batches = new Map();
    const step = (value) => Math.round(value * COLOUR_STEPS);
    for (let row = 0; row < ids.length; row++) {
      const key = 100 * step(places[4 * row]) + step(places[4 * row + 1]);
      if (!batches.get(key)?.push(row)) batches.set(key, [row]);
    }
    for (const rows of batches.values()) {
      const colour = colourAt(places[4 * rows[0]], places[4 * rows[0] + 1]);
      context.fillStyle = css(colour, Math.min(0.85, 0.25 + radius / 5));
      for (const row of rows) {
        const [x, y] = this.#pixel(this.#place(row), dots);
        if (radius < 1.5) context.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
        else circle(context, x, y, radius).fill();
      }
    }
  }

  #drawMarks() {
    this.#frame = 0;
    const { path, listed, joined, hovered, playing, trace, time } = this.marks;
    const places = listed.filter((row) => row >= 0).map((row) => this.#place(row));
    const heard = trace.map((second) => second.slice(this.spread ? 3 : 1));
    const now = trace.findLastIndex(([second]) => second <= time);
    this.top.drawGround({ wash: 0 }); // The words again, over the dots.
    this.#line(path, "rgb(255 255 255 / 0.3)", 10);
    if (joined) this.#line(places, "rgb(255 255 255 / 0.8)", 1.5);
    for (const place of places) this.#dot(place, 4.5, "#fff");
    this.#line(heard, "#090b12", 5);
    this.#line(heard, "#a88d3c", 2);
    this.#line(heard.slice(0, now + 1), "#ffd654", 2.5);
    if (now >= 0) this.#dot(heard[now], 6, "#ffd654");
    if (playing >= 0) this.#ring(playing, "#ffd654");
    if (hovered >= 0) this.#ring(hovered, "#fff");
  }

  #line(points, colour, width) {
    const { context } = this.top;
    Object.assign(context, { strokeStyle: colour, lineWidth: width });
    context.lineCap = context.lineJoin = "round";
    context.beginPath();
    for (const point of points) context.lineTo(...this.#pixel(point));
    context.stroke();
  }

  #dot(point, radius, colour) {
    const { context } = this.top;
    Object.assign(context, { fillStyle: colour, strokeStyle: "#090b12", lineWidth: 1.5 });
    circle(context, ...this.#pixel(point), radius).fill();
    context.stroke();
  }

  #ring(row, colour) {
    const { context } = this.top;
    Object.assign(context, { strokeStyle: colour, lineWidth: 2.5 });
    circle(context, ...this.#pixel(this.#place(row)), 9).stroke();
  }
}

function circle(context, x, y, radius) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  return context;
}
