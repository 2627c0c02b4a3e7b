// Ties the parts together: the top bar, the keys, and drawing after each change.

import { addPage, save, showKeys } from "./dialogs.js";
import { byId, element, fill } from "./dom.js";
import { focusPage, handlers, showFrame, togglePlain } from "./frame.js";
import { choose, closePopover, finishTyping } from "./popover.js";
import { confirmPage, drawSidebar, finishRenaming, showNextPage } from "./sidebar.js";
import { act, showPage, store, subscribe } from "./store.js";
import { drawTable, focusTable } from "./table.js";

function turn(step) {
  const { page, pages } = store.state;
  closePopover();
  showPage((page + step + pages.length) % pages.length);
}

/** What is being typed is part of what is saved. If it is refused, nothing is. */
async function finishAndSave() {
  if ((await finishRenaming()) && (await finishTyping())) save();
}

const BUTTONS = {
  previous: () => turn(-1),
  following: () => turn(1),
  "add-page": addPage,
  plain: togglePlain,
  undo: () => act("undo"),
  redo: () => act("redo"),
  help: showKeys,
  save: finishAndSave,
};
const KEYS = {
  "[": BUTTONS.previous,
  "]": BUTTONS.following,
  "?": showKeys,
  c: confirmPage,
  f: focusPage,
  n: showNextPage,
  p: togglePlain,
  t: focusTable,
};

function commandOf(event) {
  const key = event.key.toLowerCase();
  const isTyping = event.target.ownerDocument === document && event.target.matches("input, select");
  if (key === "escape") return closePopover;
  if ((event.ctrlKey || event.metaKey) && !event.altKey) {
    if (key === "s") return BUTTONS.save;
    return isTyping ? null : { z: event.shiftKey ? BUTTONS.redo : BUTTONS.undo, y: BUTTONS.redo }[key];
  }
  if (isTyping) return null;
  if (byId("popover").hidden) return KEYS[key];
  const answer = /^\d$/.test(key) && byId("popover").querySelector(`[data-shortcut="${key}"]`);
  return answer && (() => answer.click());
}

function onKey(event) {
  const command = !byId("dialog").open && commandOf(event);
  if (!command) return;
  event.preventDefault();
  command();
}

function drawBar() {
  const { pages, page, canUndo, canRedo, isSaved, rules } = store.state;
  const sign = ({ doubt, isLabelled }) => (doubt ? "  ?" : isLabelled ? "  ✓" : "");
  fill(
    byId("pages"),
    pages.map((one, number) => element("option", { selected: number === page }, one.name + sign(one))),
  );
  [byId("undo").disabled, byId("redo").disabled, byId("save").disabled] = [!canUndo, !canRedo, !rules];
  byId("save").textContent = isSaved ? "Saved" : "Save";
  history.replaceState(null, "", `#${page}`);
}

subscribe((hasChanged) => {
  byId("activity").textContent = store.pending ? "Learning" : (store.state?.activity ?? "");
  if (hasChanged) for (const draw of [drawBar, drawSidebar, drawTable, showFrame]) draw();
  document.body.ariaBusy = store.unanswered > 0 || !store.state || Boolean(store.state.activity);
});

for (const [id, onclick] of Object.entries(BUTTONS)) byId(id).addEventListener("click", onclick);
byId("pages").addEventListener("change", (event) => showPage(event.target.selectedIndex));
document.addEventListener("keydown", onKey);
document.addEventListener("pointerdown", (event) => event.target.closest("#popover, #save") || closePopover());
Object.assign(handlers, { choose, key: onKey });
act("state");
