// Telegram's own screens for Stars: the payment sheet, and Settings → My Stars.

import { written } from "./dates.js";
import { button, node, whenChanged } from "./dom.js";
import { row } from "./facts.js";
import { choose } from "./popups.js";
import { Screen } from "./sheets.js";

const SUBSCRIPTIONS = {
  active: { badge: ["Active", "good"], when: "Renews on", change: ["Cancel subscription", false] },
  cancelled: { badge: ["Cancelled", ""], when: "Ends on", change: ["Resume subscription", true] },
  barred: { badge: ["Cancelled by the bot", ""], when: "Ends on" },
  over: { badge: ["Expired", "bad"], when: "Ended on" },
};

const stars = (count) => `⭐${count.toLocaleString("en")}`;

export class MyStars extends Screen {
  constructor(phone, act) {
    super(phone, phone.querySelector(".my-stars"), "My Stars", "settings");
    this.act = act;
  }

  draw = whenChanged(({ balance, subscriptions, payments }) => {
    this.opener.textContent = stars(balance);
    this.opener.ariaLabel = `My Stars: ${balance}`;
    const levers = [button("Top up", () => this.act("top-up")), button("Spend them all", () => this.act("spend"))];
    this.content.replaceChildren(
      node("p", { className: "balance" }, stars(balance)),
      node("div", { className: "choices" }, ...levers),
      ...list("Subscriptions", subscriptions.map((each, place) => this.#subscription(each, place)).reverse()),
      ...list("Payments", payments.map(payment)),
    );
  });

  #subscription({ title, stars: price, until, state }, place) {
    const { badge, when, change } = SUBSCRIPTIONS[state];
    const item = row(`${title} · ${stars(price)}`, ...badge, `${when} ${written(until, "D")}`);
    if (change) item.append(button(change[0], () => this.act("subscription", { place, renews: change[1] }), "link"));
    return item;
  }
}

export async function payInStars(phone, url, act) {
  const { title, description, stars: price, days, balance } = await act("invoice", { url });
  const terms = days ? `${stars(price)} now, and every ${days} days.` : `${stars(price)}, once.`;
  const text = `${description.startsWith(title) ? "" : `${title}\n`}${description}\n\n${terms}\nYour balance: ${stars(balance)}`;
  const isShort = balance < price;
  if (!(await choose(phone, text, [[isShort ? "Top up" : `Confirm and pay ${stars(price)}`, true], ["Cancel", false]]))) return;
  if (isShort) return act("top-up").then(() => payInStars(phone, url, act));
  const { refusal } = await act("pay", { url });
  if (refusal) await choose(phone, refusal, [["OK", null]]);
}

function payment({ at, title, stars: price, refunded }) {
  return row(`${title} · ${stars(price)}`, ...(refunded ? ["Refunded", ""] : ["Paid", "good"]), written(at, "D"));
}

function list(heading, items) {
  const rows = items.length ? items : [node("li", { className: "quiet" }, "None yet.")];
  return [node("h3", {}, heading), node("ul", { className: "rows" }, ...rows)];
}
