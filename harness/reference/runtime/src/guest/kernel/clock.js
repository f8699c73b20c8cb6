// `Date`, `Math.random` and the ticks of `useNow`.

/* exported createClock */

function createClock() {
  "use strict";

  const MOST_TICKS = 1000;

  /** @type {number | null} */ let pinnedTime = null;
  let interval = 0;
  let wantedInterval = 0;
  let reportedInterval = 0;
  let nextTick = 0;

  /** Makes `Date` follow the host's clock. While that is pinned, `Math.random` repeats too. */
  function install() {
    const Base = Date;
    const realRandom = Math.random;
    const now = () => pinnedTime ?? Base.now();
    /** @param {unknown[]} parts */
    function Pinned(...parts) {
      if (!new.target) return new Base(now()).toString();
      return Reflect.construct(Base, parts.length > 0 ? parts : [now()], new.target);
    }
    Object.defineProperties(Pinned, { ...Object.getOwnPropertyDescriptors(Base), now: { value: now } });
    Base.prototype.constructor = Pinned;
    Reflect.set(globalThis, "Date", Pinned);

    let seed = 1;
    Math.random = () => {
      if (pinnedTime === null) return realRandom();
      seed = (seed + 0x9e3779b9) | 0;
      const mixed = Math.imul(seed ^ (seed >>> 16), 0x21f0aaad);
      const again = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
      return ((again ^ (again >>> 15)) >>> 0) / 2 ** 32;
    };
  }

  /**
   * Moves a pinned clock to the next tick, or to `time` if that comes first. Call it until it returns false.
   * @param {number} time
   * @returns {boolean} Whether a tick was due.
   */
  function advance(time) {
    const isDue = interval > 0 && nextTick <= time;
    const missed = Math.floor((time - nextTick) / interval);
    if (isDue) nextTick += interval * Math.max(0, missed - (pinnedTime === null ? 0 : MOST_TICKS));
    if (pinnedTime !== null) pinnedTime = isDue ? nextTick : time;
    if (isDue) nextTick += interval;
    return isDue;
  }

  return {
    install,
    advance,
    pin: (/** @type {number | null} */ time) => void (pinnedTime = time),
    beginRender: () => void (wantedInterval = 0),
    /** @param {number} ms The render needs a tick at least this often. */
    want: (ms) => void (wantedInterval = Math.min(Math.round(ms), wantedInterval || 2 ** 31)),
    commit() {
      if (wantedInterval !== interval) nextTick = Date.now() + (interval = wantedInterval);
    },
    /** The interval's field, after a comma, if it has changed. */
    drain: () => (interval === reportedInterval ? "" : `,"interval":${(reportedInterval = interval)}`),
  };
}
