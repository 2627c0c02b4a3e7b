// The table of records: of all pages, of this page, or the rules instead.

import { byId, counted, element, redraw } from "./dom.js";
import { judge } from "./popover.js";
import { act, hueOf, nameOf, shortName, showPage, store, walk } from "./store.js";

const MOST_ITEMS = 6;

const holder = byId("table");
const tabs = [...document.querySelectorAll("[data-tab]")];
let tab = "all";
let drawnRevision; // a label may move its page to another place in the table

for (const button of tabs) {
  button.addEventListener("click", () => {
    tab = button.dataset.tab;
    drawTable();
  });
}

export function drawTable() {
  const { fields, rules, table, page, records, count, pages } = store.state;
  for (const button of tabs) button.ariaPressed = button.dataset.tab === tab;
  tabs[0].textContent = `All pages (${pages.length})`;
  tabs[1].textContent = store.state.isList ? `This page (${count})` : "This page";
  if (!fields.length)
    return redraw(holder, element("p", {}, "The records appear here once a value is labelled."));
  if (tab === "rules") return redraw(holder, element("pre", { tabindex: 0 }, rules));
  const columns = fields.filter(({ path }) => path.length === 1);
  const headings = columns.map(({ path }) =>
    element("th", { scope: "col" }, element("span.dot", { hue: hueOf(path) }), path[0]),
  );
  const lead = [tab === "all" && "Page", store.state.isList && "#"].filter(Boolean);
  const head = element(
    "thead",
    {},
    element(
      "tr",
      {},
      lead.map((text) => element("th.faint", { scope: "col" }, text)),
      headings,
    ),
  );
  const groups = tab === "all" ? table : [{ page, records, count }];
  redraw(
    holder,
    element(
      "table",
      {},
      head,
      groups.map((group) => body(group, columns.length)),
    ),
  );
  if (store.state.revision !== drawnRevision) holder.querySelector("tbody.current")?.scrollIntoView({ block: "nearest" });
  drawnRevision = store.state.revision;
  (holder.querySelector(".cell:focus") ?? holder.querySelector(".cell"))?.setAttribute("tabindex", 0);
}

function body({ page, records, count }, width) {
  const { isList, pages } = store.state;
  const rows = records.map((record) =>
    element(
      "tr",
      {},
      isList && element("th", {}, cell(page, record, `${record.path[0] + 1}`)),
      record.fields.map((node) => element("td", {}, content(page, node))),
    ),
  );
  if (!rows.length)
    rows.push(
      element(
        "tr",
        {},
        element("td", { colspan: width + 1 }, element("span.cell.missing", {}, "no records")),
      ),
    );
  if (tab === "all") {
    const isEmpty = pages[page].doubt && ![...walk(records)].some((node) => node.doubt);
    const title = [pages[page].name, isList && counted(count, "record"), pages[page].doubt]
      .filter(Boolean)
      .join("\n");
    const properties = { tabindex: -1, title, "data-key": `page ${page}`, onclick: () => showPage(page) };
    const link = element(`button.cell${isEmpty ? ".doubtful" : ""}`, properties, shortName(page));
    rows[0].prepend(element("th", { scope: "rowgroup", rowspan: rows.length }, link));
  }
  return element(
    tab === "all" && page === store.state.page ? "tbody.current" : "tbody",
    { "data-page": page },
    rows,
  );
}

function content(page, node) {
  if (node.fields)
    return element(
      "div.values",
      {},
      node.fields.map((child) => content(page, child)),
    );
  if (!node.items?.length || node.typed) return cell(page, node, node.typed ?? node.value);
  const last = node.items.at(-1);
  const shown = node.items.filter((item, at) => tab === "this" || at < MOST_ITEMS || item.doubt || item === last);
  const more = node.count - shown.length;
  const isNested = Boolean(node.items[0].fields);
  const item = (one) =>
    isNested
      ? element("div.values", {}, cell(page, one, `${one.path.at(-1) + 1}.`), content(page, one))
      : content(page, one);
  return element(
    `div.values${isNested ? ".nested" : ""}`,
    {},
    shown.slice(0, -1).map(item),
    more > 0 && cell(page, { ...node, isLabelled: false, doubt: "" }, `+${more}`),
    item(last),
    node.doubt && cell(page, node, "…"),
  );
}

function cell(page, node, text) {
  const key = JSON.stringify([page, ...node.path]);
  const isValue = !node.fields;
  const kinds = [
    node.doubt ? ".doubtful" : node.isLabelled && isValue && ".labelled",
    !(text && isValue) && ".missing",
    !node.isGiven && ".lost",
  ];
  const onkeydown = (event) => {
    if (["Delete", "Backspace"].includes(event.key)) act("remove", { page, path: node.path });
  };
  const properties = {
    tabindex: -1,
    title: [text, node.typed && node.value && `on the page: ${node.value}`, node.doubt && `${nameOf(node.path)} ${node.doubt}`].filter(Boolean).join("\n"),
    "data-key": key,
    "data-field": nameOf(node.path),
    onclick: () => judge(page, node, key),
    onkeydown,
  };
  return element(
    `button.cell${kinds.filter(Boolean).join("")}`,
    properties,
    text ?? (node.doubt ? "missing" : node.isLabelled ? "absent" : "—"),
  );
}

export const focusTable = () => holder.querySelector("[tabindex='0']")?.focus();

holder.addEventListener("keydown", (event) => {
  const cells = [...holder.querySelectorAll("button.cell")];
  const from = cells.indexOf(event.target);
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (from < 0 || !step) return;
  event.preventDefault();
  const onward = step > 0 ? cells.slice(from + 1) : cells.slice(0, from).reverse();
  const isBelowOrAbove = (other) =>
    other.dataset.field === event.target.dataset.field && other.closest("tr") !== event.target.closest("tr");
  const next = ["ArrowUp", "ArrowDown"].includes(event.key) ? onward.find(isBelowOrAbove) : onward[0];
  if (!next) return;
  [event.target.tabIndex, next.tabIndex] = [-1, 0];
  next.focus();
});
