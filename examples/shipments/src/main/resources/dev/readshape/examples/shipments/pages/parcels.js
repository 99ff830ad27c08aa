// What both of the service's pages show.

import { html } from '../console/dom.js';

const MOMENT = new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium', timeStyle: 'medium' });
const DAY = new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium' });

/** SQLite stores whatever text a carrier sends, which need not be a time. */
const time = (format) => (text) => (Number.isNaN(Date.parse(text)) ? text : format.format(new Date(text)));

export const moment = time(MOMENT);
export const day = time(DAY);
export const kilograms = (grams) => `${grams / 1000} kg`;

export function facts(entries) {
  return html('dl', { class: 'facts' },
    Object.entries(entries).map(([name, value]) => html('div', {}, html('dt', {}, name), html('dd', {}, value))));
}
