// The page being labelled. It runs no script of its own: this module listens to it and draws over it.

import { byId, element, fill } from "./dom.js";
import { Positions } from "./positions.js";
import { fieldOf, hueOf, nameOf, store, walk } from "./store.js";

const PADDING = 2;
const MOST_NAMED = 24; // with more proposed values in view, their names would hide the page
const TAG_CHARACTERS = 200; // a choice of an attribute is placed at the start of its tag

const frame = byId("frame");
let positions = null;
let marks = [];
let pointed = null;
let held = null;
let narrower = [];
let isDrawing = false;
let loading = { page: null, done: Promise.resolve() };

/** Set by the app: what to do with a chosen range or element, and with a key. */
export const handlers = { choose() {}, key() {} };

export const choicesOf = (target) => positions.choices(target);

/** Resolves once the state's page is in the frame, with its values marked. */
export async function showFrame() {
  const { page, frames } = store.state;
  const isNew = loading.page !== page;
  if (isNew) loading = { page, done: load(frames + page) };
  await loading.done;
  if (!positions || store.state.page !== page) return;
  const cells = [...walk(store.state.records)].filter((node) => node.place);
  marks = cells.map((cell) => ({ cell, target: positions.shown(cell.place) })).filter((mark) => mark.target);
  const seen = isNew ? marks.filter(({ target }) => target.getBoundingClientRect().height) : [];
  if (seen.length) reveal((seen.find(({ cell }) => cell.doubt) ?? seen[0]).target);
  draw();
}

async function load(path) {
  [positions, marks, pointed, held] = [null, [], null, null];
  delete frame.dataset.ready;
  draw();
  const old = frame.contentDocument;
  frame.contentWindow.location.replace(path);
  // The load event would wait for the last image.
  const isParsed = (now) => now && now !== old && now.URL.endsWith(path) && now.readyState !== "loading";
  do await new Promise((resolve) => setTimeout(resolve, 15));
  while (store.state.frames + loading.page === path && !isParsed(frame.contentDocument));
  if (store.state.frames + loading.page !== path) return;
  positions = new Positions(frame.contentDocument);
  listen(frame.contentDocument);
  applyPlain();
  frame.dataset.ready = loading.page;
}

function listen(page) {
  const under = (event) => positions.looseText(event.target, event.clientX, event.clientY) ?? event.target;
  for (const type of ["click", "auxclick", "submit", "dragstart"]) {
    page.addEventListener(type, (event) => event.target.closest?.("summary") || event.preventDefault(), true);
  }
  page.addEventListener("mousemove", (event) => point(event.buttons ? null : under(event)));
  page.documentElement.addEventListener("mouseleave", () => point(null));
  page.addEventListener("mousedown", () => page.getSelection().removeAllRanges());
  page.addEventListener("mouseup", (event) => {
    const isOnScrollbar = event.clientX >= page.documentElement.clientWidth;
    if (event.button === 0 && !isOnScrollbar) handlers.choose(selected() ?? under(event));
  });
  page.addEventListener("keydown", (event) =>
    moveByKey(event) ? event.preventDefault() : handlers.key(event),
  );
  for (const type of ["scroll", "load"]) page.addEventListener(type, draw, true);
  page.fonts.addEventListener("loadingdone", draw);
  new ResizeObserver(draw).observe(page.documentElement);
  for (const link of page.querySelectorAll("a")) link.draggable = false; // so that a link's text can be selected
}

function selected() {
  const selection = frame.contentDocument.getSelection();
  return selection.toString().trim() ? selection.getRangeAt(0).cloneRange() : null;
}

function point(target) {
  pointed = target && !["html", "body"].includes(target.localName) ? target : null;
  draw();
}

/** Keep a target outlined while its popover is open. */
export function hold(target) {
  [held, pointed] = [target, target ?? held];
  if (!target) frame.contentDocument?.getSelection()?.removeAllRanges();
  draw();
}

export function wider(target) {
  const around = target.nodeType ? target.parentElement : target.commonAncestorContainer;
  const holder = around?.nodeType === Node.TEXT_NODE ? around.parentElement : around;
  return holder && holder.localName !== "html" ? holder : target;
}

export function focusPage() {
  frame.contentWindow.focus();
  if (!pointed && positions) point(positions.stops().find((stop) => stop.getBoundingClientRect().top >= 0));
}

function moveByKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.shiftKey) return false;
  if (event.key === "Enter" && (selected() || pointed)) handlers.choose(selected() ?? pointed);
  else if (event.key === "ArrowUp" && pointed) {
    narrower.push(pointed);
    point(wider(pointed));
  } else if (event.key === "ArrowDown" && narrower.length) point(narrower.pop());
  else if (["ArrowRight", "ArrowLeft", "ArrowDown"].includes(event.key)) step(event.key !== "ArrowLeft");
  else return false;
  return true;
}

function step(isForward) {
  const asRange = (target) => {
    if (!target.nodeType) return target;
    const range = frame.contentDocument.createRange();
    range.selectNodeContents(target);
    return range;
  };
  const order = (stop) => asRange(stop).compareBoundaryPoints(Range.START_TO_START, asRange(pointed));
  const stops = positions.stops();
  const next = !pointed
    ? stops[0]
    : isForward
      ? stops.find((s) => order(s) > 0)
      : stops.findLast((s) => order(s) < 0);
  narrower = [];
  if (!next) return;
  reveal(next);
  point(next);
}

function reveal(target) {
  const box = target.getBoundingClientRect();
  if (box.top >= 0 && box.bottom <= frame.clientHeight) return;
  (target.nodeType ? target : target.startContainer.parentElement).scrollIntoView({
    block: "center",
    behavior: "instant",
  });
  const { top } = target.getBoundingClientRect();
  if (top < 0 || top > frame.clientHeight) frame.contentWindow.scrollBy(0, top - frame.clientHeight / 2);
}

/** Bring the first value under a path into view, and return what shows it. */
export function revealPath(path) {
  const mark = marks.find(({ cell }) => path.every((part, at) => cell.path[at] === part));
  if (mark) reveal(mark.target);
  return mark?.target ?? null;
}

/** The value that is marked at a choice already, if any. */
export function cellAt({ at, value }) {
  const isThere = ([start, end]) => at < end && start - at <= TAG_CHARACTERS;
  return marks.find(({ cell }) => cell.value === value && isThere(cell.place))?.cell;
}

/** Where a target is in the labeller's own window. */
export function boxOf(target) {
  const [inner, outer] = [target.getBoundingClientRect(), frame.getBoundingClientRect()];
  return new DOMRect(inner.x + outer.x, inner.y + outer.y, inner.width, inner.height);
}

export function togglePlain() {
  byId("plain").ariaPressed = byId("plain").ariaPressed !== "true";
  applyPlain();
}

function applyPlain() {
  const isPlain = byId("plain").ariaPressed === "true";
  const page = frame.contentDocument;
  for (const sheet of page.querySelectorAll("style, link[rel=stylesheet]")) sheet.disabled = isPlain;
  for (const name of ["style", "hidden"]) {
    const [from, to] = isPlain ? [name, `data-wrap-${name}`] : [`data-wrap-${name}`, name];
    for (const node of page.querySelectorAll(`[${from}]`)) {
      node.setAttribute(to, node.getAttribute(from));
      node.removeAttribute(from);
    }
  }
  draw();
}

function draw() {
  if (isDrawing) return;
  isDrawing = true;
  requestAnimationFrame(() => {
    isDrawing = false;
    const visible = marks
      .map((mark) => ({ ...mark, boxes: boxesOf(mark.target) }))
      .filter((mark) => mark.boxes.length);
    const named = new Set();
    const drawn = visible.flatMap(({ cell, boxes }) => {
      const name = nameOf(cell.path);
      const showsName = !named.has(name) && (visible.length <= MOST_NAMED || !store.state.isPreview);
      named.add(name);
      const kind = cell.doubt ? ".doubtful" : cell.isLabelled ? ".labelled" : "";
      return boxes.map((box, line) => {
        const tag = showsName && !line && element("span", {}, fieldOf(cell.path).at(-1));
        return outline(box, kind, { hue: hueOf(cell.path), "data-field": name }, tag);
      });
    });
    fill(byId("marks"), drawn);
    fill(byId("pointer"), (held ?? pointed) && boxesOf(held ?? pointed).map((box) => outline(box, "", {})));
  });
}

/** One box a line, for the lines in view. */
function boxesOf(target) {
  const whole = target.getBoundingClientRect();
  const isInView = (box) => box.width && box.height && box.bottom > 0 && box.top < frame.clientHeight;
  if (!isInView(whole) || target.nodeType) return [whole].filter(isInView);
  const lines = [];
  for (const box of [...target.getClientRects()].filter(isInView)) {
    const line = lines.find((one) => box.top < one.bottom - 4 && one.top < box.bottom - 4) ?? box.toJSON();
    if (!lines.includes(line)) lines.push(line);
    for (const side of ["left", "top"]) line[side] = Math.min(line[side], box[side]);
    for (const side of ["right", "bottom"]) line[side] = Math.max(line[side], box[side]);
  }
  return lines;
}

function outline({ left, top, right, bottom }, kind, properties, tag) {
  const box = element(`div.mark${kind}`, properties, tag);
  const sizes = { left: left - PADDING, top, width: right - left + 2 * PADDING, height: bottom - top };
  for (const [name, pixels] of Object.entries(sizes)) box.style[name] = `${pixels}px`;
  return box;
}

addEventListener("resize", draw);
