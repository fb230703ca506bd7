// What the user has typed, kept until the tab closes. Without storage, it lasts as long as the page.

export function remember(name, text) {
  try {
    // An earlier text must not come back in place of one that is too large to keep.
    sessionStorage.removeItem(name);
    sessionStorage.setItem(name, text);
  } catch {
    // The browser blocks storage, or it is full.
  }
}

export function recall(name) {
  try {
    return sessionStorage.getItem(name) ?? "";
  } catch {
    return "";
  }
}
