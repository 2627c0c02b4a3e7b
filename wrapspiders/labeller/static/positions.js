// Between a page's source offsets and its nodes, by the marks that display.py has put in it.

const INLINE = new Set(
  `a abbr acronym b bdi bdo big cite code data del dfn em font i img ins kbd label mark nobr q s samp small span
   strike strong sub sup time tt u var wbr`.split(/\s+/),
);
const WORDED_ATTRIBUTES = ["title", "alt", "datetime", "content", "aria-label", "value"];

export class Positions {
  #anchors = [];
  #starts = new Map();

  constructor(document) {
    this.document = document;
    const walker = document.createTreeWalker(document);
    let offset = null;
    for (let node; (node = walker.nextNode());) {
      if (node.nodeType === Node.COMMENT_NODE) offset = /^\d+$/.test(node.data) ? Number(node.data) : null;
      else if (node.nodeType === Node.TEXT_NODE && offset !== null) {
        this.#add(node, offset, offset + node.length);
        offset = null;
      } else if (node.dataset?.wrap) this.#add(node, ...node.dataset.wrap.split(" ").map(Number));
    }
    this.#anchors.sort((one, other) => one.start - other.start);
  }

  #add(node, start, end) {
    this.#anchors.push({ node, start, end, isText: node.nodeType === Node.TEXT_NODE });
    this.#starts.set(node, start);
  }

  /** What shows a stretch of the source: a range of text or, for an attribute, its element. */
  shown([start, end]) {
    const from = Math.max(this.#lastFrom(start), 0);
    const holder = this.#anchors[from];
    if (holder && !holder.isText && end <= holder.end) return holder.node;
    const texts = this.#anchors
      .slice(from, this.#lastFrom(end - 1) + 1)
      .filter((anchor) => anchor.isText && anchor.end > start);
    if (!texts.length) return null;
    const [first, last, range] = [texts[0], texts.at(-1), this.document.createRange()];
    range.setStart(first.node, Math.max(start - first.start, 0));
    range.setEnd(last.node, Math.min(end - last.start, last.node.length));
    return range;
  }

  #lastFrom(offset) {
    let [low, high] = [0, this.#anchors.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#anchors[middle].start <= offset) low = middle + 1;
      else high = middle;
    }
    return low - 1;
  }

  /** The values that a range or an element offers, each as {kind, value, at}. */
  choices(target) {
    const isRange = !target.nodeType;
    const range = isRange ? target : this.document.createRange();
    if (!isRange) range.selectNodeContents(target);
    const around = isRange ? range.startContainer.parentElement : target;
    const near = (selector) =>
      around.closest(selector) ??
      (isRange || around.querySelectorAll(selector).length > 1 ? null : around.querySelector(selector));
    const attribute = (kind, owner, name) => ({
      kind,
      value: owner?.getAttribute(name),
      at: this.#starts.get(owner),
    });
    return [
      { kind: "Text", ...this.#text(range) },
      attribute("Image", near("[data-wrap-image]"), "data-wrap-image"),
      attribute("Link", near("[data-wrap-link]"), "data-wrap-link"),
      ...(isRange ? [] : WORDED_ATTRIBUTES.map((name) => attribute(name, target, name))),
    ].filter((choice) => choice.value);
  }

  /** The text as the source spells it, which `innerText` does not give where CSS changes the letters. */
  #text(range) {
    const walker = this.document.createTreeWalker(range.commonAncestorContainer);
    let [value, at, block] = ["", null, null];
    for (let node = walker.currentNode; node; node = walker.nextNode()) {
      if (!range.intersectsNode(node)) continue;
      if (node.localName === "br") value += " ";
      if (node.nodeType !== Node.TEXT_NODE || node.parentElement.localName === "style") continue;
      const from = node === range.startContainer ? range.startOffset : 0;
      const piece = node.data.slice(from, node === range.endContainer ? range.endOffset : undefined);
      if (at === null && piece.trim()) {
        at =
          (this.#starts.get(node) ?? this.#starts.get(node.parentElement) ?? 0) + from + piece.search(/\S/);
      }
      value += (block === blockOf(node) ? "" : " ") + piece;
      block = blockOf(node);
    }
    return { value: value.trim().replace(/\s+/g, " "), at };
  }

  /** The run of text at a point, if it stands beside other elements and so has none of its own. */
  looseText(parent, x, y) {
    if (!parent.childElementCount) return null;
    return this.#runs(parent).find((range) =>
      [...range.getClientRects()].some(
        (box) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom,
      ),
    );
  }

  #runs(parent) {
    const runs = [];
    let range = null;
    for (const node of parent.childNodes) {
      if (node.nodeType === Node.ELEMENT_NODE) range = null;
      if (node.nodeType !== Node.TEXT_NODE) continue;
      if (!range) {
        range = this.document.createRange();
        range.setStart(node, 0);
        runs.push(range);
      }
      range.setEnd(node, node.length);
    }
    return runs.filter((run) => run.toString().trim());
  }

  /** All that the arrow keys can reach, in the order of the page. */
  stops() {
    const stops = [];
    for (const node of this.document.querySelectorAll("body, body *:not(style)")) {
      const runs = this.#runs(node);
      if (!node.checkVisibility({ visibilityProperty: true })) continue;
      if (node.localName === "img" || (runs.length && !node.childElementCount)) stops.push([node, node]);
      else stops.push(...runs.map((run) => [run, run.startContainer]));
    }
    return stops
      .sort((one, other) => this.#starts.get(one[1]) - this.#starts.get(other[1]))
      .map(([stop]) => stop);
  }
}

function blockOf(node) {
  let block = node.parentElement;
  while (INLINE.has(block.localName)) block = block.parentElement;
  return block;
}
