// What the server says of its models. It is fetched again after a model swap.

import { call } from "./client.js";

let known = { versions: null, models: [] };

/** The description of every model behind an answer that has these versions. */
export async function modelsBehind({ models }) {
  const versions = JSON.stringify(models);
  if (known.versions !== versions) known = { versions, models: (await call("/v1/models")).models };
  return known.models;
}

/** Those of some models that serve a language, by name. */
export function inLanguage(models, language) {
  const of = (code) => models.filter((model) => model.language === code);
  return new Map([...of("any"), ...of(language)].map((model) => [model.name, model]));
}

export async function modelsFor(result) {
  return inLanguage(await modelsBehind(result), result.language);
}
