// The server. An error has the reply's `status`, and is `passing` if the same request may work later.

export async function call(path, { token, body, query = {}, keepalive = false } = {}) {
  const headers = { "content-type": "application/json" };
  if (token) headers.authorization = `Bearer ${token}`;
  const given = Object.entries(query).filter(([, value]) => value !== null);
  let response, text;
  try {
    response = await fetch(`api/${path}?${new URLSearchParams(given)}`, {
      method: body === undefined ? "GET" : "POST",
      headers,
      keepalive,
      // A replay stays text, as JavaScript would round its seed.
      body: typeof body === "object" ? JSON.stringify(body) : body,
    });
    text = await response.text();
  } catch {
    throw Object.assign(new Error("The server does not answer. Is it still running? Your games are kept."), { passing: true });
  }
  if (response.ok) return text;
  const { status } = response;
  // What is not our own refusal may be a proxy's whole page.
  const detail = response.headers.get("content-type") === "application/json" && JSON.parse(text).detail;
  const plain = status === 413 ? "That is more than the server takes." : `The server could not answer (error ${status}).`;
  throw Object.assign(new Error(detail || plain), { status, passing: status >= 500 || status === 429 });
}

export const ask = async (...request) => JSON.parse(await call(...request));
