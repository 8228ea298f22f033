// Every email that Doorkeep has sent, whatever address was typed.

import { written } from "./dates.js";
import { node, whenChanged } from "./dom.js";
import { tappable } from "./formatting.js";
import { Screen } from "./sheets.js";

const ADDRESS = /(https?:\/\/\S+)/;
const LONGEST_ADDRESS = 36;

export class Mail extends Screen {
  constructor(phone, onTap) {
    super(phone, phone.querySelector(".mail"), "Mail", "every inbox");
    this.onTap = onTap;
  }

  draw = whenChanged(({ emails, webPage }) => {
    this.opener.textContent = emails.length ? `Mail ${emails.length}` : "Mail";
    const none = ["No email yet. Those who buy on ", this.#link("Maya's web page", webPage), " get their way in here."];
    const letters = emails.map((email) => this.#letter(email));
    this.content.replaceChildren(...(letters.length ? letters : [node("p", { className: "quiet" }, ...none)]));
  });

  #letter({ at, to, subject, text }) {
    const body = text.split(ADDRESS).map((piece, index) => (index % 2 ? this.#link(shortened(piece), piece) : piece));
    const envelope = node("small", { className: "quiet" }, `To ${to} · ${written(at, "dt")}`);
    return node("article", { className: "letter" }, node("h3", {}, subject), envelope, node("p", {}, ...body));
  }

  #link(text, target) {
    return tappable(text, target, () => {
      this.close();
      this.onTap(target);
    });
  }
}

function shortened(address) {
  const bare = address.replace(/^https?:\/\//, "");
  return bare.length > LONGEST_ADDRESS ? `${bare.slice(0, LONGEST_ADDRESS)}…` : bare;
}
