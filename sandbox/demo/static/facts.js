// What is true at Telegram and at Stripe, whatever the bot says.

import { written } from "./dates.js";
import { byId, node, whenChanged } from "./dom.js";

const PEOPLE = {
  creator: ["Owner", ""],
  earlier: ["Inside", "good", "Here before the bot"],
  member: ["Inside", "good"],
  asking: ["Asking to join", ""],
  left: ["Outside", ""],
  kicked: ["Removed", "bad"],
};
const CHARGES = {
  succeeded: ["Paid", "good"],
  failed: ["Declined", "bad"],
  pending: ["Pending", ""],
  refunded: ["Refunded", ""],
};

export const drawChats = whenChanged((chats) => byId("chats").replaceChildren(...chats.map(roster)));

export const drawCharges = whenChanged((charges) => {
  const rows = charges.length ? charges.map(charge) : [node("li", { className: "quiet" }, "Nothing yet.")];
  byId("charges").replaceChildren(...rows);
});

function roster({ title, people }) {
  const heading = `Who is in ${title}`;
  const rows = people.map(({ name, status }) => row(name, ...PEOPLE[status]));
  const list = node("ul", { className: "rows" }, ...rows);
  return node("section", { className: "panel", ariaLabel: heading }, node("h2", {}, heading), list);
}

function charge({ at, amount, by, card, status, reason }) {
  const maker = node("b", { className: by === "Doorkeep" ? "ours" : "" }, `By ${by}`);
  const why = reason ? `\n${reason.replaceAll("_", " ")}` : "";
  return row(`${amount} · ${written(at, "d")}`, ...CHARGES[status], maker, ` · ${card}${why}`);
}

export function row(name, badge, tone, ...detail) {
  const parts = [node("b", {}, name), node("span", { className: `badge ${tone}` }, badge)];
  return node("li", {}, ...parts, detail.length && node("small", {}, ...detail));
}
