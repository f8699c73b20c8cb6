// The values of props, state and actions.
import { describe, isElement } from "./elements.js";

/** A prop that holds a messenger is sent as the id of its channel. */
export const CHANNEL = Symbol("channel");

/**
 * Deep equality, in which a new closure for a handler is no change.
 * @param {any} left
 * @param {any} right
 * @returns {boolean}
 */
export function isSameValue(left, right) {
  if (left === right) return true;
  if (typeof left !== typeof right) return false;
  if (typeof left === "function") return true;
  if (typeof left !== "object" || left === null || right === null) return Object.is(left, right);
  if (Array.isArray(left)) {
    return (
      Array.isArray(right) && left.length === right.length && left.every((item, at) => isSameValue(item, right[at]))
    );
  }
  if (left instanceof Date) return right instanceof Date && left.getTime() === right.getTime();
  const names = Object.keys(left);
  if (Array.isArray(right) || names.length !== Object.keys(right).length) return false;
  return names.every((name) => isSameValue(left[name], right[name]));
}

/**
 * A copy that JSON can carry.
 * @param {any} value
 * @param {() => number} nextFunction
 * @returns {unknown}
 */
export function toWire(value, nextFunction) {
  if (typeof value === "function") return { $fn: nextFunction() };
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "object" || value === null) return typeof value === "symbol" ? undefined : value;
  if (Array.isArray(value)) return value.map((item) => toWire(item, nextFunction));
  if (isElement(value)) return toWire(describe(value), nextFunction);
  if (value instanceof Date) return value.toJSON();
  if (CHANNEL in value) return { $messenger: value[CHANNEL] };
  /** @type {Record<string, unknown>} */
  const copy = {};
  for (const name of Object.keys(value)) copy[name] = toWire(value[name], nextFunction);
  return copy;
}

/** @param {unknown} value */
export function isPlainObject(value) {
  return typeof value === "object" && value !== null && [Object.prototype, null].includes(Object.getPrototypeOf(value));
}

/**
 * Whether JSON would give back just this value.
 * @param {any} value
 * @param {unknown[]} ancestors
 * @returns {boolean}
 */
export function isStrictJson(value, ancestors = []) {
  if (typeof value === "string") return !/\p{Surrogate}/u.test(value);
  if (typeof value !== "object" || value === null) return value === null || value === !!value || Number.isFinite(value);
  const isArray = Array.isArray(value);
  if (ancestors.includes(value) || !(isArray || isPlainObject(value))) return false;
  const names = isArray ? Array.from(value.keys(), String) : Object.keys(value);
  if (Reflect.ownKeys(value).length !== names.length + Number(isArray)) return false;
  const path = [...ancestors, value];
  return names.every(
    (name) => isStrictJson(name) && isStrictJson(Object.getOwnPropertyDescriptor(value, name)?.value, path),
  );
}

/**
 * @template T
 * @param {T} value
 */
export function deepFreeze(value) {
  if (typeof value === "object" && value !== null) Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

/**
 * Objects are merged key by key, and any other value replaces.
 * @param {any} base
 * @param {any} over
 * @returns {unknown}
 */
export function merge(base, over) {
  if (!isPlainObject(base) || !isPlainObject(over)) return over;
  return { ...base, ...Object.fromEntries(Object.keys(over).map((name) => [name, merge(base[name], over[name])])) };
}
