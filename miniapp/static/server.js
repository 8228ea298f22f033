// Asking the server, and showing the HTML that it answers with.

import { authorization } from "./telegram.js";

const MOMENT = { weekday: "short", day: "numeric", month: "short", year: "numeric", hour: "numeric", minute: "2-digit" };

const root = document.documentElement;
const query = new URLSearchParams(location.search);

export class Refusal extends Error {
  constructor({ error, message }) {
    super(message);
    this.code = error;
  }
}

export async function ask(what, body = {}, signal = null) {
  const response = await fetch(`${location.pathname}/${what}${query.has("web") ? "?web=1" : ""}`, {
    method: "POST",
    headers: { Authorization: authorization, "Content-Type": "application/json", "Accept-Language": root.lang },
    body: JSON.stringify(body),
    signal,
  });
  if (!response.ok) throw new Refusal(await response.json());
  return response.json();
}

/** The page was written before we knew whose it is. Says whether it is being loaded again, in their language. */
export function turnsTo(theirs) {
  if (theirs === root.lang || query.has("lang")) return false;
  query.set("lang", theirs);
  location.replace(`?${query}${location.hash}`);
  return true;
}

export function fill(place, html) {
  place.innerHTML = html;
  const locale = navigator.language.startsWith(root.lang) ? undefined : root.lang;
  for (const time of place.querySelectorAll("tg-time")) {
    time.textContent = new Date(time.getAttribute("unix") * 1000).toLocaleString(locale, MOMENT);
  }
}
