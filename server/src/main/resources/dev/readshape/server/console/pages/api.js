// Calls the server. When it wants a token, the user is asked once, and the tab remembers it.

import { html } from './dom.js';

const ROOT = new URL('..', import.meta.url);
const TOKEN = 'readshape-token';

let asking = null;

/** A refusal, as the server words it. */
export class Failure extends Error {
  constructor(message, hint, status) {
    super(message);
    Object.assign(this, { hint, status });
  }
}

/** A path under /v1, with each segment encoded. */
export const path = (...segments) => ['v1', ...segments.map(encodeURIComponent)].join('/');

/** Returns a successful response, or throws a Failure. */
export async function call(target, { headers, ...options } = {}) {
  for (;;) {
    const token = sessionStorage.getItem(TOKEN);
    const response = await fetch(new URL(target, ROOT), {
      ...options,
      cache: 'no-store',
      headers: { ...headers, ...(token && { Authorization: `Bearer ${token}` }) },
    }).catch(() => {
      throw new Failure('The server does not answer', 'Check that it is running.');
    });
    if (response.ok) return response;
    const body = await response.json().catch(() => ({ message: `The server answered ${response.status}` }));
    if (response.status !== 401) throw new Failure(body.message, body.hint, response.status);
    if (token === sessionStorage.getItem(TOKEN)) await (asking ??= askForToken(token !== null));
  }
}

export const json = async (target, options) => (await call(target, options)).json();

export const pause = (millis) => new Promise((resolve) => setTimeout(resolve, millis));

/**
 * Yields {document, stale} for each version of a document, which is null while there is none.
 * It reads the event stream itself, because EventSource cannot send the token.
 */
export async function* versions(target, signal) {
  const response = await call(target, { headers: { Accept: 'text/event-stream' }, signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = '';
  let latest = null;
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const events = (unfinished + piece.value).split('\n\n');
    unfinished = events.pop();
    for (const [, name, data] of events.map((event) => /event: (\w+)\ndata: (.*)/s.exec(event)).filter(Boolean)) {
      const value = JSON.parse(data);
      if (name === 'failure') throw new Failure(value.message, value.hint);
      if (name !== 'stale') latest = value;
      yield { document: latest, stale: name === 'stale' };
    }
  }
}

function askForToken(wasWrong) {
  const input = html('input', { id: 'token', type: 'password', required: '', pattern: '[ -~]+', autocomplete: 'off' });
  const dialog = html('dialog', { 'aria-labelledby': 'token-title' }, html('div', { class: 'stack' },
    html('h1', { id: 'token-title' }, wasWrong ? 'That token is wrong' : 'This server needs a token'),
    html('p', { class: 'muted' }, 'Enter the value of READSHAPE_TOKEN. It stays in this tab until you close it.'),
    html('form', { method: 'dialog' }, html('label', {}, 'Token', input), html('button', {}, 'Sign in'))));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener('close', () => {
    if (input.validity.valid) sessionStorage.setItem(TOKEN, input.value.trim());
    dialog.remove();
    asking = null;
    resolve();
  }));
}
