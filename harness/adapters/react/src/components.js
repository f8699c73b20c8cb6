// The React components that stand for a program's functions and for the host's components.
import { useLayoutEffect, useReducer, useState } from "react";
import { hostElement, toChild } from "./elements.js";
import { Instance } from "./hooks.js";
import { Session } from "./session.js";

/** @import { ReactNode } from "react" */
/** @typedef {(props: {render: Function, own: object}) => ReactNode} Component */

/** Suspending on this, with no boundary above, makes React abandon a render and keep its last tree. */
const FOREVER = { then() {} };
const increment = (/** @type {number} */ count) => count + 1;

/** @returns {Component} */
function createComponent() {
  return function Guest({ render, own }) {
    const session = Session.current;
    const [, rerender] = useReducer(increment, 0);
    const [instance] = useState(() => new Instance(session, rerender));
    useLayoutEffect(() => () => instance.unmount(), [instance]);
    return guarded(session, () => toChild(instance.render(render, own)));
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
const named = new Map();
/** @type {WeakMap<Function, Component>} */
const anonymous = new WeakMap();

/**
 * React matches components by identity, and DIL matches them by name.
 * @param {Function} render
 */
export function componentFor(render) {
  let component = render.name ? named.get(render.name) : anonymous.get(render);
  if (!component) {
    component = createComponent();
    if (render.name) named.set(render.name, component);
    else anonymous.set(render, component);
  }
  return component;
}

/**
 * A component whose data the server resolves.
 * @param {{type: string, own: Record<string, any>, children: unknown[]}} props
 */
export function HostComponent({ type, own, children }) {
  const session = Session.current;
  return guarded(session, () => {
    const result = session.appData.opGenui?.componentResults?.[own.__resolutionId];
    const { fallback, ...props } = own;
    if (result?.status === "failed") return toChild(fallback);
    return hostElement(type, result?.status === "resolved" ? { ...props, __state: result.state } : props, children);
  });
}
