// The popovers: to name a chosen value, and to judge or correct one that the wrapper has found.

import { button, byId, element, fill, icon, iconButton, keyed, toast } from "./dom.js";
import { boxOf, cellAt, choicesOf, focusPage, hold, revealPath, showFrame, wider } from "./frame.js";
import { act, hueOf, nameOf, request, showPage, store } from "./store.js";

const MARGIN = 8;
const MOST_CHIPS = 12;

const popover = byId("popover");
let submit = () => {};
let isTyping = () => false;
let refocus = () => {};
let correcting = null; // the value that the next choice on the page replaces

popover.addEventListener("submit", (event) => {
  event.preventDefault();
  submit();
});

/** Send what is typed in the popover. Resolves to whether that has left nothing open. */
export async function finishTyping() {
  if (popover.hidden) return true;
  await (isTyping() ? submit() : closePopover());
  return popover.hidden;
}

export function closePopover() {
  const hadFocus = popover.contains(document.activeElement);
  popover.hidden = byId("correcting").hidden = true;
  correcting = null;
  hold(null);
  if (hadFocus) refocus();
}

function show(box, ...children) {
  fill(popover, ...children);
  popover.hidden = false;
  const { offsetWidth: width, offsetHeight: height } = popover;
  const stage = byId("stage").getBoundingClientRect();
  const fitsBeside = box.top < stage.bottom && box.right + width + 4 * MARGIN < stage.right;
  const below =
    box.bottom + height + 2 * MARGIN < innerHeight ? box.bottom + MARGIN : box.top - height - MARGIN;
  const [left, top] = fitsBeside ? [box.right + 3 * MARGIN, box.top - 2 * MARGIN] : [box.left, below];
  const clamp = (value, most) => `${Math.max(MARGIN, Math.min(value, most - MARGIN))}px`;
  Object.assign(popover.style, {
    left: clamp(left, innerWidth - width),
    top: clamp(top, innerHeight - height),
  });
  const first = popover.querySelector("[data-first]");
  first.focus();
  first.select?.();
}

/** Close at once, so that the user can go on; the popover comes back if there is something to say. */
async function send(action, values) {
  closePopover();
  const reply = await request(action, values);
  if (reply.error) {
    popover.querySelector(".failure")?.remove();
    popover.append(element("p.failure", { role: "alert" }, reply.error));
    popover.hidden = false;
    popover.querySelector("[data-first]").focus();
  }
  return reply;
}

/** The user has clicked an element or selected some text. */
export function choose(target) {
  const choices = ["html", "body"].includes(target.localName) ? [] : choicesOf(target);
  const cell = correcting;
  closePopover();
  if (!choices.length) return;
  hold(target);
  refocus = focusPage;
  if (!cell) return showNaming(target, choices);
  const kind = kindOf(fieldAt(cell.path).attribute);
  const choice = choices.find((one) => one.kind === kind) ?? (kind === "Text" && choices[0]);
  closePopover();
  if (choice) act("correct", { path: cell.path, value: choice.value, at: choice.at });
  else {
    toast(`That has no ${kind.toLowerCase()}.`);
    startCorrecting(cell);
  }
}

const fieldAt = (path) => store.state.fields.find((field) => nameOf(field.path) === nameOf(path));

/** Which of an element's choices a field takes, by the attribute that its values stand in. */
function kindOf(attribute) {
  if (attribute === "href") return "Link";
  if (/src/.test(attribute)) return "Image";
  return ["title", "alt", "datetime", "aria-label"].includes(attribute) ? attribute : "Text";
}

function showNaming(target, choices) {
  const fields = store.state.fields.filter((field) => !field.isGroup);
  const sought = store.state.sought.map(({ name }) => ({ path: name.split(".") }));
  const offered = [...sought, ...(store.state.isPreview ? [] : fields)];
  const name = element("input", {
    "aria-label": "Field name",
    placeholder: "Field name, such as price",
    list: "names",
    "data-first": true,
  });
  const value = element("input", { "aria-label": "Value" });
  const several = element("input", { type: "checkbox" });
  const kinds = choices.map((choice) => button("", () => select(choice), choice.kind));
  const reject = button(".link", () => send("remove", { path: cellAt(chosen).path }), "Not this");
  let chosen;

  function select(choice) {
    const known = cellAt(choice);
    const proposed = store.state.proposals.find(({ sample }) => sample === choice.value);
    if (name.value === name.defaultValue)
      name.value = name.defaultValue = known ? nameOf(known.path) : (proposed?.name ?? "");
    [chosen, value.value, reject.hidden] = [choice, choice.value, !known];
    kinds.forEach((kind, number) => (kind.ariaPressed = choices[number] === choice));
    name.focus();
  }

  async function pick(answer = "") {
    const typed = name.value.trim();
    const field = fields.find((one) => nameOf(one.path) === typed)?.path ?? typed.split(".");
    const reply = await send("pick", {
      field,
      value: value.value,
      at: chosen.at,
      several: several.checked,
      answer,
    });
    if ("taken" in reply) showQuestion(target, typed, reply.taken, pick);
  }

  function chip({ path }) {
    const onclick = () => {
      name.value = nameOf(path);
      pick();
    };
    return button(".chip", onclick, element("span.dot", { hue: hueOf(path) }), nameOf(path));
  }

  select(choices[0]);
  [submit, isTyping] = [pick, () => name.value.trim()];
  show(
    boxOf(target),
    choices.length > 1 && element("div.segments", { role: "group", "aria-label": "Take" }, kinds),
    element(
      "div.row",
      {},
      value,
      iconButton("widen", "Take the element around it", () => choose(wider(target))),
    ),
    element("div.row", {}, name, element("button.primary", {}, "Label")),
    element(
      "datalist",
      { id: "names" },
      offered.map(({ path }) => element("option", { value: nameOf(path) })),
    ),
    offered.length > 0 && element("div.row.wrapping", {}, offered.slice(0, MOST_CHIPS).map(chip)),
    element(
      "div.row",
      {},
      element("label.row.faint", {}, several, "One of several values"),
      element("span.end", {}, reject),
    ),
  );
}

function showQuestion(target, name, taken, pick) {
  const answers = [
    ["record", "In the next record", "The page is a list, such as search results."],
    ["value", "Another value", "The field has several values in one record."],
    ["replace", "A correction", "It replaces the earlier label."],
  ].map(([answer, title, hint], number) =>
    element(
      "button.answer",
      {
        type: "button",
        onclick: () => pick(answer),
        "data-shortcut": number + 1,
        "data-first": number === 0,
      },
      element("kbd", {}, `${number + 1}`),
      element("span", {}, title, element("small", {}, hint)),
    ),
  );
  hold(target);
  [submit, isTyping] = [() => toast("Answer this first, or press Esc."), () => true];
  show(
    boxOf(target),
    element("h3", {}, `${name} is already “${taken.slice(0, 80)}”. What is this one?`),
    answers,
  );
}

/** The user has chosen a value, a list or a record in the table. */
export async function judge(page, node, key) {
  const box = keyed(key).getBoundingClientRect();
  closePopover();
  if (page !== store.state.page) await showPage(page);
  await showFrame();
  hold(revealPath(node.path));
  refocus = () => keyed(key)?.focus();
  const { path } = node;
  const isItem = typeof path.at(-1) === "number";
  const takesValue = !node.fields && !fieldAt(path).isGroup;
  const value = element("input", {
    "aria-label": "Value",
    value: node.offer || node.value,
    placeholder: "Type the value",
    "data-first": true,
  });
  const action = (name, title, ...children) =>
    element(
      "button",
      { type: "button", onclick: () => send(name, { path }), "data-first": name === "confirm" },
      ...children,
      title,
    );
  submit = () => send("correct", { path, value: value.value });
  isTyping = () => value.value !== value.defaultValue;
  show(
    box,
    element(
      "h3.row",
      {},
      element("span.dot", { hue: hueOf(path) }),
      nameOf(path) || `Record ${path[0] + 1}`,
      node.isLabelled && button(".link.end", () => send("forget", { path }), "Forget the label"),
    ),
    node.doubt && element("p.note", {}, `It ${node.doubt}.`),
    takesValue &&
      element("div.row", {}, value, element("button.primary", {}, node.items ? "Add" : "Correct")),
    element(
      "div.row.wrapping",
      {},
      action("confirm", "Right", icon("check")),
      action("remove", node.fields && isItem ? "Not a record" : isItem ? "Remove" : "Absent", icon("cross")),
      isItem && action("end", "The list ends here"),
      takesValue && button("", () => startCorrecting(node), "Pick on the page"),
    ),
  );
}

function startCorrecting(node) {
  closePopover();
  correcting = node;
  Object.assign(byId("correcting"), {
    hidden: false,
    textContent: `Click or select the right ${nameOf(node.path)}. Esc cancels.`,
  });
  focusPage();
}
