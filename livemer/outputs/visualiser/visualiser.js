// Joins the socket, the trace and the painters.

import { MOOD_COLOURS, css, signed } from "/shared/moods.js";
import { Plane, Surface } from "/shared/plane.js";
import { REFUSED, connect } from "/shared/socket.js";
import { wakeSwitch } from "/awake.js";
import { Field, paintTimeline, paintTrail } from "/painters.js";
import { Trace } from "/trace.js";

const VIEWS = ["plane", "field", "overlay"];
const AXES = ["arousal", "valence"];
const STATE_WORDS = { music: "music", silence: "silence", other: "not music" };
const INPUT_WORDS = {
  lost: "input lost",
  paused: "paused",
  ended: "ended",
  offline: "reconnecting",
  refused: "old link",
};
const PATIENCE_MILLISECONDS = 15000; // The server is never quiet for more than 6 s.

const find = (selector) => document.querySelector(selector);
const root = document.documentElement;
const trace = new Trace();
let input = "offline";
let hint = null;
let lit = null;
let position = null;

const ground = new Plane(find("#ground"), () => ground.drawGround({ lit }));
const trail = new Plane(find("#trail"));
const timelines = AXES.map((axis) => [axis, new Surface(find(`#${axis} canvas`))]);
const field = new Field(find("#field"));

const keepAwake = wakeSwitch(find("#field"), find("#awake"));
const isLive = () => input === "ok" || input === "paused";

function write(selector, text) {
  const element = find(selector);
  if (element.textContent !== text) element.textContent = text;
}

function clock(seconds) {
  const [hours, minutes, rest] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const padded = (number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${padded(minutes)}` : minutes}:${padded(rest)}`;
}

function writeWords() {
  const now = isLive() ? trace.latest : undefined;
  const mood = now?.mood ?? null;
  const state = INPUT_WORDS[input] ?? STATE_WORDS[now?.state] ?? "listening";
  write("#status", state);
  find("#status").dataset.tone = !isLive() ? "bad" : state === "music" ? "good" : "";
  write("#time", position === null ? "" : clock(position));
  write("#now .label", mood ? "The music feels" : "No mood to show");
  document.body.classList.toggle("moodless", !mood);
  // An audience sees only moods: the last one stays while it fades.
  if (root.dataset.view === "plane") write("#mood", mood ?? state);
  else if (mood) write("#mood", mood);
  else if (!(find("#mood").textContent in MOOD_COLOURS)) write("#mood", "");
  for (const axis of AXES) {
    write(`#${axis} b`, mood ? signed(now[axis]) : "");
    write(`#${axis} span`, mood ? `± ${now[`${axis}_std`].toFixed(2)}` : "");
  }
  find("#clarity").style.visibility = mood ? "" : "hidden";
  find("#clarity meter").value = now?.clarity ?? 0;
  write("#clarity .number", mood ? `${Math.round(100 * now.clarity)}%` : "");
  write("#hint", input === "refused" ? REFUSED : (input === "ok" && hint) || "");
  if (mood !== lit) {
    lit = mood;
    document.body.style.setProperty("--mood", mood in MOOD_COLOURS ? css(MOOD_COLOURS[mood]) : "");
    if (ground.width) ground.drawGround({ lit });
  }
}

function showCue({ cue }) {
  write("#cue", cue);
  find("#cue").animate({ opacity: [1, 1, 0] }, 4000);
}

function restart({ time }) {
  trace.restart(time ?? 0);
  position = time;
}

function add(estimate) {
  trace.add(estimate);
  position = estimate.time;
}

const HANDLERS = {
  hello(message) {
    restart(message);
    trace.rate = message.rate;
    message.history.forEach(add);
    ({ input, hint } = message);
    write("#source", message.source ?? "");
  },
  source(message) {
    restart(message);
    write("#source", message.name);
  },
  seek: restart,
  estimate: add,
  cue: showCue,
  status: (message) => (input = message.input),
  hint: (message) => (hint = message.text),
};

connect({
  patience: PATIENCE_MILLISECONDS,
  onMessage(message) {
    HANDLERS[message.type]?.(message);
    writeWords();
  },
  onClose() {
    if (input !== "ended") input = "offline";
    writeWords();
  },
  onRefused() {
    input = "refused";
    writeWords();
  },
});

let paintedAt = 0;

function paint(now) {
  const seconds = Math.min(1, (now - paintedAt) / 1000);
  paintedAt = now;
  trace.advance(seconds, isLive());
  if (root.dataset.view === "field") field.paint(seconds, trace);
  if (trail.width) paintTrail(trail, trace);
  for (const [axis, surface] of timelines) if (surface.width) paintTimeline(surface, trace, axis);
  requestAnimationFrame(paint);
}

function showView(view) {
  root.dataset.view = VIEWS.includes(view) ? view : VIEWS[0];
  for (const button of document.querySelectorAll("button[data-view]")) {
    button.setAttribute("aria-pressed", button.dataset.view === root.dataset.view);
  }
  keepAwake(root.dataset.view === "field");
  writeWords();
}

function chooseView(view) {
  const url = new URL(location);
  url.searchParams.set("view", view);
  history.replaceState(null, "", url);
  showView(view);
}

function toggleFullscreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else root.requestFullscreen?.();
}

let pointerTimer;

function showControls() {
  document.body.classList.add("pointing");
  clearTimeout(pointerTimer);
  pointerTimer = setTimeout(() => document.body.classList.remove("pointing"), 2500);
}

for (const button of document.querySelectorAll("button[data-view]")) {
  button.onclick = () => chooseView(button.dataset.view);
}
find("#fullscreen").onclick = toggleFullscreen;
find("#fullscreen").hidden = !document.fullscreenEnabled;
// A finger shows the controls only once it has lifted, so that its tap presses none of them.
addEventListener("pointermove", (event) => event.pointerType === "mouse" && showControls());
for (const type of ["click", "focusin"]) document.body.addEventListener(type, showControls);
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Tab") showControls();
  else if (event.key === "f") toggleFullscreen();
  else if (VIEWS[event.key - 1]) chooseView(VIEWS[event.key - 1]);
});

showView(new URLSearchParams(location.search).get("view"));
requestAnimationFrame(paint);
