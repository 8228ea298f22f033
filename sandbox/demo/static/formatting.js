// A message's text. It is rebuilt from a few known tags, and nothing in it has an address for the browser to follow.

import { written } from "./dates.js";
import { node } from "./dom.js";

const STYLES = new Set(["b", "i", "u", "s", "code", "pre", "blockquote"]);
const TAPPABLE = /(https?:\/\/\S*[^\s.,;:!?)]|(?<![\w/.])t\.me\/\S*[^\s.,;:!?)]|(?<![\w/<])\/[a-z0-9_]{1,64}(?![\w/]))/i;

/** `onTap` is given a /command or an address. */
export function formatted(html, onTap) {
  const template = node("template", { innerHTML: html });
  return rebuilt(template.content, onTap);
}

function rebuilt(parent, onTap) {
  return [...parent.childNodes].flatMap((child) => {
    if (child.nodeType === Node.TEXT_NODE) return withLinks(child.data, onTap);
    if (child.localName === "a") return tappable(child.textContent, child.getAttribute("href"), onTap);
    if (child.localName === "time") return moment(child);
    return node(STYLES.has(child.localName) ? child.localName : "span", {}, ...rebuilt(child, onTap));
  });
}

function withLinks(text, onTap) {
  return text.split(TAPPABLE).map((piece, index) => (index % 2 ? tappable(piece, piece, onTap) : piece));
}

export function tappable(text, target, onTap) {
  const onclick = () => onTap(target);
  const onkeydown = ({ key }) => key === "Enter" && onclick();
  return node("span", { className: "link", role: "link", tabIndex: 0, onclick, onkeydown }, text);
}

function moment({ dateTime, dataset, textContent }) {
  return node("time", { dateTime }, dataset.format ? written(dateTime, dataset.format) : textContent);
}
