// The demo's server: its state, watched, and the actions that change it.

const POLL_MS = 400;

let watcher = null;
let latest = 0;

export function watch(onState, onSilence) {
  watcher = { onState, onSilence };
  const poll = () => refresh().finally(() => setTimeout(poll, POLL_MS));
  poll();
}

/** Resolves to the action's answer once its effects are on the page, and rejects with the reason for a refusal. */
export async function act(action, body = {}) {
  const response = await fetch(`/demo/${action}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  await refresh();
  return answer;
}

async function refresh() {
  const turn = ++latest;
  const state = await fetch("/demo/state")
    .then((response) => response.json())
    .catch(() => null);
  if (turn !== latest) return;
  if (state) watcher.onState(state);
  else watcher.onSilence();
}
