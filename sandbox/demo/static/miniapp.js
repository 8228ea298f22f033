// A Mini App over a phone, framed and spoken to as Telegram Web does it.

import { node } from "./dom.js";
import { sheet } from "./sheets.js";

const SANDBOX = "allow-scripts allow-same-origin allow-forms allow-popups allow-modals";

export function openMiniApp(phone, url, { onLink, onAskToMessage }) {
  const { origin } = new URL(url);
  const frame = node("iframe", { title: "Mini App", sandbox: SANDBOX, src: url });
  const element = sheet("Doorkeep", "mini app", frame, close);
  const handlers = {
    web_app_close: close,
    web_app_open_link: ({ url }) => onLink(url),
    web_app_open_tg_link: ({ path_full }) => onLink(`https://t.me${path_full}`),
    web_app_request_write_access: async () => {
      tell("write_access_requested", { status: (await onAskToMessage()) ? "allowed" : "cancelled" });
    },
  };

  function hear(event) {
    if (event.source !== frame.contentWindow || event.origin !== origin) return;
    const { eventType, eventData } = JSON.parse(event.data);
    handlers[eventType]?.(eventData);
  }

  function tell(eventType, eventData) {
    frame.contentWindow?.postMessage(JSON.stringify({ eventType, eventData }), origin);
  }

  function close() {
    removeEventListener("message", hear);
    element.remove();
  }

  if (phone.querySelector(".sheet")) return;
  addEventListener("message", hear);
  phone.append(element);
}
