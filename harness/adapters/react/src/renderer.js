// React's host configuration: it builds and changes a Tree.
import createReconciler from "react-reconciler";
import { ConcurrentRoot, DiscreteEventPriority } from "react-reconciler/constants.js";
import { EMPTY_TEXT } from "./elements.js";
import { createNode } from "./tree.js";

/** @import { ReactNode } from "react" */
/** @import { Node, Tree } from "./tree.js" */
/** @typedef {{own: Record<string, unknown>}} HostProps */

const NO_PROPS = Object.freeze({});
const nothing = () => {};
const never = () => false;

/** React tells the host only of the nodes that it changes, so the tree that is being committed is kept here. */
let tree = /** @type {Tree} */ (/** @type {unknown} */ (null));
let priority = 0;

const host = {
  supportsMutation: true,
  supportsMicrotasks: true,
  isPrimaryRenderer: true,
  scheduleMicrotask: queueMicrotask,
  scheduleTimeout: setTimeout,
  cancelTimeout: clearTimeout,
  noTimeout: -1,

  // Every update is as urgent as a click, so that flushing renders all of them at once.
  resolveUpdatePriority: () => DiscreteEventPriority,
  getCurrentUpdatePriority: () => priority,
  setCurrentUpdatePriority: (/** @type {number} */ next) => void (priority = next),

  /** @type {(type: string, props: HostProps) => Node} */
  createInstance: (type, { own }) => createNode(type === EMPTY_TEXT ? null : type, "", own),
  /** @type {(text: string) => Node} */
  createTextInstance: (text) => createNode(null, text, NO_PROPS),
  /** @type {(parent: Node, child: Node) => void} */
  appendInitialChild: (parent, child) => void parent.children.push(child),

  /** @type {(container: Tree) => null} */
  prepareForCommit: (container) => ((tree = container), null),
  /** @type {(parent: Node, child: Node) => void} */
  appendChild: (parent, child) => tree.place(parent, child),
  /** @type {(container: Tree, child: Node) => void} */
  appendChildToContainer: (container, child) => container.place(container.root, child),
  /** @type {(parent: Node, child: Node, before: Node) => void} */
  insertBefore: (parent, child, before) => tree.place(parent, child, before),
  /** @type {(container: Tree, child: Node, before: Node) => void} */
  insertInContainerBefore: (container, child, before) => container.place(container.root, child, before),
  /** @type {(parent: Node, child: Node) => void} */
  removeChild: (parent, child) => tree.remove(parent, child),
  /** @type {(container: Tree, child: Node) => void} */
  removeChildFromContainer: (container, child) => container.remove(container.root, child),
  /** @type {(node: Node, old: string, text: string) => void} */
  commitTextUpdate: (node, _old, text) => tree.setText(node, text),
  /** @type {(node: Node, type: string, old: HostProps, props: HostProps) => void} */
  commitUpdate: (node, _type, _old, { own }) => tree.setProps(node, own),

  getRootHostContext: () => NO_PROPS,
  getChildHostContext: () => NO_PROPS,
  getPublicInstance: nothing,
  shouldSetTextContent: never,
  finalizeInitialChildren: never,
  shouldAttemptEagerTransition: never,
  maySuspendCommit: never,
  maySuspendCommitOnUpdate: never,
  maySuspendCommitInSyncRender: never,
  preloadInstance: () => true,
  startSuspendingCommit: nothing,
  waitForCommitToBeReady: () => null,
  resetAfterCommit: nothing,
  clearContainer: nothing,
  detachDeletedInstance: nothing,
};

// The published type also asks for the members that only hydration, forms and view transitions call.
const reconciler = createReconciler(/** @type {any} */ (host));

/** A React root that draws into a tree. */
export class Root {
  #container;

  /**
   * @param {Tree} target
   * @param {(error: unknown) => void} report
   */
  constructor(target, report) {
    const handlers = /** @type {const} */ ([report, report, report, nothing, null]);
    this.#container = reconciler.createContainer(target, ConcurrentRoot, null, false, null, "", ...handlers);
  }

  /** @param {ReactNode} element */
  show(element) {
    reconciler.updateContainerSync(element, this.#container, null, null);
  }

  /** Renders and commits every pending update. */
  flush() {
    reconciler.flushSyncWork();
  }
}
