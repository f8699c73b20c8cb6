/* exported standIn */

/**
 * Makes a value for a name that a program reads but never declares. It takes any member, call or loop, and prints as
 * the way that it was reached, such as `rows[0].price.toFixed(2)`.
 *
 * @param {string} path
 * @param {string[]} called The names that the program calls. Only those are functions: a function is drawn as a component.
 * @returns {unknown}
 */
function standIn(path, called) {
  const items = () => [0, 1].map((index) => standIn(`${path}[${index}]`, called));
  if (called.includes(path.slice(path.lastIndexOf(".") + 1))) {
    return (/** @type {unknown[]} */ ...args) => {
      const shown = args.map((each) => (typeof each === "function" ? "function" : String(each)));
      return standIn(`${path}(${shown})`, called);
    };
  }
  /** @type {ProxyHandler<object>} */
  const handler = {
    get(target, key) {
      if (key === Symbol.toPrimitive) return () => path;
      if (key === Symbol.iterator || key in Array.prototype) {
        const member = Reflect.get(items(), key);
        return typeof member === "function" ? member.bind(items()) : member;
      }
      if (typeof key === "symbol" || key in target || ["then", "toJSON"].includes(key)) return Reflect.get(target, key);
      return standIn(`${path}.${key}`, called);
    },
  };
  return new Proxy({ standsFor: path }, handler);
}
