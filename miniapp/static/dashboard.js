// Shows the figures that the server draws, and asks again when the period or the offer is changed.

import * as telegram from "./telegram.js";

const MOMENT = { weekday: "short", day: "numeric", month: "short", hour: "numeric", minute: "2-digit" };

const part = (id) => document.getElementById(id);
let asking = null;

async function look(choice) {
  asking?.abort();
  const { signal } = (asking = new AbortController());
  part("figures").ariaBusy = "true";
  try {
    const response = await fetch(`${location.pathname}/look`, {
      method: "POST",
      headers: { Authorization: telegram.authorization, "Content-Type": "application/json" },
      body: JSON.stringify(choice),
      signal,
    });
    const answer = await response.json();
    response.ok ? show(answer) : complain(answer.message);
  } catch {
    if (signal.aborted) return;
    complain(document.body.dataset.offline);
  }
  part("figures").ariaBusy = "false";
}

function show({ html, language }) {
  const focused = document.activeElement.id;
  document.documentElement.lang = language;
  part("figures").innerHTML = html;
  part("problem").textContent = "";
  part("bot-link").hidden = true;
  for (const time of document.querySelectorAll("tg-time")) {
    time.textContent = new Date(time.getAttribute("unix") * 1000).toLocaleString(language, MOMENT);
  }
  if (focused) part(focused)?.focus();
}

/** The controls go back to the choice that the figures on the screen are for. */
function complain(message) {
  part("choice") ? part("choice").reset() : part("figures").replaceChildren();
  part("problem").textContent = message;
  part("bot-link").hidden = false;
}

part("figures").addEventListener("change", () => look(Object.fromEntries(new FormData(part("choice")))));

telegram.start();
look({});
