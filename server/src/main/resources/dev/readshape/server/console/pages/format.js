// Figures for people. One that is not known is a dash.

const WHOLE = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });
const SHORT = new Intl.NumberFormat('en', { maximumSignificantDigits: 3, notation: 'compact' });
const SHARE = new Intl.NumberFormat('en', { maximumFractionDigits: 1, style: 'percent', roundingMode: 'floor' });
const BYTE_UNITS = ['B', 'kB', 'MB', 'GB', 'TB'];

const known = (format) => (value) => (Number.isFinite(value) ? format(value) : '–');

export const count = known(WHOLE.format);
export const rate = known((value) => SHORT.format(Math.round(value * 10) / 10));
export const share = known(SHARE.format);
export const millis = known((value) => (value < 1000 ? `${rate(value)} ms` : `${rate(value / 1000)} s`));

export const bytes = known((value) => {
  const power = Math.min(BYTE_UNITS.length - 1, Math.floor(Math.log10(Math.max(1, value * 1.0005)) / 3));
  return `${SHORT.format(value / 1000 ** power)} ${BYTE_UNITS[power]}`;
});

export const words = (identifier) => identifier.replaceAll('_', ' ');
