// The page's dealings with Telegram. In a plain browser there is no `app`, and each falls back to what a browser does.

const script = window.Telegram?.WebApp;
const app = script?.initData ? script : null;
const linkToken = new URLSearchParams(location.hash.slice(1)).get("link");

export const authorization = linkToken ? `link ${linkToken}` : `tma ${app?.initData ?? ""}`;

export function start() {
  app?.ready();
  app?.expand();
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href]");
    if (!app || !link) return;
    event.preventDefault();
    if (link.hostname === "t.me") {
      app.openTelegramLink(link.href);
      app.close();
    } else {
      app.openLink(link.href);
    }
  });
}

export function isDark() {
  return app ? app.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
}

export function onThemeChange(handler) {
  app?.onEvent("themeChanged", handler);
}

let asked = false;

export function shouldAskToMessage() {
  return Boolean(app?.isVersionAtLeast("6.9")) && !app.initDataUnsafe.user?.allows_write_to_pm && !asked;
}

/** Asks once. A buyer who says no can still pay, and the creator is alerted if that ever matters. */
export async function askToMessage() {
  if (!shouldAskToMessage()) return;
  asked = true;
  await new Promise((resolve) => app.requestWriteAccess(resolve));
}
