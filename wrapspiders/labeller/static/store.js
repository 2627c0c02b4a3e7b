// The state lives on the server. Every request returns all of it, and requests go one at a time.

import { toast } from "./dom.js";

const HUES = [275, 160, 15, 235, 325, 125, 200, 50];
const POLL_MS = 500;

const token = new URLSearchParams(location.search).get("token");
const listeners = [];
let queue = Promise.resolve();
let pollTimer;

// Of the `unanswered` requests, the `pending` ones may change the labels.
export const store = { state: null, unanswered: 0, pending: 0 };

/** The listener is told whether there is anything new to draw. */
export const subscribe = (listener) => listeners.push(listener);

const notify = (hasChanged) => listeners.forEach((listener) => listener(hasChanged));

/** Resolves to the reply. The page and the revision are those that the user was looking at. */
export function request(action, values = {}) {
  const { page = Number(location.hash.slice(1)) || 0, revision } = store.state ?? {};
  const isWork = action !== "state";
  store.unanswered += 1;
  store.pending += isWork;
  notify(false);
  queue = queue.then(async () => {
    const reply = await post(action, {
      page: isWork ? page : (store.state?.page ?? page),
      revision,
      ...values,
    });
    const hasChanged = Boolean(reply.state) && JSON.stringify(reply.state) !== JSON.stringify(store.state);
    store.unanswered -= 1;
    store.pending -= isWork;
    store.state = reply.state ?? store.state;
    notify(hasChanged);
    clearTimeout(pollTimer);
    if (reply.state?.activity) pollTimer = setTimeout(() => request("state"), POLL_MS);
    return reply;
  });
  return queue;
}

/** Like `request`, and shows the error if there is one. */
export async function act(action, values) {
  const reply = await request(action, values);
  if (reply.error) toast(reply.error);
  return reply;
}

export const showPage = (page) => act("state", { page });

async function post(action, body) {
  try {
    const headers = { "X-Token": token, "Content-Type": "application/json" };
    const response = await fetch(`/api/${action}`, { method: "POST", headers, body: JSON.stringify(body) });
    if (response.status >= 500) return { error: "That failed; the terminal says why. Your labels are kept." };
    return await response.json();
  } catch {
    return { error: "The labeller has stopped. Your labels are kept: run the command again, without --fresh." };
  }
}

export const fieldOf = (path) => path.filter((step) => typeof step === "string");

export const nameOf = (path) => fieldOf(path).join(".");

export function hueOf(path) {
  const number = store.state.fields.findIndex((field) => nameOf(field.path) === nameOf(path));
  return HUES[Math.max(number, 0) % HUES.length];
}

/** The records, lists and values of a page, parents first. */
export function* walk(nodes) {
  for (const node of nodes) {
    yield node;
    yield* walk(node.fields ?? node.items ?? []);
  }
}

/** A page's name without the site or the folder that all pages share. */
export function shortName(number) {
  const { name } = store.state.pages[number];
  const shared = name.match(/^https?:\/\/[^/]+(?=\/)|^.*[\\/]/)?.[0] ?? "";
  return store.state.pages.every((page) => page.name.startsWith(shared)) ? name.slice(shared.length) : name;
}
