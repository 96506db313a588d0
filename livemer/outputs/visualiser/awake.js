// Keeps the screen from sleeping.

/** Gives a function that turns this on or off. `video` shows `canvas`, where a lock is not offered. */
export function wakeSwitch(canvas, video) {
  let wanted = false;
  let lock = null;

  async function apply() {
    if (!navigator.wakeLock) {
      // Browsers offer no lock to a page from another computer, but stay awake for a video.
      video.hidden = !wanted;
      video.srcObject = wanted ? canvas.captureStream() : null;
      if (wanted) await video.play();
      return;
    }
    const held = lock;
    lock = wanted && !document.hidden ? navigator.wakeLock.request("screen") : null;
    await Promise.all([lock, held?.then((sentinel) => sentinel.release())]);
  }

  // A browser may refuse, as when the battery is low. It also lets go while the page is hidden.
  const attempt = () => apply().catch(() => {});
  document.addEventListener("visibilitychange", attempt);
  return (on) => {
    wanted = on;
    attempt();
  };
}
