// What to try next, what has been seen so far, and the other ways to buy.

import { control } from "./controls.js";
import { button, byId, node, whenChanged } from "./dom.js";
import { showTab } from "./tabs.js";

const WAYS = { card: "by card", stars: "in Stars", web: "on the web" };

/** `onPhone` has the shortcuts that open something, which need no request. */
export function guideWith(onPhone) {
  const take = ({ action, body }) => (onPhone[action] ? onPhone[action]() : control(action, body));
  return whenChanged(({ title, text, look_at, shortcut, sights, ways }) => {
    byId("guide").replaceChildren(
      node("p", { className: "eyebrow" }, "Try this next"),
      node("h2", {}, title),
      node("p", {}, text),
      shortcut ? button(shortcut.label, () => take(shortcut), "primary") : "",
      node("ol", { className: "sights" }, ...sights.map(sight)),
      ways ? otherWays(ways) : "",
    );
    // Someone who is working the controls is left to it.
    if (document.body.dataset.tab !== "controls") showTab(look_at);
  });
}

const sight = ({ name, seen }) => node("li", { className: seen ? "seen" : "" }, name);

function otherWays({ others, afresh }) {
  const [first, second] = others.map((way) => button(WAYS[way], () => control("way", { way }), "link"));
  return node("p", { className: "ways" }, afresh ? "Start over and buy " : "Or buy ", first, " or ", second);
}
