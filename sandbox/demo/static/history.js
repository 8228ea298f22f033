// The messages in one chat.

import { written } from "./dates.js";
import { button, node, whenChanged } from "./dom.js";
import { formatted, tappable } from "./formatting.js";

export class History {
  #drawers = new Map();
  #day = null;
  #atEnd = true;

  constructor(place, { onTap, onPress, onNews }) {
    Object.assign(this, { place, onTap, onPress, onNews });
    place.onscroll = () => (this.#atEnd = place.scrollHeight - place.scrollTop - place.clientHeight < 40);
    // Covers a keyboard that opens, and a chat whose tab was hidden when its messages came.
    new ResizeObserver(() => this.#atEnd && this.#toEnd()).observe(place);
  }

  draw(messages, offerLink) {
    const known = this.#drawers.size;
    if (offerLink && !this.place.hasChildNodes()) this.place.append(this.#invitation(offerLink));
    for (const message of messages) (this.#drawers.get(message.id) ?? this.#add(message))(message);
    if (this.#drawers.size === known) return;
    this.#toEnd();
    if (known) this.onNews();
  }

  #toEnd() {
    this.#atEnd = true;
    this.place.scrollTop = this.place.scrollHeight;
  }

  #invitation(link) {
    const text = node("p", {}, "Maya shared this link with her followers:");
    return node("div", { className: "invitation" }, text, tappable(link.replace("https://", ""), link, this.onTap));
  }

  #add({ id, at, fromBot, note }) {
    const day = written(at, "wD");
    if (day !== this.#day) this.place.append(node("p", { className: "note" }, day));
    this.#day = day;
    const element = node("article", { className: note ? "note" : `message ${fromBot ? "theirs" : "mine"}` });
    this.place.append(element);
    const draw = whenChanged((message) => {
      element.replaceChildren(...(note ? [note] : this.#parts(message)));
      if (this.#atEnd) this.#toEnd();
    });
    this.#drawers.set(id, draw);
    return draw;
  }

  #attached({ kind, name, url }) {
    if (kind === "photo") return node("img", { src: url, alt: "A photo" });
    return node("a", { className: "link document", href: url, download: name }, name);
  }

  #parts({ id, at, html, file, buttons }) {
    const content = [file && this.#attached(file), ...formatted(html, this.onTap)];
    const bubble = node("div", { className: "bubble" }, ...content, node("small", {}, written(at, "t")));
    const key = (each) => button(each.text, () => this.onPress(each, id));
    return [bubble, ...buttons.map((row) => node("div", { className: "keys" }, ...row.map(key)))];
  }
}
