// The word and the colour of a place on the plane. The server fills constants.js from the package.

import { MOODS, MOOD_COLOURS, NEUTRAL_RADIUS, VIVID_RADIUS } from "./constants.js";

export { MOODS, MOOD_COLOURS };

const sectorAt = (arousal, valence) =>
  (Math.atan2(arousal, valence) / (2 * Math.PI) + 1) * MOODS.length;

export const blend = (start, end, amount) => start.map((a, i) => a + (end[i] - a) * amount);

export function moodAt(arousal, valence) {
  if (Math.hypot(arousal, valence) < NEUTRAL_RADIUS) return "neutral";
  return MOODS[Math.round(sectorAt(arousal, valence)) % MOODS.length];
}

/** [red, green, blue], each 0 to 255. */
export function colourAt(arousal, valence) {
  const sector = sectorAt(arousal, valence);
  const [before, after] = [0, 1].map(
    (step) => MOOD_COLOURS[MOODS[(Math.floor(sector) + step) % MOODS.length]],
  );
  const vividness = Math.min(1, Math.hypot(arousal, valence) / VIVID_RADIUS);
  return blend(MOOD_COLOURS.neutral, blend(before, after, sector % 1), vividness);
}

export const css = (colour, alpha = 1) => `rgb(${colour.map(Math.round).join(" ")} / ${alpha})`;

/** With its sign, to two decimals. What rounds to zero is never negative. */
export const signed = (value) => `${value <= -0.005 ? "−" : "+"}${Math.abs(value).toFixed(2)}`;
