// `__dil.jsx`: DIL's elements are React's, with the differences between the two smoothed over as they are made.
import { Fragment, isValidElement } from "react";
import { jsx as reactElement } from "react/jsx-runtime";
import { knownTypes } from "./catalog.js";
import { componentFor, HostComponent } from "./components.js";
import { Session } from "./session.js";

/** @import { ReactElement, ReactNode } from "react" */
/** @typedef {ReactElement<{own: Record<string, unknown>, children?: ReactNode[]}>} Element */

/** React draws no node for an empty string, and DIL does. */
export const EMPTY_TEXT = "#empty-text";
const RENDERED_PROP = "__dil-rendered-prop";
const NO_PROPS = Object.freeze({});

export const isElement = /** @type {(value: unknown) => value is Element} */ (isValidElement);
export const facade = Object.freeze({ __proto__: null, jsx, Fragment });

/**
 * @param {any} type
 * @param {Record<string, any> | null} props
 * @param {unknown[]} children
 * @returns {ReactNode}
 */
export function jsx(type, props, ...children) {
  /** @type {Record<string, unknown>} */
  let own = props ?? NO_PROPS;
  let key;
  if ("key" in own) ({ key, ...own } = own);
  // React would make one key of 1 and "1".
  key = typeof key === "string" ? `s${key}` : typeof key === "number" ? `n${key}` : undefined;

  if (typeof type === "function") {
    if (children.length > 0) own = { ...own, children: children.length === 1 ? children[0] : children };
    return reactElement(componentFor(type), { render: type, own }, key);
  }
  if ("children" in own) {
    let given;
    ({ children: given, ...own } = own);
    if (children.length === 0) children = [given];
  }
  if (type === Fragment) return reactElement(Fragment, { children: toChildren(children) }, key);
  if (!knownTypes.has(type)) {
    Session.current.report("omitted", new Error(`the catalog has no ${String(type)}`));
    return null;
  }
  if (type[0] <= "Z") return reactElement(HostComponent, { type, own, children }, key);
  return hostElement(type, own, children, key);
}

/**
 * The program's props go under `own`, since React gives `ref` and `children` meanings of its own.
 * @param {string} type
 * @param {Record<string, unknown>} own
 * @param {unknown[]} children
 * @param {string} [key]
 * @returns {ReactNode}
 */
export function hostElement(type, own, children, key) {
  const nodes = toChildren(children);
  for (const name in own) {
    const value = own[name];
    if (typeof value !== "object" || !isElement(value)) continue;
    nodes.push(hostElement(RENDERED_PROP, { __dilRenderedPropName: name }, [value], `p${name}`));
    own = { ...own, [name]: undefined };
  }
  return reactElement(/** @type {any} */ (type), { own, children: nodes }, key);
}

/**
 * @param {unknown} child
 * @returns {ReactNode}
 */
export function toChild(child) {
  if (typeof child === "string") return child === "" ? hostElement(EMPTY_TEXT, NO_PROPS, []) : child;
  if (child === null || child === undefined || typeof child === "boolean") return null;
  if (Array.isArray(child)) return toChildren(child);
  if (isElement(child)) return child;
  return typeof child === "function" ? jsx(child, null) : toChild(String(child));
}

/**
 * @param {unknown[]} children
 * @returns {ReactNode[]}
 */
function toChildren(children) {
  const nodes = [];
  /** @type {Map<string, number> | undefined} */
  let uses;
  for (const child of children) {
    let node = toChild(child);
    // React leaves stale nodes behind when siblings share a key.
    if (typeof node === "object" && isElement(node) && node.key !== null) {
      const earlier = (uses ??= new Map()).get(node.key) ?? 0;
      uses.set(node.key, earlier + 1);
      if (earlier > 0) node = reactElement(/** @type {any} */ (node.type), node.props, `${earlier}${node.key}`);
    }
    nodes.push(node);
  }
  return nodes;
}

/**
 * An element that stands inside a prop's array or object, as data.
 * @param {Element} element
 */
export function describe({ type, props: { own, children = [] } }) {
  return typeof type === "string" ? { type, props: own, children } : children;
}
