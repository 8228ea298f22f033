// Moments, in the viewer's language and time zone.

const PARTS = {
  w: { weekday: "short" },
  d: { day: "numeric", month: "short" },
  D: { day: "numeric", month: "long", year: "numeric" },
  t: { hour: "numeric", minute: "2-digit" },
  T: { hour: "numeric", minute: "2-digit", second: "2-digit" },
};

/** `format` is in Telegram's letters, such as "wDt". */
export function written(moment, format) {
  return new Date(moment).toLocaleString(undefined, Object.assign({}, ...[...format].map((letter) => PARTS[letter])));
}
