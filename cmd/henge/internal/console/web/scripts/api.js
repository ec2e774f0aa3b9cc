/** Says "expired" when the gateway wants a login. */
export const session = new EventTarget();

const unreachable = { reason: "UNREACHABLE", message: "the console does not answer; check that Henge is running" };
const cutShort = { reason: "UNREACHABLE", message: "the connection broke before the end, so some rows may have been written" };
const stopped = { reason: "STOPPED", message: "you stopped it; what had been written stays" };

/**
 * @template T
 * @param {string} name
 * @param {Outcome<T>} outcome
 */
function noticed(name, outcome) {
  if (outcome.error?.reason === "UNAUTHENTICATED" && name !== "login") session.dispatchEvent(new Event("expired"));
  return outcome;
}

/**
 * Makes a call. It never rejects: a failure is in the outcome.
 * @param {string} name
 * @param {object} [request]
 * @returns {Promise<Outcome<any>>}
 */
export async function call(name, request = {}) {
  try {
    const response = await fetch(`api/${name}`, { method: "POST", body: JSON.stringify(request) });
    return noticed(name, await response.json());
  } catch {
    return { result: null, error: unreachable };
  }
}

/**
 * Makes a call that takes long. Unlike fetch, XMLHttpRequest tells how far a file has been sent.
 * @param {string} name
 * @param {File | object} request
 * @param {(line: JobLine) => void} onLine
 * @param {AbortSignal} signal
 * @returns {Promise<Outcome<any>>}
 */
export function runJob(name, request, onLine, signal) {
  const exchange = new XMLHttpRequest();
  /** @type {Outcome<any> | undefined} */
  let outcome;
  let read = 0;
  const takeLines = () => {
    const text = exchange.responseText;
    if (!exchange.getResponseHeader("Content-Type")?.includes("json")) return;
    for (let end; (end = text.indexOf("\n", read)) >= 0; read = end + 1) {
      const line = JSON.parse(text.slice(read, end));
      if ("result" in line) outcome = line;
      else onLine(line);
    }
  };
  exchange.addEventListener("progress", takeLines);
  if (request instanceof File) {
    exchange.upload.addEventListener("progress", (sent) => onLine({ progress: { stage: "uploading", done: sent.loaded, total: sent.total } }));
  }
  signal.addEventListener("abort", () => exchange.abort());
  return new Promise((resolve) => {
    exchange.addEventListener("loadend", () => {
      takeLines();
      resolve(noticed(name, outcome ?? { result: null, error: signal.aborted ? stopped : cutShort }));
    });
    exchange.open("POST", `api/${name}`);
    exchange.send(request instanceof File ? request : JSON.stringify(request));
  });
}

/** @param {number} millis */
export const pause = (millis) => new Promise((resolve) => setTimeout(resolve, millis));

/**
 * Repeats a call while its page is in sight, until the signal ends or a grant is lacking.
 * @param {string} name
 * @param {object} request
 * @param {AbortSignal} signal
 * @param {(outcome: Outcome<any>) => void} show
 */
export async function poll(name, request, signal, show, millis = 2000) {
  for (let first = true; !signal.aborted; first = false) {
    if (first || !document.hidden) {
      const outcome = await call(name, request);
      if (signal.aborted) return;
      show(outcome);
      if (outcome.error?.reason === "PERMISSION_DENIED") return;
    }
    await pause(millis);
  }
}
