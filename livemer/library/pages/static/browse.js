// The map's page: hover for a title, click to hear, drag for a playlist.

import { LOST, byId, element, notify } from "/elements.js";
import { SongMap } from "/map.js";
import { colourAt, css } from "/shared/moods.js";
import { connect, serverUrl } from "/shared/socket.js";

const DRAG_PIXELS = 6;
const MOST_POINTS = 2000;
const HINT = "Drag a path across the map to make a playlist.";

const [player, tip, surface] = ["player", "tip", "map"].map(byId);
const map = new SongMap(byId("ground"), byId("dots"), surface);
const known = new Map();
let playlist = null;
let matches = null;
let playing = null;
let stroke = null;

const clock = (seconds) =>
  `${Math.floor(Math.round(seconds) / 60)}:${String(Math.round(seconds) % 60).padStart(2, "0")}`;
const detail = (song) =>
  [song.artist, song.album, song.mood, clock(song.seconds)].filter(Boolean).join(" · ");
const listed = () => (matches ?? playlist)?.songs ?? [];

const server = connect({
  onOpen: () => notify(""),
  onClose: () => notify(LOST),
  onMessage(message) {
    for (const song of message.songs ?? []) known.set(song.id, song);
    if (message.type === "error") notify(message.message);
    else if (message.type === "song") {
      known.set(message.song.id, message.song);
      showTip();
      showPlaying();
    } else if (message.type === "trace" && message.id === playing) {
      map.mark({ trace: message.seconds });
    } else if (message.type === "playlist" && map.marks.path.length) {
      [playlist, matches, byId("search").value] = [message, null, ""];
      showList();
    } else if (message.type === "matches" && message.words === byId("search").value) {
      matches = message.words.trim() ? message : null;
      showList();
    }
  },
});

function hover(row) {
  if (row === map.marks.hovered) return;
  map.mark({ hovered: row });
  if (row >= 0 && !known.has(map.ids[row])) server.send({ type: "song", id: map.ids[row] });
  showTip();
}

function showTip() {
  const song = known.get(map.ids[map.marks.hovered]);
  tip.hidden = !song || !surface.matches(":hover");
  if (song) [tip.children[0].textContent, tip.children[1].textContent] = [song.title, detail(song)];
}

function moveTip(x, y) {
  const [right, below] = [x > surface.clientWidth / 2, y > surface.clientHeight / 2];
  tip.style.translate = `calc(${x}px + ${right ? "-100% - 14px" : "14px"})
    calc(${y}px + ${below ? "-100% - 14px" : "14px"})`;
}

function play(id, route = "/audio") {
  playing = id;
  notify("");
  player.src = serverUrl(route, { id });
  player.play().catch(() => {}); // The `error` event reports what matters.
  map.mark({ playing: map.rowOf(id), trace: [], time: 0 });
  server.send({ type: "song", id });
  server.send({ type: "trace", id });
}

function showPlaying() {
  const song = known.get(playing);
  if (!song) return;
  [byId("title").textContent, byId("detail").textContent] = [song.title, detail(song)];
  byId("title").title = song.file;
  listed().forEach(({ id }, index) => {
    byId("songs").children[index].firstChild.ariaCurrent = id === playing;
  });
}

function showList() {
  const songs = listed();
  const seconds = songs.reduce((sum, song) => sum + song.seconds, 0);
  byId("summary").textContent = matches
    ? `${songs.length} found`
    : playlist
      ? `${songs.length} songs, ${clock(seconds)}`
      : HINT;
  byId("songs").replaceChildren(...songs.map(listItem));
  byId("save").disabled = !playlist || Boolean(matches);
  byId("clear").disabled = !playlist && !matches;
  map.mark({ listed: songs.map(({ id }) => map.rowOf(id)), joined: !matches });
  showPlaying();
}

function listItem(song, index) {
  const number = element("span", "number", index + 1);
  number.style.color = css(colourAt(song.arousal, song.valence));
  const name = element("span", "line", song.title, " ", element("span", "dim", song.artist));
  const button = element("button", "", number, name, element("span", "dim", clock(song.seconds)));
  button.onclick = () => play(song.id);
  button.onpointerenter = button.onfocus = () => hover(map.rowOf(song.id));
  button.onpointerleave = button.onblur = () => hover(-1);
  return element("li", "", button);
}

function askForPlaylist() {
  const { path } = map.marks;
  if (!path.length) return;
  const [length, unit] = [Number(byId("length").value), byId("unit").value];
  if (server.send({ type: "playlist", path, length, unit, spread: map.spread })) notify("");
}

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
  const [lastX, lastY] = stroke.at(-1);
  if (Math.hypot(x - lastX, y - lastY) < DRAG_PIXELS || stroke.length >= MOST_POINTS) return;
  stroke.push([x, y]);
  hover(-1);
  map.mark({ path: stroke.map((pixel) => map.pointAt(...pixel)), listed: [] });
};
surface.onpointerup = () => {
  if (!stroke) return;
  const row = map.rowAt(...stroke[0]);
  if (stroke.length > 1) askForPlaylist();
  else if (row >= 0) play(map.ids[row]);
  stroke = null;
};
surface.onpointercancel = () => (stroke = null);
surface.onpointerleave = () => hover(-1);

player.ontimeupdate = () => map.mark({ time: player.currentTime });
player.onended = () => {
  const index = listed().findIndex(({ id }) => id === playing);
  if (index >= 0 && index + 1 < listed().length) play(listed()[index + 1].id);
};
player.onerror = () => {
  // Browsers do not know every format that livemer reads.
  if (new URL(player.src).pathname === "/audio") play(playing, "/converted");
  else notify("That file is gone or has changed: plug in its drive, or scan again");
};

for (const name of ["absolute", "spread"]) {
  byId(name).onclick = () => {
    map.setSpread(name === "spread");
    [byId("absolute").ariaPressed, byId("spread").ariaPressed] = [!map.spread, map.spread];
    askForPlaylist();
  };
}
byId("length").onchange = byId("unit").onchange = askForPlaylist;
byId("search").oninput = () => server.send({ type: "search", words: byId("search").value });
byId("clear").onclick = () => {
  [playlist, matches, byId("search").value] = [null, null, ""];
  map.mark({ path: [] });
  showList();
};
byId("save").onclick = () => {
  const href = URL.createObjectURL(new Blob([playlist.m3u8], { type: "audio/x-mpegurl" }));
  Object.assign(document.createElement("a"), { href, download: "livemer.m3u8" }).click();
  URL.revokeObjectURL(href);
};

showList();
map.load(await (await fetch(serverUrl("/points"))).arrayBuffer());
byId("count").textContent = `${map.ids.length.toLocaleString("en")} songs`;
