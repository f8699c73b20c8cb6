// One render: from the guest's elements to a frame's tree, calling components on the way.
//
// In QuickJS this is Rust (the runtime's worker/walk). The two share no code, so each is a check on the other.

/**
 * @typedef {string | {type: string, props: Record<string, unknown>, children: TreeNode[]}} TreeNode
 * @typedef {{nodes: TreeNode[], handlers: Function[], unknownTypes: string[]}} Rendered A handler's id is its index plus one.
 * @typedef {{path: string, zeros: number}} Place Indexes and keys. Trailing zeros do not count towards identity.
 *
 * @typedef {object} Site Where a child is.
 * @property {Place} list The list that holds it.
 * @property {number} index
 * @property {Instance | null} owner The nearest component above.
 * @property {string} trail The elements between that component and here.
 * @property {unknown} key The nearest key between that component and here.
 * @property {number} elementDepth
 * @property {number} depth
 */

/** @param {ReturnType<typeof createKernel>} kernel @param {Settings} settings */
// eslint-disable-next-line no-unused-vars -- worker.js calls it
function createWalker(kernel, settings) {
  "use strict";

  const NODE_BYTES = 128;
  const VALUE_BYTES = 32;
  const RENDERED_PROP = "__dil-rendered-prop";
  const types = new Set(settings.types);
  /** @type {Place} */ const START = { path: "", zeros: 0 };

  /** @type {WeakSet<any>} */ const limits = new WeakSet();
  /** @type {WeakMap<any, Function>} Data can look like `{$fn}`, but cannot be in here. */ const functions =
    new WeakMap();
  /** @type {Rendered} */ let rendered;
  let bytesLeft = 0;

  /** @param {string} message */
  function limit(message) {
    const error = new Error(message);
    limits.add(error);
    return error;
  }

  /** @param {number} bytes */
  function spend(bytes) {
    if ((bytesLeft -= bytes) < 0) throw limit("the tree is larger than the limit on output");
  }

  /** @param {unknown} value */
  function text(value) {
    const string = String(value);
    spend(string.length);
    return string.toWellFormed();
  }

  /** @type {(list: Place, index: number) => Place} */
  const at = ({ path, zeros }, index) =>
    index === 0 ? { path, zeros: zeros + 1 } : { path: `${path}:${zeros}:${index}`, zeros: 0 };
  /** @type {(list: Place, key: unknown) => Place} */
  const keyed = ({ path }, key) => ({
    path: `${path}#${typeof key === "string" ? JSON.stringify(key) : key}`,
    zeros: 0,
  });
  /** The first site in what adds no node of its own. @type {(site: Site, place: Place) => Site} */
  const inside = (site, place) => ({ ...site, list: place, index: 0, depth: site.depth + 1 });
  /** The first site in an element. @type {(site: Site, place: Place, type: string) => Site} */
  const under = (site, place, type) => ({
    ...inside(site, START),
    trail: `${site.trail}${place.path}<${type}>`,
    elementDepth: site.elementDepth + 1,
  });

  /** @type {(value: any) => boolean} */
  const isElement = (value) => Object(value) === value && value.$$dil === kernel.ELEMENT;
  /** @param {string} type */
  const isHostComponent = (type) => /^[A-Z]/.test(type);
  /** A `children` prop counts where the call gave none. @type {(props: any, children: unknown) => unknown} */
  const childrenOf = (props, children) =>
    Object(props) === props && Array.isArray(children) && children.length === 0 ? props.children : children;

  /** @type {(items: unknown, first: Site, out: TreeNode[]) => void} */
  function list(items, first, out) {
    if (!Array.isArray(items)) return child(items, first, out);
    for (let index = 0, { length } = items; index < length; index++) child(items[index], { ...first, index }, out);
  }

  /** @type {(value: any, site: Site, out: TreeNode[]) => void} */
  function child(value, site, out) {
    spend(VALUE_BYTES);
    if (site.depth > settings.renderDepth || site.elementDepth > settings.elementDepth)
      throw limit("the tree nests too deeply");
    if (value === null || value === undefined || typeof value === "boolean") return;
    let place = at(site.list, site.index);
    if (Array.isArray(value)) return list(value, inside(site, place), out);
    if (typeof value === "function") return component(value, place, site, out);
    if (!isElement(value)) {
      spend(NODE_BYTES);
      return void out.push(text(value));
    }
    const { type, props, children } = value;
    const key = props?.key;
    if (typeof key === "string" || typeof key === "number") [place, site] = [keyed(site.list, key), { ...site, key }];
    if (type === kernel.Fragment) return list(childrenOf(props, children), inside(site, place), out);
    if (typeof type === "function") return component(value, place, site, out);
    if (types.has(type)) return named(type, props, children, place, site, out);
    const name = typeof type === "string" ? type : typeof type;
    if (rendered.unknownTypes.length < 20 && !rendered.unknownTypes.includes(name)) rendered.unknownTypes.push(name);
  }

  /** @type {(element: any, place: Place, site: Site, out: TreeNode[]) => void} */
  function component(element, place, site, out) {
    const owner = kernel.enter(site.owner, site.trail + place.path, site.key, element);
    child(owner.output, { ...inside(site, place), owner, trail: "", key: undefined }, out);
  }

  /** @type {(type: string, given: any, children: unknown, place: Place, site: Site, out: TreeNode[]) => void} */
  function named(type, given, children, place, site, out) {
    if (isHostComponent(type)) {
      const { props, fallback } = kernel.resolve(type, given);
      if (!props) return child(fallback, inside(site, place), out);
      given = props;
    }
    spend(NODE_BYTES);
    const node = { type, props: Object.create(null), children: /** @type {TreeNode[]} */ ([]) };
    const entries = Object(given) === given ? Object.entries(given) : [];
    if (entries.length > settings.props) throw limit("an element has too many props");
    /** @type {[string, unknown][]} Props that hold an element, which become children. */ const held = [];
    for (const [name, value] of entries) {
      if (name === "key" || name === "children") continue;
      if (isElement(value)) held.push([text(name), value]);
      else node.props[text(name)] = copy(value, 0);
    }
    const inner = under(site, place, type);
    list(childrenOf(given, children), inner, node.children);
    for (const [name, value] of held) {
      const holder = { type: RENDERED_PROP, props: { __dilRenderedPropName: name }, children: [] };
      child(value, under(inner, keyed(START, name), RENDERED_PROP), holder.children);
      node.children.push(holder);
    }
    out.push(node);
  }

  /** A prop's value, as plain data. @type {(value: any, depth: number) => unknown} */
  function copy(value, depth) {
    spend(VALUE_BYTES);
    if (typeof value === "string" || typeof value === "bigint") return text(value);
    if (Object(value) !== value) return typeof value === "symbol" ? undefined : value;
    if (depth >= settings.valueDepth) throw limit("a prop holds itself, or nests too deeply");
    if (Array.isArray(value)) {
      const items = [];
      for (let index = 0, { length } = value; index < length; index++) items.push(copy(value[index], depth + 1));
      return items;
    }
    if (typeof value === "function") {
      const reference = { $fn: rendered.handlers.push(value) };
      functions.set(reference, value);
      return reference;
    }
    if (value instanceof Date) return copy(value.toJSON(), depth + 1);
    if (value.$$dil === kernel.MESSENGER) return { $messenger: text(value.channel) };
    if (isElement(value)) {
      const { type, props } = value;
      const children = copy(value.children, depth + 1);
      return types.has(type) && !isHostComponent(type)
        ? { type, props: copy(props ?? {}, depth + 1), children }
        : children;
    }
    return Object.fromEntries(Object.entries(value).map(([name, each]) => [text(name), copy(each, depth + 1)]));
  }

  /** @type {(nodes: TreeNode[], type: string) => Exclude<TreeNode, string>[]} */
  const allOfType = (nodes, type) =>
    nodes.flatMap((node) =>
      typeof node === "string" ? [] : [...(node.type === type ? [node] : []), ...allOfType(node.children, type)],
    );

  return {
    /** @param {number} outputBytes */
    render(outputBytes) {
      bytesLeft = outputBytes;
      rendered = { nodes: [], handlers: [], unknownTypes: [] };
      child(
        kernel.root(),
        { list: START, index: 0, owner: null, trail: "", key: undefined, elementDepth: 0, depth: 0 },
        rendered.nodes,
      );
      return rendered;
    },
    /** @param {unknown} error */
    isLimit: (error) => limits.has(error),
    /** @param {Rendered} tree @param {{type: string, nth: number, prop: string}} event */
    handlerOf: (tree, { type, nth, prop }) => functions.get(allOfType(tree.nodes, type)[nth]?.props[prop]),
  };
}
