// Calls the HTTP API. URLs are relative, so that the page works under a proxy's path prefix.

const TITLES = {
  400: "This photo cannot be classified",
  404: "The model was not found",
  413: "This photo is too large",
  429: "The server is busy",
  503: "The server is not ready",
};

// A failure, worded for the user. Its `remedy` is "retry", "token" or "none".
export class Problem extends Error {
  constructor(title, detail, remedy = "none") {
    super(detail);
    this.title = title;
    this.remedy = remedy;
  }
}

let token = "";

// Keeps the token for later calls, in memory only.
export function useToken(typed) {
  token = typed.trim().replace(/^Bearer\s+/i, "");
}

function tokenProblem() {
  const title = token ? "That token was not accepted" : "This server needs a token";
  const detail = "Ask whoever runs the server for one. The page forgets it when you leave.";
  return new Problem(title, detail, "token");
}

async function call(url, options) {
  // No server has such a token, and fetch would fail on it as if the network had.
  if (/[^!-~]/.test(token)) throw tokenProblem();
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const response = await fetch(url, { ...options, headers }).catch(() => {
    throw new Problem("The server cannot be reached", "Check your connection.", "retry");
  });
  // A proxy's own pages are not JSON.
  const body = await response.json().catch(() => null);
  const { ok, status } = response;
  if (ok && body) return body;
  if (status === 401) throw tokenProblem();
  throw new Problem(
    TITLES[status] ?? "The request failed",
    body?.error?.message ?? `The reply was not Symbio's, and had HTTP status ${status}.`,
    status === 400 || status === 413 ? "none" : "retry",
  );
}

export const listModels = (signal) => call("v1/models", { signal });

// `box` may be null. `preview` asks for the picture as the server understood it.
export function classify(image, { model, box, preview }, signal) {
  const extras = `mask,parts,contributions${preview ? ",preview" : ""}`;
  const query = new URLSearchParams({ model, extras });
  if (box) query.set("box", [box.x, box.y, box.width, box.height].join());
  return call(`v1/classify?${query}`, { method: "POST", body: image, signal });
}
