// Shows JSON exactly as it was sent. JSON.parse would round long numbers, and move names that look like numbers.

import { html } from './dom.js';

const TOKENS = /"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]|[^\s,:"[\]{}]+/g;

/** An object becomes a Map, an array an Array, and anything else stays its own source text. */
export function parse(text) {
  const tokens = text.matchAll(TOKENS);
  const next = () => tokens.next().value[0];
  const until = (end, read) => {
    const items = [];
    for (let token = next(); token !== end; token = next()) items.push(read(token));
    return items;
  };
  const value = (token) => {
    if (token === '[') return until(']', value);
    if (token === '{') return new Map(until('}', (name) => [JSON.parse(name), value(next())]));
    return token;
  };
  return value(next());
}

export const isNumber = (value) => typeof value === 'string' && /^-?\d/.test(value);

/** One line, with no quotes around text. */
export function plain(value) {
  if (typeof value !== 'string') return coloured(value, null);
  return value.startsWith('"') ? JSON.parse(value) : value;
}

/** Nodes for a value, on lines that start with the indent, or on one line where that is null. */
export function coloured(value, indent = '') {
  if (typeof value === 'string') return html('span', { class: value.startsWith('"') ? 'json-text' : 'json-bare' }, value);
  const inner = indent === null ? null : `${indent}  `;
  const [open, close] = value instanceof Map ? '{}' : '[]';
  const items = value instanceof Map
    ? [...value].map(([name, each]) => [html('span', { class: 'json-name' }, JSON.stringify(name)), ': ', coloured(each, inner)])
    : value.map((each) => coloured(each, inner));
  const lineAt = (start) => (start === null ? ' ' : `\n${start}`);
  return [open, items.map((item, index) => [index > 0 && ',', lineAt(inner), item]), items.length > 0 && lineAt(indent), close];
}
