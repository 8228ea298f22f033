// Shows the figures that the server draws, and asks again when the period or the offer is changed.

import { Refusal, ask, fill } from "./server.js";
import * as telegram from "./telegram.js";

const part = (id) => document.getElementById(id);
let asking = null;

async function look(choice) {
  asking?.abort();
  const { signal } = (asking = new AbortController());
  part("figures").ariaBusy = "true";
  try {
    show(await ask("look", choice, signal));
  } catch (error) {
    if (signal.aborted) return;
    complain(error instanceof Refusal ? error.message : document.body.dataset.offline);
  }
  part("figures").ariaBusy = "false";
}

function show({ html, language }) {
  const focused = document.activeElement.id;
  document.documentElement.lang = language;
  fill(part("figures"), html);
  part("problem").textContent = "";
  part("bot-link").hidden = true;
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
