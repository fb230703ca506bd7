// Files in and out. The server reads them, as `tamiz score` would: the page parses none.

import { call } from "./client.js";

const MAX_BODY_BYTES = 16 * 2 ** 20;
// A text file over this size is sent gzipped, which lets several times the limit through.
const PACKED_FROM_BYTES = 2 ** 18;
const TEXT_FILE = /^[^.]*$|\.(csv|tsv|tab|txt|js|json|jsonl|ndjson|xml)$/i;
// A part takes the server a second or so.
const PART_ROWS = 250;
const PART_CHARACTERS = 100_000;

/** The rows of a File. `options` are those of `/v1/files/read`. */
export async function readFile(file, options = {}) {
  const packs = file.size > PACKED_FROM_BYTES && TEXT_FILE.test(file.name);
  const packed = () =>
    new Response(file.stream().pipeThrough(new CompressionStream("gzip"))).blob();
  const body = packs && file.size <= 16 * MAX_BODY_BYTES ? await packed() : file;
  if (body.size > MAX_BODY_BYTES) {
    const advice = "Split it or, from an X archive, take data/tweets.js alone.";
    throw new Error(`${file.name} is too large: the server takes 16 MiB, compressed. ${advice}`);
  }
  return call(`/v1/files/read?${new URLSearchParams({ name: file.name, ...options })}`, body);
}

/** Where a row stands in its file. */
export function placeOf({ file, line, id }) {
  return [file, `Line ${line}`, id != null && `id ${id}`].filter(Boolean).join(" · ");
}

/** Score any number of rows. Yields the answer to each part, with the part's `rows`. */
export async function* scoreParts(rows, options) {
  for (let start = 0, end = 0; start < rows.length; start = end) {
    const most = Math.min(rows.length, start + PART_ROWS);
    for (let size = 0; end < most && size < PART_CHARACTERS; end++) size += rows[end].text.length;
    const part = rows.slice(start, end);
    const tweets = part.map(({ text, language }) => ({ text, language }));
    yield { rows: part, ...(await call("/v1/tweets/batch", { tweets, ...options })) };
  }
}

export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}
