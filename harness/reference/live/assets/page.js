// Applies DOM operations and reports events, for each element that has data-d-live. It knows nothing of components:
// the attributes and the frames' messages that it acts on are listed in the documentation of dil-host.
(() => {
  "use strict";

  /**
   * @typedef {{epoch: number, version: number}} Cursor
   * @typedef {{op: string, node: number, type: string, text: string, parent: number, index: number, name: string, value?: string}} Op
   * @typedef {{channel: string, kind: string, type: string, data: unknown, call?: number}} Message
   * @typedef {{ops: Op[], messages: Message[], hasNewContent: boolean}} Batch
   * @typedef {{id: number, dom: any, parent?: Twin, children: Twin[]}} Twin A node as the server knows it. Extensions edit the DOM itself.
   * @typedef {HTMLInputElement} Control Or a textarea or select, which have all that is used.
   */

  /** @type {Record<string, string>} */
  const NAMESPACES = { svg: "http://www.w3.org/2000/svg", math: "http://www.w3.org/1998/Math/MathML" };
  // A code unit takes at most three bytes, and a request may have 16 MiB.
  const LONGEST_REQUEST = 5 << 20;
  const LONGEST_FRAME_MESSAGE = 1 << 20;
  const MOST_WAITING = 1000;
  const ENTRANCE = [{ opacity: 0, translate: "0 8px", offset: 0 }];

  /** @param {unknown} value */
  const toJson = (value) => JSON.stringify(value, (_, each) => (typeof each === "string" ? each.toWellFormed() : each));

  /** Shows the value that the server drew. @param {Control} control */
  function showValue(control) {
    const value = control.getAttribute("value") ?? "";
    if (control.type === "checkbox" || control.type === "radio") {
      control.checked = control.hasAttribute("checked");
      return;
    }
    // "1." and "1.0" are on their way to another number, and so is "-", whose value is empty.
    const isTyping = control.type === "number" && control === document.activeElement;
    if (
      control.value === value ||
      (isTyping && (control.validity.badInput || (value && control.valueAsNumber === Number(value))))
    )
      return;
    const { selectionStart, selectionEnd } = control;
    control.value = value;
    if (control === document.activeElement && typeof selectionStart === "number")
      control.setSelectionRange(selectionStart, selectionEnd);
  }

  /** How far a carousel's item is from where it would snap to. @param {Element} carousel @param {Element} item */
  function distance(carousel, item) {
    const [outer, inner] = [carousel, item].map((each) => each.getBoundingClientRect());
    return getComputedStyle(carousel).direction === "rtl" ? inner.right - outer.right : inner.left - outer.left;
  }

  /** @param {HTMLElement} root */
  function mount(root) {
    /** @type {Cursor | undefined} */ let cursor;
    /** @type {Map<number, Twin>} */ const twins = new Map();

    /** @param {string} body */
    async function post(body) {
      const response = await fetch(root.dataset.dLive ?? "", {
        method: "POST",
        headers: { "content-type": "application/json" },
        body,
      });
      if (!response.ok) throw new Error(`the server answered ${response.status}`);
      return response.json();
    }

    // ---- Events go out in order, one request at a time

    /** @type {string[]} */ const outbox = [];
    let isSending = false;
    /** @type {Cursor | undefined} Where the server was once it had taken the last events. */ let answeredAt;
    /** @type {Map<Control, boolean>} Controls that the user is ahead in, and whether the server has changed each meanwhile. */
    const edited = new Map();
    /** @type {Set<HTMLIFrameElement>} Apps that are owed their bindings after a call. */ const callers = new Set();
    let isComposing = false;

    /** @param {object} event */
    async function send(event) {
      const json = toJson(event);
      if (json.length < LONGEST_REQUEST) outbox.push(json);
      if (isSending) return;
      isSending = true;
      while (outbox.length > 0) {
        let length = 0;
        const beyond = outbox.findIndex((each) => (length += each.length + 1) > LONGEST_REQUEST);
        const events = outbox.splice(0, beyond < 0 ? outbox.length : beyond);
        // An event is never sent twice, since the server may have taken it.
        const answer = await post(`{"cursor":${toJson(cursor ?? null)},"events":[${events}]}`).catch(() => null);
        answeredAt = answer?.cursor;
        answer?.actions.forEach(act);
      }
      isSending = false;
      settle();
    }

    /** Once the page shows the effect of every event, the server's values stand again. */
    function settle() {
      if (
        isSending ||
        isComposing ||
        (answeredAt && answeredAt.epoch === cursor?.epoch && answeredAt.version > cursor.version)
      )
        return;
      for (const [control, wasChanged] of edited)
        if (wasChanged || "dControlled" in control.dataset) showValue(control);
      edited.clear();
      callers.forEach(sendBindings);
      callers.clear();
    }

    /** @param {{type: string, payload: any}} action */
    function act(action) {
      if (!root.dispatchEvent(new CustomEvent("dil-action", { detail: action, bubbles: true, cancelable: true })))
        return;
      if (action.type === "copy") navigator.clipboard?.writeText(action.payload.value).catch(reportError);
      if (action.type === "open_url") open(new URL(action.payload.url), "_blank", "noopener,noreferrer");
    }

    /** Calls the handler in one of an element's attributes. @param {any} element @param {string} name @param {string} [cause] */
    function fire(element, name, cause = "user") {
      const call = element?.getAttribute?.(`data-d-on-${name}`);
      if (!call) return;
      const [id, ...args] = JSON.parse(call);
      const kind = ["change", "commit", "scroll"].includes(name) && element.dataset.dArg;
      if (kind === "string") args.push(element.value);
      if (kind === "number") args.push(element.valueAsNumber);
      if (kind === "checked") args.push(element.checked);
      if (kind === "json") args.push(JSON.parse(element.value));
      if (kind === "append") args.at(-1).push(element.value.trim());
      if (kind === "index") args.push(firstInView(element));
      send({ [cause]: [id, args] });
    }

    /** @param {Element} carousel */
    function firstInView(carousel) {
      const distances = [...carousel.children].map((item) => Math.abs(distance(carousel, item)));
      return distances.reduce((best, each, index) => (each < distances[best] ? index : best), 0);
    }

    /** Captures, because not all of these bubble. @param {string} type @param {(target: any, event: any) => unknown} listener */
    const on = (type, listener) => root.addEventListener(type, (event) => listener(event.target, event), true);

    on("click", (target) => {
      // A click on a label is followed by one on its control.
      if ((target.closest("label")?.control ?? target) === target) fire(target.closest("[data-d-on-click]"), "click");
    });
    on("submit", (form, event) => {
      event.preventDefault();
      fire(form, "submit");
    });
    on("input", (control) => {
      const group = control.type === "radio" ? document.getElementsByName(control.name) : [control];
      for (const each of group) if (!edited.has(each)) edited.set(each, false);
      fire(control, "change");
      settle();
    });
    on("keydown", (target, event) => {
      if (event.isComposing) return;
      if (event.key === "Enter" && "dOnCommit" in target.dataset && target.value.trim()) {
        event.preventDefault();
        fire(target, "commit");
        target.value = "";
      } else if ((event.key === "Enter" || event.key === " ") && target.role === "button") {
        event.preventDefault();
        target.click();
      }
    });
    on("compositionstart", () => (isComposing = true));
    on("compositionend", () => {
      isComposing = false;
      settle();
    });
    on("pointerenter", (target) => fire(target, "enter", "ambient"));
    on("pointerleave", (target) => fire(target, "leave", "ambient"));

    /** @type {WeakMap<Element, number>} */ const scrollTimers = new WeakMap();
    on("scroll", (target) => {
      if (!target.dataset?.dOnScroll) return;
      clearTimeout(scrollTimers.get(target));
      const report = () => String(firstInView(target)) === target.dataset.dActive || fire(target, "scroll", "ambient");
      scrollTimers.set(target, setTimeout(report, 120));
    });

    const unseen = new IntersectionObserver((entries) => {
      for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
        unseen.unobserve(target);
        fire(target, "visible", "ambient");
      }
    });

    const prefersDark = matchMedia("(prefers-color-scheme: dark)");
    let environment = "";
    function reportEnvironment() {
      const scheme = getComputedStyle(root).colorScheme;
      const now = [
        scheme === "dark" || (scheme !== "light" && prefersDark.matches) ? "dark" : "light",
        root.offsetWidth,
      ];
      if (cursor && environment !== (environment = now.join())) send({ environment: now });
    }
    new ResizeObserver(reportEnvironment).observe(root);
    new MutationObserver(reportEnvironment).observe(root, { attributeFilter: ["data-theme"] });
    prefersDark.addEventListener("change", reportEnvironment);
    addEventListener("change", reportEnvironment);

    // ---- Frames, which are known by their windows and never trusted

    /** @type {WeakMap<HTMLIFrameElement, object[]>} What waits for a frame whose document is loading. */
    const loading = new WeakMap();
    const frames = () => /** @type {HTMLIFrameElement[]} */ ([...root.querySelectorAll("iframe[data-d-frame]")]);
    let revision = 0;

    /** @param {HTMLIFrameElement} frame @param {object} message */
    function tell(frame, message) {
      const waiting = loading.get(frame);
      if (!waiting) frame.contentWindow?.postMessage(message, "*");
      else if (waiting.length < MOST_WAITING) waiting.push(message);
    }

    /** @param {HTMLIFrameElement} frame */
    function sendBindings(frame) {
      if (frame.dataset.dBind && !loading.has(frame))
        tell(frame, { revision: ++revision, payload: JSON.parse(frame.dataset.dBind) });
    }

    /** @param {HTMLIFrameElement} frame */
    const attach = (frame) =>
      frame.dataset.dMessenger && !loading.has(frame) && send({ attach: frame.dataset.dMessenger });

    /** @param {Message} message */
    function deliver({ channel, kind, type, data, call: id }) {
      const result = kind === "reply" ? { dil: "result", id, data } : { dil: "result", id, error: String(data) };
      const message = kind === "event" || kind === "command" ? { dil: kind, id, type, data } : result;
      for (const frame of frames()) if (frame.dataset.dMessenger === channel) tell(frame, message);
    }

    addEventListener("message", ({ source, data: message }) => {
      const frame = frames().find((each) => each.contentWindow === source);
      if (!frame || !message || outbox.length > MOST_WAITING || toJson(message).length > LONGEST_FRAME_MESSAGE) return;
      const { dil, id: call, type, data, error } = message;
      const { dMessenger: channel, dCallbacks = "{}", dFrame } = frame.dataset;
      if (dil === "ready") {
        const waiting = loading.get(frame) ?? [];
        loading.delete(frame);
        sendBindings(frame);
        for (const each of waiting) tell(frame, each);
        attach(frame);
      } else if (dil === "height") {
        if (dFrame === "fit" && Number.isFinite(message.height))
          frame.style.height = `${Math.min(message.height, 10000)}px`;
      } else if (type === "binding:call" && message.protocol === "app-block-messenger") {
        const callbacks = JSON.parse(dCallbacks);
        if (!Object.hasOwn(callbacks, message.name)) return;
        callers.add(frame);
        send({ binding: [callbacks[message.name], message.args] });
      } else if (channel && (dil === "event" || dil === "command")) {
        send({ message: { channel, kind: dil, type, data, call } });
      } else if (channel && dil === "result") {
        send({
          message: { channel, kind: error === undefined ? "reply" : "failure", type: "", data: error ?? data, call },
        });
      }
    });

    // ---- Operations

    /** @param {Twin} twin */
    function detach(twin) {
      twin.parent?.children.splice(twin.parent.children.lastIndexOf(twin), 1);
    }

    /** @param {Twin} twin */
    function forget(twin) {
      twins.delete(twin.id);
      if (twin.dom instanceof Element) unseen.unobserve(twin.dom);
      twin.children.forEach(forget);
    }

    /** @param {Twin} twin @param {Twin} parent @param {number} index */
    function place(twin, parent, index) {
      detach(twin);
      twin.parent = parent;
      parent.children.splice(index, 0, twin);
      // Unlike an insertion, a move keeps focus and a frame's document.
      const canMove = parent.dom.moveBefore && twin.dom.isConnected && parent.dom.isConnected;
      parent.dom[canMove ? "moveBefore" : "insertBefore"](twin.dom, parent.children[index + 1]?.dom ?? null);
    }

    /** @param {any} element @param {string} name @param {string | undefined} value */
    function setAttribute(element, name, value) {
      const height = element.dataset.dFrame === "fit" && element.style.height;
      if (value === undefined) element.removeAttribute(name);
      else element.setAttribute(name, value);
      if (name === "style" && height) element.style.height = height;
      if (name === "srcdoc" && !loading.has(element)) loading.set(element, []);
      if (name === "data-d-bind") sendBindings(element);
      if (name === "data-d-messenger") attach(element);
      if ((name === "data-d-on-visible" || name === "data-d-visible-key") && value !== undefined)
        unseen.observe(element);
    }

    /** @param {Batch} batch */
    function apply({ ops, messages, hasNewContent }) {
      /** @type {Set<Twin>} */ const created = new Set();
      /** @type {Set<Control>} */ const controls = new Set();
      /** @type {Set<HTMLElement>} */ const carousels = new Set();
      for (const { op, node: id, type, text, parent, index, name, value } of ops) {
        if (op === "create" || op === "createText") {
          const [prefix, tag] = op === "create" ? type.split(":") : [];
          const dom = !prefix
            ? new Text(text)
            : tag
              ? document.createElementNS(NAMESPACES[prefix], tag)
              : document.createElement(prefix);
          const twin = { id, dom, children: [] };
          twins.set(id, twin);
          created.add(twin);
          continue;
        }
        const twin = twins.get(id);
        if (!twin) continue;
        if (op === "setText") twin.dom.data = text;
        if (op === "place") place(twin, /** @type {Twin} */ (twins.get(parent)), index);
        if (op === "destroy") {
          detach(twin);
          forget(twin);
          twin.dom.remove();
        }
        if (op === "set") {
          setAttribute(twin.dom, name, value);
          const setsValue = name === "value" || name === "checked" || "dControlled" in twin.dom.dataset;
          if (setsValue && twin.dom.matches("input, textarea, select")) controls.add(twin.dom);
          if (name === "data-d-active") carousels.add(twin.dom);
        }
      }
      for (const control of controls) {
        if (edited.has(control)) edited.set(control, true);
        else showValue(control);
      }
      for (const carousel of carousels) {
        const item = carousel.children[Number(carousel.dataset.dActive)];
        if (item) carousel.scrollBy({ left: distance(carousel, item), behavior: "smooth" });
      }
      if (hasNewContent && !matchMedia("(prefers-reduced-motion: reduce)").matches) {
        for (const { dom, parent } of created) {
          if (dom.dataset?.dComponent && parent && !created.has(parent))
            dom.animate(ENTRANCE, { duration: 260, easing: "ease-out" });
        }
      }
      messages.forEach(deliver);
    }

    function reset() {
      root.replaceChildren();
      unseen.disconnect();
      twins.clear();
      twins.set(0, { id: 0, dom: root, children: [] });
      outbox.length = 0;
      environment = "";
      isComposing = false;
    }

    async function follow() {
      for (;;) {
        // A browser has few connections to one server, and a hidden page needs none.
        if (cursor && document.hidden)
          await new Promise((shown) => document.addEventListener("visibilitychange", shown, { once: true }));
        const changes = await post(toJson({ cursor })).catch(() => null);
        root.toggleAttribute("data-d-offline", !changes);
        if (!changes) {
          await new Promise((resume) => setTimeout(resume, 1000));
          continue;
        }
        cursor = changes.cursor;
        if (changes.reset) reset();
        changes.batches.forEach(apply);
        if (changes.reset) reportEnvironment();
        settle();
      }
    }
    follow();
  }

  const start = () =>
    document.querySelectorAll("[data-d-live]").forEach((root) => mount(/** @type {HTMLElement} */ (root)));
  if (document.readyState === "loading") addEventListener("DOMContentLoaded", start);
  else start();
})();
