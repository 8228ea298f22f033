// On a narrow screen one part of the page shows at a time.

const tabs = [...document.querySelectorAll("nav button")];

export function showTab(name) {
  document.body.dataset.tab = name;
  for (const tab of tabs) tab.ariaPressed = String(tab.dataset.tab === name);
  tabOf(name).classList.remove("unread");
}

export function markUnread(name) {
  tabOf(name).classList.toggle("unread", document.body.dataset.tab !== name);
}

const tabOf = (name) => tabs.find((tab) => tab.dataset.tab === name);

for (const tab of tabs) tab.onclick = () => showTab(tab.dataset.tab);
