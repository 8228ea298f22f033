// Runs in Doorkeep's checkout, not in the demo's page: see handover.py.

addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='https://t.me/']");
  if (!link || window !== top) return;
  event.preventDefault();
  event.stopPropagation();
  location.assign(new URL(`#${link.href}`, "{demo}"));
}, { capture: true });
