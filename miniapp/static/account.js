// The account page. Each button names what to ask, and the answer is the page as it then stands.

import { Refusal, ask, fill, turnsTo } from "./server.js";

const summary = document.getElementById("summary");
const problem = document.getElementById("problem");

async function show(what) {
  problem.textContent = "";
  try {
    const scene = await ask(what);
    if (turnsTo(scene.language)) return;
    fill(summary, scene.summary);
    // The button is gone, so a keyboard or a screen reader is taken to what came of it.
    if (what !== "look") summary.querySelector("header").focus();
  } catch (error) {
    problem.textContent = error instanceof Refusal ? error.message : document.body.dataset.offline;
    problem.scrollIntoView({ block: "nearest" });
  }
}

summary.addEventListener("click", async ({ target }) => {
  if (!target.dataset.ask) return;
  target.disabled = true;
  await show(target.dataset.ask);
  target.disabled = false;
});
// A newer link can differ only in its fragment, and coming back from the card page can restore this one as it was.
addEventListener("hashchange", () => location.reload());
addEventListener("pageshow", () => show("look"));
