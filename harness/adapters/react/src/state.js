// The slots of `useState`, and the snapshot that is saved of them.
import { isStrictJson } from "./values.js";

/** @import { Instance } from "./hooks.js" */
/**
 * @typedef {object} Cell
 * @property {string | undefined} key
 * @property {string} slot
 * @property {unknown} value
 * @property {unknown} saved A copy of the value, or undefined if it cannot be saved.
 * @property {() => unknown} initial
 * @property {(next: unknown) => void} set
 * @property {Instance} owner
 * @property {string} [home] The keys that lead to it, if it is in a keyed component.
 */

/**
 * The slot of a key's use, counted from 0.
 * @param {string | undefined} key
 * @param {number} use
 */
const slotOf = (key, use) => (key === undefined ? String(use) : use === 0 ? key : `${key}:${use + 1}`);

/** @param {unknown} value */
const copyOf = (value) => (typeof value === "object" ? JSON.parse(JSON.stringify(value)) : value);

export class Store {
  /** @type {Set<Cell>} */
  #cells = new Set();
  /**
   * Those that the render in progress has made.
   * @type {Set<Cell>}
   */
  #fresh = new Set();
  /**
   * Saved values that no hook has.
   * @type {Map<string, unknown>}
   */
  #unclaimed;
  /**
   * The values of keyed components that are unmounted, by home.
   * @type {Map<string, unknown>}
   */
  #away = new Map();
  /** @type {Map<string | undefined, number>} */
  #uses = new Map();
  #hasLostCells = false;

  /** @param {Record<string, unknown>} snapshot */
  constructor(snapshot) {
    this.#unclaimed = new Map(Object.entries(snapshot));
  }

  /**
   * A cell for a new hook. Its slot is a guess until its siblings are known.
   * @param {Instance} owner
   * @param {string | undefined} key
   * @param {unknown} given
   */
  claim(owner, key, given) {
    const slot = this.#nextSlot(key);
    const initial = () => (typeof given === "function" ? given() : given);
    const set = (/** @type {unknown} */ next) => this.#set(cell, typeof next === "function" ? next(cell.value) : next);
    /** @type {Cell} */
    const cell = { key, slot, value: undefined, saved: undefined, initial, set, owner };
    this.#hold(cell, this.#startingValue(cell));
    this.#fresh.add(cell);
    return cell;
  }

  /**
   * @param {Cell} cell
   * @param {boolean} isUnmounted If not, only the hook is gone, and may come back.
   */
  release(cell, isUnmounted) {
    this.#cells.delete(cell);
    this.#hasLostCells = true;
    if (cell.home) this.#away.set(cell.home, cell.value);
    else if (!isUnmounted && cell.saved !== undefined) this.#unclaimed.set(cell.slot, cell.saved);
  }

  /**
   * Puts the slots in order, if a render has made or lost a cell.
   * @param {() => Iterable<[Cell, string | undefined]>} cellsInOrder Each with its home.
   */
  commit(cellsInOrder) {
    if (this.#fresh.size === 0 && !this.#hasLostCells) return;
    this.#uses.clear();
    for (const [cell, home] of cellsInOrder()) {
      const guess = cell.slot;
      Object.assign(cell, { slot: this.#nextSlot(cell.key), home });
      this.#cells.add(cell);
      if (!this.#fresh.has(cell)) continue;
      if (home && this.#away.has(home)) this.#set(cell, this.#away.get(home));
      else if (guess !== cell.slot && (this.#unclaimed.has(guess) || this.#unclaimed.has(cell.slot))) {
        this.#set(cell, this.#startingValue(cell));
      }
    }
    this.#fresh.forEach(({ slot }) => this.#unclaimed.delete(slot));
    this.#fresh.clear();
    this.#hasLostCells = false;
  }

  /** Gives a function that undoes every change from now on. */
  checkpoint() {
    const uses = new Map(this.#uses);
    const values = Array.from(this.#cells, (cell) => ({ cell, value: cell.value, saved: cell.saved }));
    return () => {
      this.#fresh.clear();
      this.#uses = uses;
      values.forEach(({ cell, ...old }) => Object.assign(cell, old));
    };
  }

  /**
   * A hook whose slot is missing returns to its default.
   * @param {Record<string, unknown>} snapshot
   */
  replace(snapshot) {
    this.#unclaimed = new Map(Object.entries(snapshot));
    for (const cell of this.#cells) {
      this.#set(cell, this.#startingValue(cell));
      this.#unclaimed.delete(cell.slot);
    }
  }

  snapshot() {
    const cells = [...this.#cells].filter(({ saved }) => saved !== undefined);
    return Object.fromEntries([...this.#unclaimed, ...cells.map(({ slot, saved }) => [slot, saved])]);
  }

  /** @param {string | undefined} key */
  #nextSlot(key) {
    const use = this.#uses.get(key) ?? 0;
    this.#uses.set(key, use + 1);
    return slotOf(key, use);
  }

  /** @param {Cell} cell */
  #startingValue({ slot, initial }) {
    return this.#unclaimed.has(slot) ? copyOf(this.#unclaimed.get(slot)) : initial();
  }

  /**
   * @param {Cell} cell
   * @param {unknown} value
   */
  #set(cell, value) {
    if (Object.is(cell.value, value)) return;
    this.#hold(cell, value);
    cell.owner.session.dirty.add(cell.owner);
  }

  /**
   * @param {Cell} cell
   * @param {unknown} value
   */
  #hold(cell, value) {
    cell.value = value;
    cell.saved = isStrictJson(value) ? copyOf(value) : undefined;
  }
}
