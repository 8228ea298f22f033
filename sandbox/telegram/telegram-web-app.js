// A stand-in for Telegram's Mini App script. It covers a part of Telegram.WebApp, and speaks to its host in the same events.
(() => {
  "use strict";

  const launch = readLaunch();
  const handlers = new Map();
  const openInvoices = new Map();
  let themeParams = {};
  let colorScheme = "light";
  let writeAccessRequest = null;

  // The fragment is lost on the first navigation, so the launch is remembered for as long as the tab lives.
  function readLaunch() {
    const fragment = location.hash.slice(1);
    const given = Object.fromEntries(new URLSearchParams(fragment.slice(fragment.indexOf("?") + 1)));
    try {
      const merged = { ...JSON.parse(sessionStorage.getItem("__telegram__initParams")), ...given };
      sessionStorage.setItem("__telegram__initParams", JSON.stringify(merged));
      return merged;
    } catch {
      return given;
    }
  }

  function parseJson(text, fallback) {
    try {
      return JSON.parse(text) ?? fallback;
    } catch {
      return fallback;
    }
  }

  function parseInitData(initData) {
    const decoded = (value) => (value.startsWith("{") ? parseJson(value, value) : value);
    return Object.fromEntries([...new URLSearchParams(initData)].map(([name, value]) => [name, decoded(value)]));
  }

  function postEvent(eventType, eventData = "") {
    if (window.TelegramWebviewProxy) {
      window.TelegramWebviewProxy.postEvent(eventType, JSON.stringify(eventData));
    } else if (window.parent !== window) {
      window.parent.postMessage(JSON.stringify({ eventType, eventData }), "*");
    }
  }

  function receiveEvent(eventType, eventData) {
    if (eventType === "theme_changed" && eventData?.theme_params) {
      applyTheme(eventData.theme_params);
      emit("themeChanged");
    } else if (eventType === "write_access_requested" && writeAccessRequest) {
      const { callback } = writeAccessRequest;
      writeAccessRequest = null;
      callback?.(eventData.status === "allowed");
      emit("writeAccessRequested", { status: eventData.status });
    } else if (eventType === "invoice_closed" && openInvoices.has(eventData?.slug)) {
      const { url, callback } = openInvoices.get(eventData.slug);
      openInvoices.delete(eventData.slug);
      callback?.(eventData.status);
      emit("invoiceClosed", { url, status: eventData.status });
    }
  }

  function emit(name, ...details) {
    for (const handler of [...(handlers.get(name) ?? [])]) handler.apply(WebApp, details);
  }

  function applyTheme(params) {
    const style = document.documentElement.style;
    themeParams = { ...themeParams, ...params };
    for (const [name, color] of Object.entries(params)) {
      style.setProperty(`--tg-theme-${name.replaceAll("_", "-")}`, color);
    }
    if (params.bg_color) {
      colorScheme = isDark(params.bg_color) ? "dark" : "light";
      style.setProperty("--tg-color-scheme", colorScheme);
    }
  }

  function isDark(color) {
    const [red, green, blue] = [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));
    return Math.sqrt(0.299 * red ** 2 + 0.587 * green ** 2 + 0.114 * blue ** 2) < 120;
  }

  function isVersionAtLeast(version) {
    const [have, want] = [WebApp.version, String(version)].map((text) => text.split(".").map(Number));
    const gaps = want.map((part, index) => (have[index] ?? 0) - part);
    return (gaps.find((gap) => gap !== 0) ?? 0) >= 0;
  }

  function webAddress(url) {
    const address = new URL(url, location.href);
    if (!["http:", "https:"].includes(address.protocol)) throw Error("WebAppTgUrlInvalid");
    return address;
  }

  function haptic(details) {
    if (isVersionAtLeast("6.1")) postEvent("web_app_trigger_haptic_feedback", details);
    return WebApp.HapticFeedback;
  }

  const WebApp = {
    initData: launch.tgWebAppData ?? "",
    initDataUnsafe: parseInitData(launch.tgWebAppData ?? ""),
    version: launch.tgWebAppVersion ?? "6.0",
    platform: launch.tgWebAppPlatform ?? "unknown",
    get colorScheme() {
      return colorScheme;
    },
    get themeParams() {
      return themeParams;
    },
    isVersionAtLeast,
    ready: () => postEvent("web_app_ready"),
    expand: () => postEvent("web_app_expand"),
    close: () => postEvent("web_app_close", {}),

    openLink(url) {
      const { href } = webAddress(url);
      if (isVersionAtLeast("6.1")) postEvent("web_app_open_link", { url: href });
      else window.open(href, "_blank");
    },

    openTelegramLink(url) {
      const address = webAddress(url);
      if (address.hostname !== "t.me") throw Error("WebAppTgUrlInvalid");
      // Outside a client the real script navigates to t.me. This one never leaves the sandbox.
      postEvent("web_app_open_tg_link", { path_full: address.pathname + address.search });
    },

    openInvoice(url, callback) {
      const slug = /^https?:\/\/t\.me\/(?:\$|invoice\/)([\w=-]+)$/.exec(url)?.[1];
      if (!slug) throw Error("WebAppInvoiceUrlInvalid");
      if (!isVersionAtLeast("6.1")) throw Error("WebAppMethodUnsupported");
      if (openInvoices.has(slug)) throw Error("WebAppInvoiceOpened");
      openInvoices.set(slug, { url, callback });
      postEvent("web_app_open_invoice", { slug });
    },

    requestWriteAccess(callback) {
      if (!isVersionAtLeast("6.9")) throw Error("WebAppMethodUnsupported");
      if (writeAccessRequest) throw Error("WebAppWriteAccessRequested");
      writeAccessRequest = { callback };
      postEvent("web_app_request_write_access");
    },

    onEvent(name, handler) {
      handlers.set(name, (handlers.get(name) ?? new Set()).add(handler));
    },

    offEvent(name, handler) {
      handlers.get(name)?.delete(handler);
    },

    HapticFeedback: {
      impactOccurred: (style) => haptic({ type: "impact", impact_style: style }),
      notificationOccurred: (type) => haptic({ type: "notification", notification_type: type }),
      selectionChanged: () => haptic({ type: "selection_change" }),
    },
  };

  window.addEventListener("message", (event) => {
    if (event.source !== window.parent) return;
    const { eventType, eventData } = parseJson(event.data, {});
    receiveEvent(eventType, eventData);
  });

  // A phone hands a t.me link from its browser to Telegram. The sandbox's links mean nothing to the real one.
  window.addEventListener("click", (event) => {
    if (event.defaultPrevented || event.target.closest?.("a[href]")?.hostname !== "t.me") return;
    event.preventDefault();
    alert("This link would open Telegram. In the sandbox, go back to the chat.");
  });

  applyTheme(parseJson(launch.tgWebAppThemeParams, {}));
  window.Telegram = { WebApp, WebView: { initParams: launch, receiveEvent } };
})();
