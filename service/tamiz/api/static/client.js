// Calls to the service. Paths are relative, so the pages work under any prefix of a proxy.

export const keyField = document.getElementById("key");

// The key lasts as long as the tab, and follows the user between the two pages.
try {
  keyField.value = sessionStorage.getItem("key") ?? "";
  keyField.addEventListener("input", () => sessionStorage.setItem("key", keyField.value));
} catch {
  // The browser blocks storage, so the key lasts as long as the page.
}

/** Send a request with the user's key, and return the response whatever its status. */
export async function send(method, path, body) {
  const headers = body === undefined ? {} : { "Content-Type": "application/json" };
  const key = keyField.value.trim();
  if (/[^ -~]/.test(key)) throw new Error("The API key holds a character that no key has.");
  if (key) headers.Authorization = `Bearer ${key}`;
  const response = await fetch(`.${path}`, { method, headers, body }).catch(() => {
    throw new Error("The server did not answer. Is it running?");
  });
  keyField.ariaInvalid = response.status === 401;
  return response;
}

/** GET `path`, or POST `body` to it. Returns the answer, or throws a message fit to show. */
export async function call(path, body) {
  const response = await send(body ? "POST" : "GET", path, JSON.stringify(body));
  if (response.ok) return response.json();
  if (response.status === 401) {
    throw new Error(
      keyField.value.trim()
        ? "The server does not accept this API key."
        : "This server needs an API key. Enter it at the top of the page.",
    );
  }
  // A proxy's error page is not JSON.
  const answer = await response.json().catch(() => ({}));
  throw new Error(answer.message ?? `The server answered ${response.status}.`);
}
