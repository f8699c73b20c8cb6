// The clock, locale and time zone of a request. They belong to the process, which takes one request at a time.

const SystemDate = Date;
const systemLocale = new Intl.NumberFormat().resolvedOptions().locale;

/** @type {{now: number | undefined}} */
export const clock = { now: undefined };
let locale = systemLocale;

const now = () => clock.now ?? SystemDate.now();
globalThis.Date = new Proxy(SystemDate, {
  construct: (target, given, derived) => Reflect.construct(target, given.length === 0 ? [now()] : given, derived),
  apply: () => String(new SystemDate(now())),
  get: (target, name) => (name === "now" ? now : Reflect.get(target, name)),
});

/** @param {{now?: number, locale?: string, timeZone?: string}} request */
export function surround(request) {
  clock.now = request.now;
  const timeZone = request.timeZone ?? "UTC";
  if (process.env.TZ !== timeZone) process.env.TZ = timeZone;
  locale = request.locale ?? "en-US";
  if (locale !== systemLocale) overrideDefaultLocale();
}

let isOverridden = false;

/** Node reads its default locale once, at start-up. */
function overrideDefaultLocale() {
  if (isOverridden) return;
  isOverridden = true;
  /** @type {[any, string[], number][]} */
  const takers = [
    [Intl, ["Collator", "DateTimeFormat", "ListFormat", "NumberFormat", "PluralRules", "RelativeTimeFormat"], 0],
    [Number.prototype, ["toLocaleString"], 0],
    [BigInt.prototype, ["toLocaleString"], 0],
    [SystemDate.prototype, ["toLocaleString", "toLocaleDateString", "toLocaleTimeString"], 0],
    [String.prototype, ["localeCompare"], 1],
  ];
  for (const [holder, names, place] of takers) {
    const withLocale = (/** @type {unknown[]} */ given) => Object.assign(given, { [place]: given[place] ?? locale });
    for (const name of names) {
      holder[name] = new Proxy(holder[name], {
        apply: (target, self, given) => Reflect.apply(target, self, withLocale(given)),
        construct: (target, given) => Reflect.construct(target, withLocale(given)),
      });
    }
  }
}
