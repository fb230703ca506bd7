// A policy whose review thresholds the moderator moves, applied to scores that the page has already.

import { inLanguage } from "../catalogue.js";

const LANGUAGES = ["es", "en", "und"];
const WORD_LISTS = ["allow_words", "review_words", "block_words"];

export class Rules {
  /** `moved` has the moderator's own thresholds: a number, `true` for the model's, or `false`. */
  constructor(policy, models, moved) {
    this.policy = policy;
    this.moved = moved;
    const flags = models.filter((model) => model.unit === "tweet" && model.threshold != null);
    this.attributes = [...new Set(flags.map((model) => model.name))];
    this.models = Object.fromEntries(LANGUAGES.map((code) => [code, inLanguage(flags, code)]));
  }

  /** An attribute's review threshold, as a policy writes it. */
  level(name) {
    return own(this.moved, name) ?? own(this.policy.review, name) ?? false;
  }

  isWatched(name) {
    return this.level(name) !== false || own(this.policy.block, name) != null;
  }

  /** The score from which an attribute holds: its review threshold, or else its model's own. */
  threshold(name, language, level = this.level(name)) {
    return typeof level === "number" ? level : this.models[language].get(name)?.threshold;
  }

  holds(name, result, level = this.level(name)) {
    const { score } = result[name];
    return score != null && score >= this.threshold(name, result.language, level);
  }

  /** What the server would decide under these thresholds. */
  decide(result) {
    const reasons = result.decision.reasons.filter((reason) => WORD_LISTS.includes(reason));
    let blocked = reasons.includes("block_words");
    let unscored = result.language === "und";
    for (const name of this.attributes) {
      const block = own(this.policy.block, name);
      const blocks = block != null && this.holds(name, result, block);
      if (blocks || (this.level(name) !== false && this.holds(name, result))) reasons.push(name);
      blocked ||= blocks;
      unscored ||= this.isWatched(name) && result[name].score == null;
    }
    if (unscored) reasons.push("unsupported_language");
    return { action: blocked ? "block" : reasons.length ? "review" : "allow", reasons };
  }

  /** A policy file with all of the server's policies, this one as it now stands. */
  toToml(policies) {
    const tables = policies.map((policy) => {
      const levelOf = (name) =>
        policy.name === this.policy.name ? this.level(name) : (own(policy.review, name) ?? false);
      const review = this.attributes.map((name) => [name, levelOf(name)]);
      const block = Object.entries(policy.block);
      const lists = WORD_LISTS.filter((list) => policy[list].length);
      return [
        `[${/^[\w-]+$/.test(policy.name) ? policy.name : quoted(policy.name)}]`,
        `review = ${inlineTable(review)}`,
        ...(block.length ? [`block = ${inlineTable(block)}`] : []),
        ...lists.map((list) => `${list} = [${policy[list].map(quoted).join(", ")}]`),
      ].join("\n");
    });
    return `# true is the model's own threshold, and false is never.\n${tables.join("\n\n")}\n`;
  }
}

/** A model may be called "constructor". */
export function own(object, name) {
  return Object.hasOwn(object, name) ? object[name] : undefined;
}

function inlineTable(pairs) {
  return `{ ${pairs.map(([name, level]) => `${name} = ${level}`).join(", ")} }`;
}

/** TOML's strings are JSON's, except that DEL must be escaped. */
function quoted(text) {
  return JSON.stringify(text).replaceAll("\x7f", "\\u007f");
}
