// JSON Schema, as OpenAPI uses it, shown as types and lists of fields.

import { element } from "./dom.js";

const CONSTRAINTS = {
  minLength: "min length",
  maxLength: "max length",
  minItems: "min items",
  maxItems: "max items",
  minimum: "min",
  maximum: "max",
  pattern: "pattern",
  default: "default",
};

/** What a local `$ref` points at; anything else as it is. */
export function resolve(spec, value) {
  if (!value?.$ref) return value;
  return value.$ref
    .split("/")
    .slice(1)
    .reduce((node, key) => node[key], spec);
}

/** Paragraphs, with the one piece of Markdown that the descriptions use: `code`. */
export function prose(text = "") {
  const inline = (part, index) => (index % 2 ? element("code", part) : part);
  const paragraphs = text.split(/\n\s*\n/).filter(Boolean);
  return paragraphs.map((paragraph) => element("p", paragraph.split(/`+/).map(inline)));
}

/** A schema's type in a line. Named schemas are links, so recursion ends at them. */
function typeView(schema) {
  if (schema.$ref) {
    const name = schema.$ref.split("/").pop();
    return element("a", { href: `#schema-${name}` }, name);
  }
  if (schema.allOf) return joined(schema.allOf.map(typeView), " and ");
  const choices = schema.oneOf ?? schema.anyOf;
  if (choices) return joined(choices.map(typeView), " or ");
  const values = schema.enum ?? ("const" in schema && [schema.const]);
  if (values) return values.map((value) => JSON.stringify(value)).join(" | ");
  const types = [schema.type ?? "any", schema.nullable ? "null" : []].flat();
  const withItems = (type) =>
    type === "array" && schema.items ? ["list of ", typeView(schema.items)] : type;
  return joined(types.map(withItems), " or ");
}

/** A schema's type and limits. */
export function signature(schema) {
  const limits = Object.entries(CONSTRAINTS)
    .filter(([keyword]) => schema[keyword] != null)
    .map(([keyword, label]) => `${label} ${JSON.stringify(schema[keyword])}`);
  return joined([typeView(schema), ...limits], " · ");
}

/** The fields of a schema, and of the unnamed schemas inside it. */
export function fieldsView(schema) {
  const required = schema.required ?? [];
  const fields = Object.entries(schema.properties ?? {}).map(([name, field]) =>
    fieldView(name, field, required.includes(name)),
  );
  if (
    schema.additionalProperties?.constructor === Object &&
    Object.keys(schema.additionalProperties).length
  ) {
    fields.push(fieldView("‹name›", schema.additionalProperties, false));
  }
  const inner = [schema.items, schema.oneOf, schema.anyOf, schema.allOf].flat().filter(Boolean);
  return [fields.length > 0 && element("dl.fields", fields), inner.map(fieldsView)];
}

export function fieldView(name, schema, required) {
  return element(
    "div",
    element("dt", element("code", name), required && element("span.required", " required")),
    element(
      "dd",
      element("p.note", signature(schema)),
      prose(schema.description),
      fieldsView(schema),
    ),
  );
}

function joined(parts, separator) {
  return parts.map((part, index) => [index > 0 && separator, part]);
}
