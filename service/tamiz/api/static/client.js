// Calls to the service. Paths are relative, so the pages work under any prefix of a proxy.

import { recall, remember } from "./drafts.js";

// How long the server may take over one text, and over anything larger.
const SHORT_WAIT_S = 15;
const LONG_WAIT_S = 120;

export const keyField = document.getElementById("key");

// The key lasts as long as the tab, and follows the user between the two pages.
keyField.value = recall("key");
keyField.addEventListener("input", () => remember("key", keyField.value));

/**
 * GET `path`, or POST `body` to it: a Blob as it is, anything else as JSON.
 * Returns the answer, or throws a message fit to show.
 */
export async function call(path, body) {
  const isQuick = body === undefined || path === "/v1/tweets/score";
  const seconds = isQuick ? SHORT_WAIT_S : LONG_WAIT_S;
  const request = { ...requestWith(body), signal: AbortSignal.timeout(seconds * 1000) };
  let response, text;
  try {
    response = await fetch(`.${path}`, request);
    text = await response.text();
  } catch {
    const waited = request.signal.aborted ? ` within ${seconds} seconds` : "";
    throw new Error(`The server did not answer${waited}. Is it running?`);
  }
  keyField.ariaInvalid = response.status === 401;
  if (response.status === 401) {
    throw new Error(
      keyField.value.trim()
        ? "The server does not accept this API key."
        : "This server needs an API key. Enter it at the top of the page.",
    );
  }
  const answer = parse(text);
  if (response.ok && answer) return answer;
  throw new Error(answer?.message ?? `The server answered ${response.status}, and gave no reason.`);
}

function requestWith(body) {
  const key = keyField.value.trim();
  if (/[^ -~]/.test(key)) throw new Error("The API key holds a character that no key has.");
  const headers = key ? { Authorization: `Bearer ${key}` } : {};
  if (body === undefined) return { headers };
  const isFile = body instanceof Blob;
  headers["Content-Type"] = isFile ? "application/octet-stream" : "application/json";
  return { method: "POST", headers, body: isFile ? body : JSON.stringify(body) };
}

/** A proxy's own page is not JSON. */
function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}
