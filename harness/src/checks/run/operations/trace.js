// Makes a program draw what the operations oracle matches by, which a tree does not show: each array, fragment and
// component becomes an `mpath` element, each child that draws nothing an empty one, and each key a prop.

/** @param {{jsx: Function, Fragment: unknown}} real */
// eslint-disable-next-line no-unused-vars -- the harness appends the call
function traced(real) {
  /** @type {(type: unknown, props: object, children: unknown[]) => object} */
  const make = (type, props, children) => real.jsx(type, props, ...children);

  /** @type {(key: unknown, children: unknown[]) => object} */
  const group = (key, children) => make("mpath", { key, __key: key, __group: true }, children);

  /** @type {(child: any) => unknown} */
  function shown(child) {
    if (Array.isArray(child)) return group(undefined, Array.from(child, shown));
    if (typeof child === "function") return jsx(child, null);
    return child === null || child === undefined || typeof child === "boolean" ? group(undefined, []) : child;
  }

  /** @type {(type: any, given: any, ...children: unknown[]) => object} */
  function jsx(type, given, ...children) {
    const { key, ...props } = given ?? {};
    if (typeof type === "function") {
      const isRoot = /^body:\d+$/.test(key);
      const component = (/** @type {unknown} */ own) => shown(type(own));
      Object.defineProperty(component, "name", { value: type.name || (isRoot ? "" : String(type)) });
      return group(isRoot ? undefined : key, [make(component, props, children)]);
    }
    const inside = Array.from(
      children.length > 0 || !("children" in props) ? children : [props.children].flat(),
      shown,
    );
    return type === real.Fragment ? group(key, inside) : make(type, { ...props, key, __key: key }, inside);
  }

  return { jsx, Fragment: real.Fragment };
}
