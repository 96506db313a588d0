// The map's page: hover for a title, click to hear, drag for a playlist.

import { LOST, byId, element, kept, notify } from "/elements.js";
import { SongMap } from "/map.js";
import { colourAt, css, signed } from "/shared/moods.js";
import { REFUSED, connect, serverUrl } from "/shared/socket.js";

const STEP_PIXELS = 6;
const DRAG_PIXELS = 32; // A tap that slips less far than this is still a tap.
const MOST_POINTS = 2000;
const HINT = "Drag a path across the map to make a playlist.";

const [player, tip, surface] = ["player", "tip", "map"].map(byId);
const map = new SongMap(byId("ground"), byId("dots"), surface);
const known = new Map();
const before = kept.get("map");
let playlist = before?.playlist ?? null;
/** The path that made the playlist, and whether it was drawn among spread positions. */
let drawn = before?.drawn ?? null;
/** The songs that play one after another, whichever list is on show. */
let queue = before?.queue ?? [];
let playing = null;
let wantsSound = false;
let matches = null;
let stroke = null;

const clock = (seconds) =>
  `${Math.floor(Math.round(seconds) / 60)}:${String(Math.round(seconds) % 60).padStart(2, "0")}`;
const detail = (song) =>
  [song.artist, song.album, song.mood, clock(song.seconds)].filter(Boolean).join(" · ");
const numbers = (song) =>
  ["arousal", "valence"]
    .map((axis) => `${axis} ${signed(song[axis])} ±${song[`${axis}_std`].toFixed(2)}`)
    .join(" · ");
const listed = () => (matches ?? playlist)?.songs ?? [];
const idsOf = (songs) => songs.map(({ id }) => id);
const search = () => server.send({ type: "search", words: byId("search").value });

const HANDLERS = {
  error: ({ message }) => notify(message),
  changed: () => server.send({ type: "hello" }),
  async hello({ model }) {
    byId("model").textContent = `by ${model}`;
    map.load(await (await fetch(serverUrl("/points"))).arrayBuffer());
    byId("count").textContent = `${map.ids.length.toLocaleString("en")} songs`;
    known.clear();
    map.mark({ hovered: -1, playing: map.rowOf(playing) });
    if (playing !== null) askAbout(playing);
    if (matches) search();
    showList();
  },
  songs() {
    showTip();
    showPlaying();
  },
  trace: ({ id, seconds }) => id === playing && map.mark({ trace: seconds }),
  playlist(message) {
    [playlist, matches, byId("search").value] = [message, null, ""];
    queue = idsOf(playlist.songs);
    showList();
    if (player.paused && queue.length) play(queue[0], { sound: false });
  },
  matches(message) {
    if (message.words !== byId("search").value) return;
    matches = message.words.trim() ? message : null;
    showList();
  },
  file({ m3u8, missing }) {
    const href = URL.createObjectURL(new Blob([m3u8], { type: "audio/x-mpegurl" }));
    Object.assign(document.createElement("a"), { href, download: "livemer.m3u8" }).click();
    URL.revokeObjectURL(href);
    if (missing) notify(`Missing files left out: ${missing}`);
  },
};

const server = connect({
  onOpen() {
    notify("");
    server.send({ type: "hello" });
  },
  onClose: () => notify(LOST),
  onRefused: () => notify(REFUSED),
  onMessage(message) {
    for (const song of message.songs ?? []) known.set(song.id, song);
    HANDLERS[message.type](message);
  },
});

function askAbout(id) {
  for (const type of ["song", "trace"]) server.send({ type, id });
}

function hover(row) {
  if (row === map.marks.hovered) return;
  map.mark({ hovered: row });
  if (row >= 0 && !known.has(map.ids[row])) server.send({ type: "song", id: map.ids[row] });
  showTip();
}

function showTip() {
  const song = known.get(map.ids[map.marks.hovered]);
  tip.hidden = !song || !surface.matches(":hover");
  if (!song) return;
  [song.title, detail(song), numbers(song)].forEach((text, i) => (tip.children[i].textContent = text));
}

function moveTip(x, y) {
  const [right, below] = [x > surface.clientWidth / 2, y > surface.clientHeight / 2];
  tip.style.translate = `calc(${x}px + ${right ? "-100% - 14px" : "14px"})
    calc(${y}px + ${below ? "-100% - 14px" : "14px"})`;
}

function play(id, { route = "/audio", sound = true, time = 0 } = {}) {
  [playing, wantsSound] = [id, sound];
  player.src = serverUrl(route, { id });
  player.currentTime = time;
  if (sound) player.play().catch(() => {}); // The `error` event reports what matters.
  map.mark({ playing: map.rowOf(id), trace: [], time });
  askAbout(id);
}

function playNext(options) {
  const index = queue.indexOf(playing);
  if (index >= 0 && index + 1 < queue.length) play(queue[index + 1], options);
}

function choose(id, songs) {
  notify("");
  if (songs) queue = idsOf(songs);
  play(id);
}

function showPlaying() {
  const song = known.get(playing);
  if (!song) return;
  byId("title").textContent = song.title;
  byId("title").title = song.file;
  [byId("detail").textContent, byId("numbers").textContent] = [detail(song), numbers(song)];
  listed().forEach(({ id }, index) => {
    byId("songs").children[index].firstChild.ariaCurrent = id === playing;
  });
}

function summary() {
  if (matches) {
    const { count, songs } = matches;
    const shown = count > songs.length ? `; these are the first ${songs.length}` : "";
    return [`${count.toLocaleString("en")} found${shown}`];
  }
  if (!playlist) return [HINT];
  const { songs, notes } = playlist;
  const seconds = songs.reduce((sum, song) => sum + song.seconds, 0);
  return [`${songs.length} songs, ${clock(seconds)}`, ...notes.map((x) => element("span", "", x))];
}

function showList() {
  const songs = listed();
  byId("summary").replaceChildren(...summary());
  byId("songs").replaceChildren(...songs.map(listItem));
  byId("save").disabled = !playlist?.songs.length;
  [byId("save").hidden, byId("clear").hidden] = [Boolean(matches), !matches];
  map.mark({
    listed: songs.map(({ id }) => map.rowOf(id)),
    joined: !matches,
    path: drawn?.spread === map.spread ? drawn.path : [],
  });
  showPlaying();
}

function listItem(song, index, songs) {
  const number = element("span", "number", index + 1);
  number.style.color = css(colourAt(song.arousal, song.valence));
  const name = element("span", "line", song.title, " ", element("span", "dim", song.artist));
  const button = element("button", "", number, name, element("span", "dim", clock(song.seconds)));
  button.onclick = () => choose(song.id, songs);
  button.onpointerenter = button.onfocus = () => hover(map.rowOf(song.id));
  button.onpointerleave = button.onblur = () => hover(-1);
  return element("li", "", button);
}

function askForPlaylist() {
  const [length, unit] = [Number(byId("length").value), byId("unit").value];
  if (drawn && server.send({ type: "playlist", ...drawn, length, unit })) notify("");
}

function setSpread(spread) {
  map.setSpread(spread);
  [byId("absolute").ariaPressed, byId("spread").ariaPressed] = [!spread, spread];
  showList();
}

const apart = ([x, y], [otherX, otherY]) => Math.hypot(x - otherX, y - otherY);
const isDrag = () => stroke.some((pixel) => apart(pixel, stroke[0]) >= DRAG_PIXELS);
const strokePath = () => stroke.map((pixel) => map.pointAt(...pixel));

surface.onpointerdown = (event) => {
  if (event.button) return;
  surface.setPointerCapture(event.pointerId);
  stroke = [[event.offsetX, event.offsetY]];
};
surface.onpointermove = ({ offsetX: x, offsetY: y }) => {
  if (!stroke) {
    moveTip(x, y);
    return hover(map.rowAt(x, y));
  }
  if (apart([x, y], stroke.at(-1)) < STEP_PIXELS || stroke.length >= MOST_POINTS) return;
  stroke.push([x, y]);
  if (!isDrag()) return;
  hover(-1);
  map.mark({ path: strokePath(), listed: [] });
};
surface.onpointerup = () => {
  if (!stroke) return;
  const row = map.rowAt(...stroke[0]);
  if (isDrag()) {
    drawn = { path: strokePath(), spread: map.spread };
    askForPlaylist();
  } else if (row >= 0) choose(map.ids[row]);
  stroke = null;
};
surface.onpointercancel = () => {
  stroke = null;
  showList();
};
surface.onpointerleave = () => hover(-1);

player.ontimeupdate = () => map.mark({ time: player.currentTime });
player.onplay = () => (wantsSound = true);
player.onended = () => playNext();
player.onerror = async () => {
  // Browsers do not know every format that livemer reads.
  if (new URL(player.src).pathname === "/audio") {
    return play(playing, { route: "/converted", sound: wantsSound, time: map.marks.time });
  }
  const [id, title] = [playing, known.get(playing)?.title ?? "A song"];
  const asked = fetch(serverUrl("/audio", { id }), { headers: { Range: "bytes=0-0" } });
  const status = await asked.then((response) => response.status, () => null);
  if (id !== playing || !status) return;
  if (status !== 404) return notify(`This browser cannot play ${title}: check its sound output`);
  notify(`${title} is gone or has changed: plug in its drive, or scan again`);
  playNext({ sound: wantsSound });
};

for (const name of ["absolute", "spread"]) byId(name).onclick = () => setSpread(name === "spread");
byId("length").onchange = byId("unit").onchange = askForPlaylist;
byId("search").oninput = search;
byId("clear").onclick = () => {
  [matches, byId("search").value] = [null, ""];
  showList();
};
byId("save").onclick = (event) =>
  event.detail > 1 || server.send({ type: "save", ids: idsOf(playlist.songs) });

addEventListener("pagehide", () => {
  const [length, unit] = [byId("length").value, byId("unit").value];
  const heard = { sound: !player.paused, time: player.currentTime };
  kept.set("map", { playlist, drawn, queue, playing, heard, length, unit, spread: map.spread });
});

if (before) [byId("length").value, byId("unit").value] = [before.length, before.unit];
setSpread(before?.spread ?? false);
if (before && before.playing !== null) play(before.playing, before.heard);
