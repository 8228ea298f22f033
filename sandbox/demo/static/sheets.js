// Another screen or app, laid over a phone's chat.

import { button, node } from "./dom.js";
import { toast } from "./popups.js";

export function sheet(title, kind, content, onClose) {
  const bar = node("header", {}, button("Close", onClose), node("b", {}, title), node("small", {}, kind));
  return node("section", { className: "sheet", ariaLabel: title }, bar, content);
}

/** A sheet that keeps its content while it is closed. `opener` is its button. */
export class Screen {
  content = node("div", { className: "screen" });

  constructor(phone, opener, title, kind) {
    Object.assign(this, { phone, opener, element: sheet(title, kind, this.content, () => this.close()) });
    opener.hidden = false;
    opener.onclick = () => this.open();
  }

  open() {
    toast(this.phone, "");
    this.phone.append(this.element);
    this.element.querySelector("button").focus({ preventScroll: true });
  }

  close() {
    this.element.remove();
    this.opener.focus({ preventScroll: true });
  }
}
