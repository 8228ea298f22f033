// What to try next, and what has been seen so far.

import { control } from "./controls.js";
import { button, byId, node, whenChanged } from "./dom.js";
import { showTab } from "./tabs.js";

export const drawGuide = whenChanged(({ title, text, look_at, shortcut, sights }) => {
  byId("guide").replaceChildren(
    node("p", { className: "eyebrow" }, "Try this next"),
    node("h2", {}, title),
    node("p", {}, text),
    shortcut ? button(shortcut.label, () => control(shortcut.action, shortcut.body), "primary") : "",
    node("ol", { className: "sights" }, ...sights.map(sight)),
  );
  // Someone who is working the controls is left to it.
  if (document.body.dataset.tab !== "controls") showTab(look_at);
});

const sight = ({ name, seen }) => node("li", { className: seen ? "seen" : "" }, name);
