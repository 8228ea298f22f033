// The levers that no buyer or creator has: the clock, the bank, and things going wrong in Telegram.

import { byId } from "./dom.js";
import { act } from "./server.js";

const COMPLAINT_MS = 6000;

const all = (attribute) => document.querySelectorAll(`#controls [data-${attribute}]`);
let busy = false;
let latest = null;

/** A switch that was just flipped is not flipped back while its request is on the way. */
export function drawControls(controls) {
  latest = controls;
  if (controls && !busy) draw(controls);
}

function draw({ card, behaviour, blocked, rights, renews }) {
  byId("card").textContent = card ?? "none on file";
  byId("renewal").disabled = !renews;
  byId("blocked").checked = blocked;
  for (const box of all("right")) box.checked = rights.includes(box.dataset.right);
  for (const choice of all("behaviour")) {
    choice.disabled = !card;
    choice.ariaPressed = String(choice.dataset.behaviour === behaviour);
  }
}

/** One at a time, so that a double click does not skip two renewals. */
export async function control(action, body) {
  if (busy) return;
  setBusy(true);
  try {
    await act(action, body);
  } catch (error) {
    complain(error.message);
    setTimeout(complain, COMPLAINT_MS, "");
  } finally {
    setBusy(false);
    drawControls(latest);
  }
}

export function complain(message) {
  byId("trouble").textContent = message;
}

function setBusy(value) {
  busy = value;
  for (const part of ["controls", "guide"]) byId(part).ariaBusy = String(value);
}

byId("start-again").onclick = () => control("start-again");
byId("renewal").onclick = () => control("renewal");
byId("blocked").onchange = ({ target }) => control("block", { blocked: target.checked });
for (const choice of all("days")) choice.onclick = () => control("days", { days: Number(choice.dataset.days) });
for (const choice of all("behaviour")) choice.onclick = () => control("card", { behaviour: choice.dataset.behaviour });
for (const box of all("right")) box.onchange = () => control("right", { right: box.dataset.right, given: box.checked });
