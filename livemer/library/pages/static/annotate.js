// The tournament's page. The server holds the state; this shows it and sends each choice.

import { LOST, byId, element, kept, notify } from "/elements.js";
import { REFUSED, connect, serverUrl } from "/shared/socket.js";

const QUESTIONS = {
  arousal: ["Which has more energy?", "Exciting or agitated, rather than calm or sleepy"],
  valence: ["Which feels more positive?", "Happy or peaceful, rather than sad, tense or angry"],
};
const COLUMNS = 8;
const SETTLING_MILLISECONDS = 450; // The second half of a double click or tap comes within this.

const sides = ["a", "b"].map((name) => {
  const panel = byId(name);
  const find = (selector) => panel.querySelector(selector);
  return { name, panel, find, audio: find("audio"), position: find("input") };
});
let state = null;
let settling;

const tab = kept.get("tab") ?? crypto.randomUUID();
kept.set("tab", tab);

const isTyping = () => document.activeElement === byId("rater");
const introduce = (type) => server.send({ type, tab, rater: kept.get("rater") });

const server = connect({
  onOpen: () => introduce("hello"),
  onClose: () => notify(LOST),
  onRefused: () => notify(REFUSED),
  onMessage(message) {
    if (message.type === "error") return notify(`Not saved: ${message.message}`);
    const moved = !state || question(message) !== question(state);
    state = message;
    if (!isTyping()) kept.set("rater", (byId("rater").value = state.rater));
    notify(state.alarm ?? "");
    show();
    if (moved) loadPair();
  },
});

const pairIds = ({ pair, songs }) => pair.map((entrant) => songs[entrant].id);
const question = (asked) => `${asked.axis} ${pairIds(asked)}`;

function commitName() {
  if (byId("rater").value === kept.get("rater")) return;
  kept.set("rater", byId("rater").value);
  introduce("rater");
}

function act(message) {
  if (state) commitName(); // A choice is saved under the name that is on show.
  if (state && !server.send({ turn: state.turn, ...message })) notify(`Not saved: ${LOST}`);
}

function choose(result) {
  if (state?.pair.length) act({ type: "choose", result, pair: pairIds(state), axis: state.axis });
}

/** A new pair's buttons lie where the last click fell, so for a moment they take none. */
function settle() {
  const buttons = document.querySelectorAll(".pick, #tie, #skip, #next");
  const disable = (disabled) => buttons.forEach((button) => (button.disabled = disabled));
  disable(true);
  clearTimeout(settling);
  settling = setTimeout(disable, SETTLING_MILLISECONDS, false);
}

const once = (action) => (event) => event.detail > 1 || action();

function show() {
  const { axis, songs, results, pair, queue, saved } = state;
  const over = !pair.length;
  const [heading, meaning] = over
    ? ["Tournament done", `${songs[queue.at(-1)].title} came through. Every choice is saved.`]
    : QUESTIONS[axis];
  [byId("question").textContent, byId("meaning").textContent] = [heading, meaning];
  byId("note").textContent = state.note;
  byId("progress").textContent = over
    ? axis
    : `${axis} · choice ${results.length + 1} of ${songs.length - 1}`;
  byId("saved").textContent = `Saved: ${saved.arousal} on arousal, ${saved.valence} on valence`;
  for (const id of ["pair", "switch", "tie", "skip"]) byId(id).hidden = over;
  byId("next").hidden = !over;
  byId("undo").disabled = !state.can_undo;
  for (const button of byId("axes").children) {
    button.ariaPressed = button.value === (state.fixed_axis ?? "");
  }
  pair.forEach((entrant, index) => {
    sides[index].find("h2").textContent = songs[entrant].title;
    sides[index].find(".artist").textContent = songs[entrant].artist;
  });
  showBracket();
}

function showBracket() {
  const { songs, queue, results } = state;
  const spans = songs.map(() => 1);
  for (let match = 0; match < songs.length - 1; match++) {
    spans.push(spans[2 * match] + spans[2 * match + 1]);
  }
  const cells = spans.map((span, slot) => {
    const [match, side] = [slot >> 1, slot % 2 ? "b" : "a"];
    const cell = element("span", "line", songs[queue[slot]]?.title ?? "");
    cell.classList.toggle("now", match === results.length);
    cell.classList.toggle("out", match < results.length && (results[match] === "b") !== (side === "b"));
    cell.style.gridColumn = `span ${span}`;
    return cell;
  });
  byId("bracket").replaceChildren(...cells);
  byId("bracket").hidden = songs.length !== COLUMNS;
}

function loadPair() {
  settle();
  for (const { audio } of sides) audio.pause();
  pairIds(state).forEach((id, index) => {
    sides[index].audio.src = serverUrl("/excerpt", { id });
    sides[index].position.value = 0;
  });
  if (state.pair.length) hear(sides[0]);
}

function hear(wanted) {
  if (!state?.pair.length) return;
  for (const side of sides) {
    // A browser refuses to play before the first click or key, and the button then stays on Play.
    if (side === wanted && side.audio.paused) side.audio.play().catch(() => {});
    else side.audio.pause();
  }
}

for (const side of sides) {
  const { audio, position, find } = side;
  find(".hear").onclick = () => hear(side);
  find(".pick").onclick = once(() => choose(side.name));
  audio.onplay = audio.onpause = audio.onemptied = () => {
    side.panel.classList.toggle("playing", !audio.paused);
    find(".hear span").textContent = audio.paused ? "Play" : "Pause";
  };
  audio.ontimeupdate = () => (position.value = (100 * audio.currentTime) / audio.duration || 0);
  position.oninput = () => (audio.currentTime = (audio.duration * position.value) / 100 || 0);
  // If its file has gone, the server passes over it.
  audio.onerror = () => introduce("hello");
}
sides[0].audio.onended = () => hear(sides[1]);

const actions = {
  switch: () => hear(sides[sides[0].audio.paused ? 0 : 1]),
  tie: () => choose("tie"),
  skip: () => choose("skip"),
  undo: () => act({ type: "undo" }),
  next: () => state?.pair.length === 0 && act({ type: "next" }),
};
for (const [id, action] of Object.entries(actions)) byId(id).onclick = once(action);
for (const button of byId("axes").children) {
  button.onclick = () => act({ type: "axis", axis: button.value || null });
}
byId("rater").onchange = commitName;
byId("naming").onsubmit = (event) => {
  event.preventDefault();
  document.activeElement.blur();
};
addEventListener("pagehide", () => state && kept.set("rater", byId("rater").value));

const KEYS = {
  1: () => hear(sides[0]),
  2: () => hear(sides[1]),
  " ": actions.switch,
  arrowleft: () => choose("a"),
  arrowright: () => choose("b"),
  t: actions.tie,
  s: actions.skip,
  u: actions.undo,
  n: actions.next,
};
addEventListener("keydown", (event) => {
  const action = KEYS[event.key.toLowerCase()];
  if (!action || event.target === byId("rater")) return;
  if (event.target.type === "range" && event.key.startsWith("Arrow")) return; // It seeks.
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  // Some browsers click a focused button when the space bar comes up, whatever was prevented.
  document.activeElement.blur();
  if (!event.repeat) action();
});
