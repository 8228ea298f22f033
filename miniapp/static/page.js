// Shows what the server says, and carries the buyer through the steps that it asks for.

import { CardForm } from "./card.js";
import { Refusal, ask, fill, turnsTo } from "./server.js";
import * as telegram from "./telegram.js";

const LOOK_AGAIN_MS = 5000;
const LOOKS_WHILE_WAITING = 24;

const part = (id) => document.getElementById(id);
const query = new URLSearchParams(location.search);
const texts = document.body.dataset;
const card = window.Stripe && new CardForm(part("element"), () => complain(texts.noStripe));

let scene = null;
let busy = false;
let wantsNewCard = query.get("card") === "new";
let plan = Number(query.get("plan")) || null;
let looksLeft = LOOKS_WHILE_WAITING;

function show(next) {
  if (turnsTo(next.language)) return;
  scene = next;
  plan = scene.plan;
  const { form } = scene;
  fill(part("summary"), scene.summary);
  if (scene.browserLink) part("browser-link").href = scene.browserLink.replace("#", `?plan=${plan}#`);
  part("browser-link").hidden = !form || !part("browser-link").href;
  part("way-back").hidden = Boolean(form) && !query.has("web");
  part("form").hidden = !form || !card;
  if (form && card) showForm(form);
  complain(form && !card ? texts.noStripe : scene.problem);
}

function showForm({ elements, askEmail, keepBackup, submit, submitSaved }) {
  const offerSaved = Boolean(submitSaved) && !wantsNewCard;
  part("submit-saved").hidden = part("another-card").hidden = !offerSaved;
  part("submit-saved").textContent = submitSaved;
  part("new-card").hidden = offerSaved;
  part("submit").textContent = submit;
  part("ask-email").hidden = !askEmail;
  part("ask-backup").hidden = !keepBackup;
  part("backup-text").textContent = keepBackup;
  part("allow-messages").hidden = !telegram.shouldAskToMessage();
  part("element").hidden = part("card-safety").hidden = !elements;
  if (elements) card.show(elements);
}

function complain(message) {
  part("problem").textContent = message ?? "";
  if (message) part("problem").scrollIntoView({ block: "nearest" });
}

function complainOfEmail(message) {
  part("email-problem").textContent = message ?? "";
  part("email").ariaInvalid = message ? "true" : null;
  if (message) part("email").focus();
}

/** One thing at a time, with the buttons off meanwhile and any failure put into words. */
async function attempt(action) {
  if (busy) return;
  setBusy(true);
  try {
    await action();
  } catch (error) {
    if (error.code === "bad_email") return complainOfEmail(error.message);
    if (error.code === "terms_changed") await look().catch(() => {});
    if (!scene) part("summary").replaceChildren();
    part("way-back").hidden = false;
    complain(error instanceof Refusal ? error.message : texts.offline);
  } finally {
    setBusy(false);
    if (scene?.lookAgain && looksLeft-- > 0) setTimeout(() => attempt(finish), LOOK_AGAIN_MS);
  }
}

function setBusy(value) {
  busy = value;
  document.body.ariaBusy = String(value);
  for (const control of document.querySelectorAll("#form button, #summary button, fieldset")) control.disabled = value;
}

const look = async (changes) => show(await ask("look", { plan, ...changes }));
const finish = async () => show(await ask("finish", { plan }));

async function tryCode(form) {
  try {
    await look({ code: form.elements.code.value });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    form.querySelector("[role=alert]").textContent = error.message;
  }
}

async function pay({ savedCard }) {
  complain(null);
  if (!savedCard && scene.form.elements && !(await card.isComplete())) return;
  await telegram.askToMessage();
  part("allow-messages").hidden = true;
  const choices = { saved_card: savedCard, keep_backup: part("backup").checked, email: part("email").value };
  let next = await ask("begin", { task: scene.task, plan, terms: scene.terms, ...choices });
  while (next.step) {
    const error = await card.confirm(next.step);
    // Another tab may have finished the very same step, and then there is nothing to complain of.
    if (error && !error.code?.endsWith("_unexpected_state")) return complain(error.message);
    next = await ask("finish", { plan });
  }
  show(next);
}

part("form").addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(() => pay({ savedCard: false }));
});
part("submit-saved").addEventListener("click", () => attempt(() => pay({ savedCard: true })));
part("summary").addEventListener("change", async ({ target }) => {
  if (target.name !== "plan") return;
  await attempt(() => look({ plan: Number(target.value) }));
  // If the choice was refused, this is the one that still stands.
  const chosen = document.querySelector(`[name=plan][value="${plan}"]`);
  if (chosen) Object.assign(chosen, { checked: true }).focus();
});
part("summary").addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(() => tryCode(event.target));
});
part("summary").addEventListener("click", ({ target }) => {
  if ("dropCode" in target.dataset) attempt(() => look({ code: "" }));
});
part("email").addEventListener("input", () => complainOfEmail(null));
part("another-card").addEventListener("click", () => {
  wantsNewCard = true;
  showForm(scene.form);
});
// The buyer may be coming back from paying in a browser.
document.addEventListener("visibilitychange", () => {
  if (!document.hidden && scene?.form) attempt(look);
});

telegram.start();
attempt(look);
