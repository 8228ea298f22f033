// Puts the page together, and hands each part its share of the state.

import { complain, drawControls } from "./controls.js";
import { written } from "./dates.js";
import { byId } from "./dom.js";
import { drawCharges, drawChats } from "./facts.js";
import { guideWith } from "./guide.js";
import { Phone } from "./phone.js";
import { watch } from "./server.js";
import { showTab } from "./tabs.js";

const SILENT = "The demo is not answering. Run “doorkeep demo” again, and this page will come back.";

const phones = ["buyer", "creator"].map((who) => new Phone(who));
const [ben] = phones;
const drawGuide = guideWith({
  "web-page": () => ben.open(webPage),
  mail: () => showOnBensPhone(ben.mail),
  "my-stars": () => showOnBensPhone(ben.myStars),
});
let webPage = null;
let stage = null;
let leaving = false;

function draw(state) {
  // A new world serves its pages from a new address, which only a fresh page may frame.
  if ((stage ??= state.stage) !== state.stage) return startAfresh();
  if (byId("trouble").textContent === SILENT) complain("");
  byId("now").textContent = written(state.now, "wdt");
  byId("now").dateTime = state.now;
  for (const phone of phones) phone.draw(state[phone.who], state.pages);
  webPage = state.buyer.mail.webPage;
  drawGuide(state.guide);
  drawControls(state.controls);
  drawChats(state.chats);
  drawCharges(state.charges);
  takeHandedLink();
}

function showOnBensPhone(screen) {
  showTab("buyer");
  screen.open();
}

/** It comes from handover.js. */
function takeHandedLink() {
  const link = location.hash.slice(1);
  if (!link.startsWith("https://t.me/")) return;
  history.replaceState(null, "", "/");
  ben.open(link);
}

function startAfresh() {
  if (!leaving) location.reload();
  leaving = true;
}

watch(draw, () => leaving || complain(SILENT));
