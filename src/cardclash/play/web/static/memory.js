// What the browser remembers, so that a closed tab can be opened again.

const KEPT_SCREENS = 30;
const unstored = new Map();

export function remember(name, value) {
  try {
    if (value === null) localStorage.removeItem(name);
    else localStorage.setItem(name, JSON.stringify(value));
    unstored.delete(name);
  } catch {
    unstored.set(name, value); // Everything but a reload still works.
  }
}

export function recall(name) {
  try {
    return unstored.get(name) ?? JSON.parse(localStorage.getItem(name));
  } catch {
    return null;
  }
}

/** Remember a game or a replay under its address, in place of the oldest. */
export function keep(address, saved) {
  const kept = [address, ...(recall("screens") ?? []).filter((each) => each !== address)];
  for (const old of kept.splice(KEPT_SCREENS)) remember(old, null);
  remember("screens", kept);
  remember(address, saved);
}
