// The fields, the proposed fields, and the advice on what to do next.

import { actOrAsk, setType } from "./dialogs.js";
import { byId, button, counted, element, icon, iconButton, redraw } from "./dom.js";
import { act, hueOf, nameOf, shortName, showPage, store, walk } from "./store.js";

let renaming = Promise.resolve(true);

/** Resolves to whether the name that was being typed, if any, has been accepted. */
export function finishRenaming() {
  if (document.activeElement.matches("aside input")) document.activeElement.blur();
  return renaming;
}

/** The second click of a double click would land on the field that has moved up. */
const once = (onclick) => (event) => event.detail > 1 || onclick();

byId("kind-one").addEventListener("click", () => actOrAsk("list", { isList: false }));
byId("kind-list").addEventListener("click", () => actOrAsk("list", { isList: true }));
byId("keep-all").addEventListener("click", () =>
  act("keep", { names: store.state.proposals.map(({ name }) => name) }),
);

export function drawSidebar() {
  const { fields, proposals, isList, isPreview } = store.state;
  byId("own").hidden = isPreview;
  [byId("kind-one").ariaPressed, byId("kind-list").ariaPressed] = [!isList, isList];
  byId("proposed").hidden = !proposals.length;
  redraw(byId("fields"), !isPreview && fields.map(field));
  redraw(byId("proposals"), proposals.map(proposal));
  byId("missed").hidden = !store.state.sought.length;
  redraw(byId("sought"), store.state.sought.map(sought));
  const [kind, title, text, ...buttons] = advice();
  byId("advice").className = kind;
  const sign = { doubt: "doubt", failed: "doubt", done: "check" }[kind];
  redraw(byId("advice"), element("h3", {}, sign && icon(sign), title), element("p", {}, text), buttons);
}

function field({ path, several, isGroup, labels, type, hint }) {
  const name = nameOf(path);
  const values = [...walk(store.state.records)].filter((node) => node.value && nameOf(node.path) === name);
  const sample =
    values
      .slice(0, 8)
      .map(({ value, typed }) => typed ?? value)
      .join(" · ") || "not on this page";
  const toggle = iconButton(
    "list",
    `${name} has several values`,
    () => actOrAsk("several", { field: path, several: !several }),
    {
      "aria-pressed": several,
      "data-key": `several ${name}`,
    },
  );
  const made = entry(path, hueOf(path), !isGroup && sample, !isGroup && toggle, counted(labels, "label"));
  if (!isGroup) made.append(typeChooser(path, type, hint));
  return made;
}

function typeChooser(path, type, hint) {
  const name = nameOf(path);
  const onchange = ({ target }) => {
    setType(path, target.value);
    target.value = type; // until the server has accepted it
  };
  const properties = { "aria-label": `Type of ${name}`, "data-key": `type ${name}`, onchange };
  const options = store.state.types.map((one) => element("option", { selected: one === type }, one));
  return element(
    "div.row.type",
    {},
    element("select", properties, options),
    hint && button(".link", () => setType(path, hint), `Use ${hint}`),
  );
}

function proposal({ name, sample }) {
  const keep = iconButton("plus", `Keep ${name}`, once(() => act("keep", { names: [name] })));
  return entry([name], store.state.isPreview && hueOf([name]), sample || "not on this page", keep);
}

function sought({ name, why }) {
  const drop = iconButton("cross", `Drop ${name}`, once(() => act("drop", { field: [name] })));
  return element("li", { title: why }, element("span"), element("b", {}, name), drop, element("span.sample", {}, why));
}

function entry(path, hue, sample, tool, title) {
  const name = nameOf(path);
  const input = element("input", {
    value: path.at(-1),
    "aria-label": `Rename ${name}`,
    spellcheck: "false",
    "data-key": `name ${name}`,
  });
  // A name that was put back after a redraw raises no change event.
  const rename = () => {
    const typed = input.value;
    if (input.dataset.isReplaced || typed === input.defaultValue) return;
    input.value = input.defaultValue;
    renaming = act("rename", { field: path, name: typed }).then(({ error }) => {
      renaming = Promise.resolve(true);
      return !error;
    });
  };
  input.addEventListener("blur", rename);
  input.addEventListener("keydown", (event) => event.key === "Enter" && rename());
  return element(
    path.length > 1 ? "li.inner" : "li",
    { title },
    element(hue === false ? "span" : "span.dot", { hue }),
    input,
    element(
      "div.row",
      {},
      tool,
      iconButton("cross", `Drop ${name}`, once(() => act("drop", { field: path }))),
    ),
    sample && element("span.sample", {}, sample),
  );
}

export function confirmPage() {
  if (store.state.fields.length) act("confirm", { path: [] });
}

export function showNextPage() {
  if (store.state.next !== null) showPage(store.state.next);
}

function advice() {
  const { failure, fields, isPreview, isList, pages, page, next, activity, records } = store.state;
  const { isDisputed, isStale } = store.state;
  const keyed = (selector, onclick, text, key) => {
    const made = button(selector, onclick, text, element("kbd", {}, key));
    made.dataset.key = "advice";
    return made;
  };
  const sentence = (doubt) => `${doubt[0].toUpperCase()}${doubt.slice(1)}.`;
  if (isStale)
    return [
      "doubt",
      "This page has changed",
      sentence(pages[page].doubt),
      button(".primary", () => act("renew"), "Bring the labels up to date"),
    ];
  if (failure)
    return ["failed", "That does not work yet", failure, keyed("", () => act("undo"), "Undo", "Ctrl+Z")];
  if (store.state.sought.length)
    return ["doubt", `Click the value of “${store.state.sought[0].name}”`, "It was not found for sure. Drop it if this site does not have it."];
  if (isPreview)
    return [
      "",
      "Start from these, or click a value",
      "Rename and drop the proposed fields, then save. Or click what you want on the page, and name it.",
    ];
  if (!fields.length)
    return [
      "",
      "Click a value on the page",
      "Or select part of a text. Name the field, and the labeller finds it on the other pages. On a list, label the first two records.",
    ];
  if (pages[page].doubt) {
    const help = isDisputed
      ? "Check the labels of this field, or label it on another page."
      : store.state.count
        ? "Click its cell to correct it or to say that it is right."
        : "Click the values on the page, unless it has none.";
    return [
      "doubt",
      "Check this page",
      `${sentence(pages[page].doubt)} ${help}`,
      !isDisputed && keyed(".primary", confirmPage, "This page is right", "C"),
      next !== null && button("", showNextPage, "Go to the next doubtful page"),
    ];
  }
  if (isList && records.length < 2 && pages[page].isLabelled)
    return ["", "Label a second record", "Two records show where each one begins and ends."];
  if (next !== null)
    return [
      "doubt",
      "Worth labelling next",
      `${shortName(next)}\n${sentence(pages[next].doubt)}`,
      keyed(".primary", showNextPage, "Open that page", "N"),
    ];
  if (store.state.anotherRecord)
    return [
      "",
      "Is this page a list?",
      `Each page gives one record, but this one has more like it, such as “${store.state.anotherRecord}”. Label a second if you want them all.`,
    ];
  if (pages.length === 1 || activity)
    return [
      "",
      activity ? "Looking for more pages" : "No other page to try it on",
      "Pages of the same kind show whether the rules hold. The + beside the address opens one.",
    ];
  const unchecked = fields.find(({ isGroup, labels }) => !isGroup && !labels);
  if (unchecked)
    return [
      "",
      "No page raises a doubt",
      `But “${nameOf(unchecked.path)}” has no label to hold it to. If this page is right, say so.`,
      keyed("", confirmPage, "This page is right", "C"),
    ];
  return [
    "done",
    "More labels would change nothing",
    `None of the ${pages.length} pages raises a doubt. Add another field, or save.`,
  ];
}
