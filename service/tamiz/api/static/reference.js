// Shows /openapi.json: each route with its fields, answers and a form to try it, then the schemas.

import { call, send } from "./client.js";
import { element, errorMessage } from "./dom.js";
import { fieldsView, fieldView, prose, resolve, signature } from "./schema.js";

const METHODS = ["get", "post", "put", "patch", "delete"];

function routesOf(spec) {
  return Object.entries(spec.paths).flatMap(([path, item]) =>
    METHODS.filter((method) => item[method]).map((method) => ({
      ...item[method],
      path,
      method: method.toUpperCase(),
      anchor: `${method}${path.replace(/\W+/g, "-")}`,
    })),
  );
}

function routeView(spec, route) {
  const body = resolve(spec, route.requestBody)?.content["application/json"];
  const parameters = (route.parameters ?? []).map((parameter) => resolve(spec, parameter));
  const guarded = (route.security ?? spec.security ?? []).length > 0;
  return element(
    "article.card",
    { id: route.anchor },
    element(
      "h2.route",
      element(route.method === "GET" ? "span.tag.teal" : "span.tag.rose", route.method),
      element("code", route.path),
      guarded && element("span.tag", "API key"),
    ),
    route.summary && element("p.summary", route.summary),
    prose(route.description),
    parameters.length > 0 && [
      element("h3.eyebrow", "Parameters"),
      element("dl.fields", parameters.map(parameterView)),
    ],
    body && [element("h3.eyebrow", "Body"), fieldsView(resolve(spec, body.schema))],
    element("h3.eyebrow", "Answers"),
    element(
      "dl.fields.answers",
      Object.entries(route.responses).map(([status, answer]) =>
        answerView(status, resolve(spec, answer)),
      ),
    ),
    trialView(route, body && exampleOf(spec, body)),
  );
}

function parameterView({ name, schema, description, required, in: place }) {
  return fieldView(`${name} (${place})`, { ...schema, description }, required);
}

function answerView(status, { description, content = {} }) {
  const schema = Object.values(content)[0]?.schema;
  return fieldView(status, { type: "no schema", ...schema, description }, false);
}

function exampleOf(spec, body) {
  const schema = resolve(spec, body.schema);
  const named = resolve(spec, Object.values(body.examples ?? {})[0]);
  return body.example ?? named?.value ?? schema.examples?.[0] ?? {};
}

function trialView(route, example) {
  const value = JSON.stringify(example, null, 2);
  const editor =
    example &&
    element("textarea", {
      value,
      rows: value.split("\n").length,
      spellcheck: false,
      ariaLabel: "Request body",
    });
  const output = element("div.output", { role: "status" });

  async function onclick() {
    try {
      const response = await send(route.method, route.path, editor?.value);
      const status = element(response.ok ? "span.tag.teal" : "span.tag.rose", `${response.status}`);
      output.replaceChildren(
        status,
        element("pre", { tabIndex: 0 }, indented(await response.text())),
      );
    } catch (error) {
      output.replaceChildren(errorMessage(error));
    }
  }

  const button = element("button.primary", { onclick }, "Send");
  return element("details.trial", element("summary", "Try it"), editor, button, output);
}

function indented(text) {
  try {
    // Numbers keep their source: a tweet's id does not fit a JavaScript number.
    const exact = (_, value, context) =>
      typeof value === "number" && JSON.rawJSON ? JSON.rawJSON(context.source) : value;
    return JSON.stringify(JSON.parse(text, exact), null, 2);
  } catch {
    return text;
  }
}

function schemaView([name, schema]) {
  return element(
    "article.card",
    { id: `schema-${name}` },
    element("h3.route", element("code", name), element("span.note", signature(schema))),
    prose(schema.description),
    fieldsView(schema),
  );
}

function contentsView(routes) {
  const groupOf = (route) => route.tags?.[0] ?? "Routes";
  const link = (route) => element("a", { href: `#${route.anchor}` }, element("code", route.path));
  const groups = [...new Set(routes.map(groupOf))].map((group) => [
    element("p.eyebrow", group),
    routes.filter((route) => groupOf(route) === group).map(link),
  ]);
  return element("div", groups, element("a.eyebrow", { href: "#schemas" }, "Schemas"));
}

const entries = document.getElementById("entries");
try {
  const spec = await call("/openapi.json");
  const routes = routesOf(spec);
  document.getElementById("contents").append(contentsView(routes));
  entries.append(
    element(
      "div.introduction",
      prose(spec.info.description),
      element("p.note", `Version ${spec.info.version}`),
    ),
    ...routes.map((route) => routeView(spec, route)),
    element("h2.section", { id: "schemas" }, "Schemas"),
    ...Object.entries(spec.components?.schemas ?? {}).map(schemaView),
  );
  // The browser looked for the address's anchor before there was one.
  document.getElementById(location.hash.slice(1))?.scrollIntoView();
} catch (error) {
  entries.append(errorMessage(error));
}
