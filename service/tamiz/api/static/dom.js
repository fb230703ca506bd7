// Every node is made here. Strings become text nodes, so no text is ever read as markup.

/** `element("p.note", {title}, "text", node)`. Children that are null or false are left out. */
export function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  if (children[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) {
      if (name.startsWith("--")) node.style.setProperty(name, value);
      else node[name] = value;
    }
  }
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false) node.append(child);
  }
  return node;
}

/** Replace a node's children, which may be nested or left out as in `element`. */
export function fill(node, ...children) {
  node.replaceChildren(...element("div", children).childNodes);
}

/** "1 row", "1,200 rows". */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Say something to a screen reader. */
export function announce(text) {
  document.getElementById("announcement").textContent = text;
}

export function errorMessage(error) {
  return element("p.error", { role: "alert" }, error.message);
}
