// The dialogs: saving, opening another address, and the list of keys.

import { button, byId, element, fill, toast } from "./dom.js";
import { act } from "./store.js";

const KEYS = [
  [["F"], "Go to the page"],
  [["←", "→"], "On the page: the previous or the next text or image"],
  [["↑", "↓"], "On the page: the element around it, and back"],
  [["Enter"], "Label what is outlined or selected"],
  [["T"], "Go to the table; the arrows move, Enter corrects"],
  [["Delete"], "In the table: the value is absent"],
  [["C"], "This page is right"],
  [["N"], "The next page worth labelling"],
  [["[", "]"], "The previous or the next page"],
  [["P"], "The page without its styles"],
  [["Ctrl", "Z"], "Undo; with Shift, redo"],
  [["Ctrl", "S"], "Save"],
  [["Esc"], "Cancel"],
];

const dialog = byId("dialog");

/** Resolves to whether the main button was pressed. */
function ask(title, children, main, ...others) {
  const buttons = element(
    "div.row",
    {},
    others,
    element("button.primary", { value: "yes", autofocus: !children.some((child) => child.autofocus) }, main),
  );
  fill(
    dialog,
    element("form", { method: "dialog" }, element("h2", { id: "dialog-title" }, title), children, buttons),
  );
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true }),
  );
}

const cancel = () => button("", () => dialog.close(), "Cancel");

const terms = (pairs) =>
  element(
    "dl",
    {},
    pairs.flatMap(([term, meaning]) => [element("dt", {}, term), element("dd", {}, meaning)]),
  );

/** Like `act`, for a change that may drop labels: that takes the user's consent. */
export async function actOrAsk(action, values) {
  const { loss } = await act(action, values);
  if (loss && (await ask("Drop these labels?", [element("p", {}, loss)], "Drop them", cancel())))
    await act(action, { ...values, isSure: true });
}

/** Where the pages leave a format open, the user settles it. */
export async function setType(field, type) {
  const { open, choices } = await act("type", { field, type });
  if (!choices) return;
  const radios = Object.keys(choices).map((value, number) =>
    element("input", { type: "radio", name: "format", value, checked: number === 0 }),
  );
  const labels = radios.map((radio) => element("label.row", {}, radio, choices[radio.value]));
  if (!(await ask(`What does “${open}” mean?`, labels, "Use that", cancel()))) return;
  const [, option] = radios.find((radio) => radio.checked).value.split(":");
  await setType(field, `${type}:${option}`);
}

export async function save(replace = false) {
  const { existing, warnings, saved } = await act("save", { replace });
  if (existing) {
    const title = ["Save it like this?", "Replace this file?"][existing.length] ?? "Replace these files?";
    const files = existing.map((file) => element("code", {}, file));
    const notes = warnings.map((warning) => element("p.note", {}, warning));
    if (await ask(title, [...files, ...notes], existing.length ? "Replace" : "Save anyway", cancel()))
      await save(true);
  } else if (saved) {
    const copy = () => navigator.clipboard.writeText(saved.command).then(() => toast("Copied."));
    const files = terms([
      ["Wrapper", element("code", {}, saved.wrapper)],
      ["Examples", element("code", {}, saved.examples)],
    ]);
    ask(
      "Saved",
      [files, element("p", {}, "Run it with:"), element("pre", {}, saved.command)],
      "Done",
      button("", copy, "Copy the command"),
    );
  }
}

export async function addPage() {
  const url = element("input", {
    type: "url",
    required: true,
    autofocus: true,
    placeholder: "https://",
    "aria-label": "Address",
  });
  if (await ask("Open another page of this kind", [url], "Open", cancel())) act("open", { url: url.value });
}

export function showKeys() {
  ask(
    "Keys",
    [terms(KEYS.map(([keys, meaning]) => [keys.map((key) => element("kbd", {}, key)), meaning]))],
    "Close",
  );
}
