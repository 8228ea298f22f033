// What a Telegram client lays over the chat.

import { button, node } from "./dom.js";

const TOAST_MS = 3500;
const timers = new WeakMap();

export function toast(phone, text) {
  const place = phone.querySelector(".toast");
  place.textContent = text;
  clearTimeout(timers.get(place));
  timers.set(place, setTimeout(() => place.replaceChildren(), TOAST_MS));
}

/** Each choice is a label and a value. Resolves to the value chosen, or to null on Escape. */
export function choose(phone, text, choices) {
  return new Promise((resolve) => {
    const answer = (value) => {
      veil.remove();
      resolve(value);
    };
    const buttons = choices.map(([label, value]) => button(label, () => answer(value)));
    const popup = node("div", { className: "popup", role: "dialog", ariaLabel: text }, node("p", {}, text), ...buttons);
    const veil = node("div", { className: "veil", onkeydown: ({ key }) => key === "Escape" && answer(null) }, popup);
    phone.append(veil);
    buttons[0].focus({ preventScroll: true });
  });
}

export function chooseChat(phone, chats) {
  const choices = [...chats.map(({ id, title }) => [title, id]), ["Cancel", null]];
  return choose(phone, chats.length ? "Choose a chat" : "You have no chat of that kind.", choices);
}
