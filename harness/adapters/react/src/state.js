// The slots of `useState`, and the snapshot that is saved of them.
import { isStrictJson } from "./values.js";

/** @import { Instance } from "./hooks.js" */
/** @typedef {{slot: string, value: unknown, initial: () => unknown, set: (next: unknown) => void, owner: Instance}} Cell */

export class Store {
  /** @type {Map<string, Cell>} */
  #cells = new Map();
  /**
   * Those that the render in progress has claimed.
   * @type {Cell[]}
   */
  #claimed = [];
  /** @type {Map<string, unknown>} */
  #saved;

  /** @param {Record<string, unknown>} snapshot */
  constructor(snapshot) {
    this.#saved = new Map(Object.entries(snapshot));
  }

  /**
   * Gives a new hook the first free slot of its key.
   * @param {Instance} owner
   * @param {string | undefined} key
   * @param {unknown} given
   */
  claim(owner, key, given) {
    let slot = key ?? "0";
    for (let nth = 2; this.#cells.has(slot); nth++) slot = key ? `${key}:${nth}` : String(nth - 1);
    const initial = () => (typeof given === "function" ? given() : given);
    const value = this.#saved.has(slot) ? structuredClone(this.#saved.get(slot)) : initial();
    /** @type {Cell} */
    const cell = { slot, value, initial, owner, set: (next) => this.#set(cell, typeof next === "function" ? next(cell.value) : next) };
    this.#cells.set(slot, cell);
    this.#claimed.push(cell);
    return cell;
  }

  /** @param {Cell} cell */
  release(cell) {
    this.#cells.delete(cell.slot);
  }

  commit() {
    for (const cell of this.#claimed.splice(0)) this.#save(cell);
  }

  abandon() {
    for (const cell of this.#claimed.splice(0)) this.release(cell);
  }

  /**
   * A hook whose slot is missing returns to its default.
   * @param {Record<string, unknown>} snapshot
   */
  replace(snapshot) {
    this.#saved = new Map(Object.entries(snapshot));
    for (const cell of this.#cells.values()) {
      this.#set(cell, this.#saved.has(cell.slot) ? structuredClone(this.#saved.get(cell.slot)) : cell.initial());
      this.#save(cell);
    }
  }

  snapshot() {
    return Object.fromEntries(this.#saved);
  }

  /**
   * @param {Cell} cell
   * @param {unknown} value
   */
  #set(cell, value) {
    if (Object.is(cell.value, value) || this.#cells.get(cell.slot) !== cell) return;
    cell.value = value;
    this.#save(cell);
    cell.owner.session.dirty.add(cell.owner);
  }

  /** @param {Cell} cell */
  #save({ slot, value }) {
    if (!isStrictJson(value)) this.#saved.delete(slot);
    else this.#saved.set(slot, typeof value === "object" ? JSON.parse(JSON.stringify(value)) : value);
  }
}
