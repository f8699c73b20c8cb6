// The React components that stand for a program's functions and for the host's components.
import { useLayoutEffect, useReducer, useState } from "react";
import { hostElement, toChild } from "./elements.js";
import { Instance } from "./hooks.js";
import { Session } from "./session.js";
import { isPlainObject } from "./values.js";

/** @import { ReactNode } from "react" */
/** @typedef {(props: {render: Function, own: object}) => ReactNode} Component */

/** Suspending on this, with no boundary above, makes React abandon a render and keep its last tree. */
const FOREVER = { then() {} };
const increment = (/** @type {number} */ count) => count + 1;

/** @returns {Component} */
function createComponent() {
  return function Guest(props) {
    const session = Session.current;
    const [, rerender] = useReducer(increment, 0);
    const [instance] = useState(() => new Instance(session, rerender));
    useLayoutEffect(() => () => instance.unmount(), [instance]);
    return guarded(session, () => instance.render(props));
  };
}

/**
 * @param {Session} session
 * @param {() => ReactNode} render
 */
function guarded(session, render) {
  if (session.isRendering) {
    try {
      return render();
    } catch (error) {
      session.abandonRender(error);
    }
  }
  throw FOREVER;
}

/** The root keeps its identity whatever function it is. */
export const RootComponent = createComponent();
/** @type {Map<string, Component>} */
const components = new Map();

/**
 * React matches components by identity. DIL matches them by name, and the anonymous by their text.
 * @param {Function} render
 */
export function componentFor(render) {
  const identity = render.name || String(render);
  const component = components.get(identity) ?? createComponent();
  components.set(identity, component);
  return component;
}

/**
 * A component whose data the server resolves.
 * @param {{type: string, own: Record<string, any>, children: unknown[]}} props
 */
export function HostComponent({ type, own, children }) {
  const session = Session.current;
  return guarded(session, () => {
    const data = session.appData.opGenui ?? {};
    const { fallback, ...given } = own;
    const result = resultFor(type, given, data);
    if (result?.status === "failed") return toChild(fallback);
    const isOwn = result?.status === "resolved" && (result.componentName ?? type) === type;
    /** @type {Record<string, unknown>} */
    const props = { ...given, __state: isOwn ? result.state : undefined };
    if (type === "AsyncImage" && !holds(data.modelDataBindings, props.src)) delete props.src;
    return hostElement(type, props, children);
  });
}

/**
 * @param {string} type
 * @param {Record<string, any>} props
 * @param {{componentResults?: Record<string, any>, componentData?: Record<string, any>}} data
 */
function resultFor(type, props, { componentResults = {}, componentData = {} }) {
  const id = props.__resolutionId;
  if (Object.hasOwn(componentResults, id)) return componentResults[id];
  const sorted = (/** @type {string} */ _name, /** @type {any} */ value) =>
    isPlainObject(value)
      ? Object.fromEntries(
          Object.keys(value)
            .sort()
            .map((name) => [name, value[name]]),
        )
      : value;
  const signature = JSON.stringify([type, { ...props, __resolutionId: undefined, __state: undefined }], sorted);
  const older = componentData[id] ?? componentData[signature];
  return componentResults[signature] ?? (older && { status: "resolved", state: older });
}

/**
 * Whether a string occurs anywhere in some data.
 * @param {unknown} data
 * @param {unknown} text
 * @returns {boolean}
 */
function holds(data, text) {
  return typeof data === "object" && data !== null
    ? Object.values(data).some((each) => holds(each, text))
    : data === text;
}
