// The tree that React changes, and the operations that say how.
import { isSameValue, toWire } from "./values.js";

/**
 * @typedef {object} Node
 * @property {number} id Zero until it is first placed in the tree.
 * @property {string | null} type Null for a text node.
 * @property {string} text
 * @property {Record<string, unknown>} props As the program gave them.
 * @property {Record<string, unknown>} sent As the operations gave them.
 * @property {Node[]} children
 */

/**
 * @param {string | null} type
 * @param {string} text
 * @param {Record<string, unknown>} props
 * @returns {Node}
 */
export function createNode(type, text, props) {
  return { id: 0, type, text, props, sent: {}, children: [] };
}

/** React builds new subtrees while it renders, and may abandon them. So nothing is sent of one until it is placed. */
export class Tree {
  root = createNode("", "", {});
  /** @type {object[]} */
  operations = [];
  #lastNode = 0;
  #lastFunction = 0;
  #nextFunction = () => ++this.#lastFunction;

  /**
   * @param {Node} parent
   * @param {Node} node
   * @param {Node} [before]
   */
  place(parent, node, before) {
    const { children } = parent;
    if (node.id !== 0) children.splice(children.indexOf(node), 1);
    const index = before ? children.indexOf(before) : children.length;
    children.splice(index, 0, node);
    if (node.id === 0) this.#create(node, parent, index);
    else this.operations.push({ op: "place", node: node.id, parent: parent.id, index });
  }

  /**
   * @param {Node} parent
   * @param {Node} node
   */
  remove(parent, node) {
    parent.children.splice(parent.children.indexOf(node), 1);
    this.operations.push({ op: "destroy", node: node.id });
  }

  /**
   * @param {Node} node
   * @param {string} text
   */
  setText(node, text) {
    node.text = text;
    this.operations.push({ op: "setText", node: node.id, text });
  }

  /**
   * @param {Node} node
   * @param {Record<string, unknown>} props
   */
  setProps(node, props) {
    const old = node.props;
    node.props = props;
    for (const name in old) {
      if (old[name] !== undefined && !(name in props)) this.#set(node, name, undefined);
    }
    for (const name in props) {
      if (!isSameValue(old[name], props[name])) this.#set(node, name, props[name]);
    }
  }

  /**
   * The `nth` element of a type, in document order.
   * @param {string} type
   * @param {number} nth
   */
  find(type, nth) {
    /** @type {(node: Node) => Node | undefined} */
    const search = (node) => {
      if (node.type === type && nth-- === 0) return node;
      for (const child of node.children) {
        const found = search(child);
        if (found) return found;
      }
    };
    return search(this.root);
  }

  toJSON() {
    /** @type {(node: Node) => unknown} */
    const write = ({ type, text, sent, children }) =>
      type === null ? text : { type, props: { ...sent }, children: children.map(write) };
    return this.root.children.map(write);
  }

  /**
   * @param {Node} node
   * @param {Node} parent
   * @param {number} index
   */
  #create(node, parent, index) {
    const { type, text, props, children } = node;
    const id = (node.id = ++this.#lastNode);
    this.operations.push(type === null ? { op: "createText", node: id, text } : { op: "create", node: id, type });
    for (const name in props) {
      if (props[name] !== undefined) this.#set(node, name, props[name]);
    }
    this.operations.push({ op: "place", node: id, parent: parent.id, index });
    for (let at = 0; at < children.length; at++) this.#create(children[at], node, at);
  }

  /**
   * @param {Node} node
   * @param {string} name
   * @param {unknown} given
   */
  #set(node, name, given) {
    const value = (node.sent[name] = toWire(given, this.#nextFunction));
    this.operations.push({ op: "set", node: node.id, name, value });
  }
}
