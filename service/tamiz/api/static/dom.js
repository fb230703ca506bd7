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

export function errorMessage(error) {
  return element("p.error", { role: "alert" }, error.message);
}
