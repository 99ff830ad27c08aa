// A seller's page: the latest invoice from the account document, and its lines from the billing list.

import { json, path } from '../console/api.js';
import { Table, byId, card, html, notice } from '../console/dom.js';
import { count } from '../console/format.js';
import { day, facts, kilograms, moment } from './parcels.js';

const money = new Intl.NumberFormat('en', { style: 'currency', currency: 'EUR' }).format;

const LINES = [
  { title: 'Service', cell: (line) => line.tariff },
  { title: 'Up to', numeric: true, cell: (line) => kilograms(line.band) },
  { title: 'Rate', numeric: true, cell: (line) => money(line.rate) },
  { title: 'Parcels', numeric: true, cell: (line) => count(line.parcels) },
  { title: 'Charged', numeric: true, cell: (line) => money(line.total) },
];
const CONTRACTS = [
  { title: 'From', cell: (contract) => day(contract.valid_from) },
  { title: 'Discount', numeric: true, cell: (contract) => `${count(contract.discount * 100)}%` },
];
const INVOICES = [
  { title: 'Period ends', cell: (invoice) => moment(invoice.period_end) },
  { title: 'Parcels', numeric: true, cell: (invoice) => count(invoice.parcels) },
  { title: 'Total', numeric: true, cell: (invoice) => money(invoice.total) },
];

const table = (title, columns, rows) => card(title, new Table(title, columns, rows).element);

async function describe(seller) {
  const { name, contracts, invoices } = await json(path('documents', 'account', seller));
  if (invoices.length === 0) return [card(name, html('p', { class: 'muted' }, 'No invoice has been written yet.'))];
  const [latest] = invoices;
  const lines = await json(`${path('lists', 'billing', seller)}?${new URLSearchParams([
    ['select', 'tariff,band,rate,parcels:count(),total:charge.sum()'],
    ['created_at', `gte.${latest.period_start}`],
    ['created_at', `lt.${latest.period_end}`],
    ['order', 'tariff,band'],
  ])}`);
  return [
    card(name, html('p', { id: 'total', class: 'headline' }, money(latest.total)),
      facts({ From: day(latest.period_start), To: day(latest.period_end), Parcels: count(latest.parcels) })),
    table('By weight band, after discounts', LINES, lines),
    contracts.length > 0 && table('Contracts', CONTRACTS, contracts),
    table('Latest invoices', INVOICES, invoices),
  ].filter(Boolean);
}

async function show() {
  const seller = byId('seller').value;
  const cards = await describe(seller).catch((failure) => [notice(failure)]);
  if (seller === byId('seller').value) byId('account').replaceChildren(...cards);
}

try {
  const sellers = await json(path('lists', 'sellers'));
  byId('seller').append(...sellers.map(({ id, name }) => html('option', { value: id }, `${id} · ${name}`)));
  byId('seller').addEventListener('change', show);
  await show();
} catch (failure) {
  byId('account').replaceChildren(notice(failure));
}
