// Build elements. Strings only ever become text nodes or attribute values, so scraped text stays text.

export const byId = (id) => document.getElementById(id);

export function element(selector, properties = {}, ...children) {
  const [name, ...classes] = selector.split(".");
  const made = document.createElement(name);
  made.classList.add(...classes);
  for (const [key, value] of Object.entries(properties)) {
    if (key.startsWith("on")) made.addEventListener(key.slice(2), value);
    else if (key === "hue") made.style.setProperty("--hue", value);
    else if (key.startsWith("aria-") || (value !== false && value != null)) made.setAttribute(key, value);
  }
  fill(made, ...children);
  return made;
}

export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat().filter(Boolean));
}

export function icon(name) {
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  use.setAttribute("href", `#i-${name}`);
  svg.append(use);
  return svg;
}

export function button(selector, onclick, ...children) {
  return element(`button${selector}`, { type: "button", onclick }, ...children);
}

export function iconButton(name, title, onclick, properties = {}) {
  const all = { type: "button", title, "aria-label": title, onclick, ...properties };
  return element("button.quiet.icon", all, icon(name));
}

/** Draw a part of the page anew. The focus, and a name being typed, stay with the same `data-key`. */
export function redraw(parent, ...children) {
  const old = parent.contains(document.activeElement) ? document.activeElement : null;
  if (old) old.dataset.isReplaced = true;
  fill(parent, ...children);
  const fresh = old?.dataset.key && keyed(old.dataset.key);
  if (fresh && old.value !== old.defaultValue) fresh.value = old.value;
  fresh?.focus({ preventScroll: true });
}

export const keyed = (key) => document.querySelector(`[data-key="${CSS.escape(key)}"]`);

export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

let toastTimer;

export function toast(text) {
  Object.assign(byId("toast"), { textContent: text, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").hidden = true), 6000);
}
