// The server, and what the tab remembers across a reload.

export async function call(path, { token, body, query = {} } = {}) {
  const headers = { "content-type": "application/json" };
  if (token) headers.authorization = `Bearer ${token}`;
  const given = Object.entries(query).filter(([, value]) => value !== null);
  let response;
  try {
    response = await fetch(`api/${path}?${new URLSearchParams(given)}`, {
      method: body === undefined ? "GET" : "POST",
      headers,
      // A replay stays text, as JavaScript would round its seed.
      body: typeof body === "object" ? JSON.stringify(body) : body,
    });
  } catch {
    throw new Error("The server does not answer. Is it still running?");
  }
  const text = await response.text();
  if (response.ok) return text;
  const detail = text.startsWith("{") ? JSON.parse(text).detail : text;
  throw Object.assign(new Error(detail), { status: response.status });
}

export const ask = async (...request) => JSON.parse(await call(...request));

export function remember(name, value) {
  try {
    sessionStorage.setItem(name, JSON.stringify(value));
  } catch {
    // Without storage, everything but a reload still works.
  }
}

export function recall(name) {
  try {
    return JSON.parse(sessionStorage.getItem(name));
  } catch {
    return null;
  }
}
