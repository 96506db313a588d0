// The estimates received, and a present that glides from one to the next.

export const TIMELINE_SECONDS = 60;
const GLIDING = ["arousal", "valence", "arousal_std", "valence_std"];
const FADE_SECONDS = 0.6;

export class Trace {
  estimates = [];
  rate = 10;
  /** The values to draw, a moment behind the latest estimate of music. */
  shown = { arousal: 0, valence: 0, arousal_std: 0, valence_std: 0 };
  /** From 0 to 1: fades out when there is no music to show. */
  presence = 0;
  time = 0;

  get latest() {
    return this.estimates.at(-1);
  }

  /** What was shown belongs to another song, input or position. */
  restart(time) {
    Object.assign(this, { estimates: [], presence: 0, time });
  }

  add(estimate) {
    this.estimates.push(estimate);
    while (this.estimates[0].time < estimate.time - TIMELINE_SECONDS - 2) this.estimates.shift();
  }

  advance(seconds, isLive) {
    const { latest } = this;
    const isMusic = isLive && latest?.state === "music";
    const share = (lag) => 1 - Math.exp(-seconds / lag);
    if (isMusic) {
      const step = this.presence < 0.01 ? 1 : share(Math.max(0.2, 0.6 / this.rate));
      for (const name of GLIDING) this.shown[name] += (latest[name] - this.shown[name]) * step;
    }
    this.presence += (isMusic - this.presence) * share(FADE_SECONDS);
    if (!latest) return;
    // The clock runs by itself, and leans towards one step behind the latest estimate.
    const lag = latest.time - 1 / this.rate - this.time;
    const drift = Math.abs(lag) > 3 ? lag : seconds + lag * share(1);
    this.time = Math.min(latest.time, this.time + drift);
  }

  /** The unbroken stretches of music within the last `seconds`. */
  runs(seconds) {
    const runs = [];
    let previous;
    for (const estimate of this.estimates) {
      if (estimate.time < this.time - seconds || estimate.state !== "music") {
        previous = undefined;
        continue;
      }
      if (!previous || estimate.time - previous.time > 1 / this.rate + 1) runs.push([]);
      runs.at(-1).push(estimate);
      previous = estimate;
    }
    return runs;
  }
}
