import { printable } from "@weft/shared/base/format";
import type { Bar, BarChart, Block, Figure, Page, Section, Table } from "../page/page";
import { colorClass, formatIn, type Multiple, multipleFor } from "../page/units";
import { html, jsonElement, type Markup } from "./markup";

/** Everything but the line charts is plain HTML, so the page reads without scripts too. */
export function renderBody({ title, subtitle, verdict, warnings, figures = [], sections }: Page): Markup {
  return html`<header><h1>${title}</h1>${subtitle && html`<p>${subtitle}</p>`}</header>
<p class="verdict ${verdict.tone}">${verdict.text}</p>
${warnings.length > 0 && html`<ul class="warnings">${warnings.map((text) => html`<li>${text}</li>`)}</ul>`}
${figures.length > 0 && html`<dl class="figures">${figures.map(renderFigure)}</dl>`}
${sections.filter(({ blocks }) => blocks.length > 0).map(renderSection)}`;
}

const renderNote = (note: string | undefined): Markup => html`${note && html`<p class="note">${note}</p>`}`;

const renderFigure = ({ label, value, detail }: Figure): Markup =>
  html`<div><dt>${label}</dt><dd>${value}</dd>${detail && html`<dd class="note">${detail}</dd>`}</div>`;

const renderSection = ({ title, note, blocks }: Section): Markup =>
  html`<section><h2>${title}</h2>${renderNote(note)}<div class="blocks">${blocks.map(renderBlock)}</div></section>\n`;

function renderBlock(block: Block): Markup {
  if (block.kind === "table") return renderTable(block);
  if (block.kind === "list") return html`<ul class="wide">${block.items.map((item) => html`<li>${item}</li>`)}</ul>`;
  const drawing =
    block.kind === "bars" ? renderBars(block) : html`<div class="plot">${jsonElement(block, shorten)}</div>`;
  return html`<figure class="${block.wide && "wide"}"><figcaption>${block.title}</figcaption>${drawing}${renderNote(block.note)}</figure>\n`;
}

/** Five digits are more than a chart can show. */
const shorten = (key: string, value: unknown): unknown =>
  key === "y" ? (value as (number | null)[]).map((amount) => amount && Number(amount.toPrecision(5))) : value;

/** A number with at most a unit or an interval after it, or a dash for none. */
const NUMERIC = /^([-+−±~≈<>]?\d[\d,.:]*(?![\w.:]{8})[^a-z]*\S{0,6}[^a-z]*|[-–—]|n\/a|)$/i;

function renderTable({ title, header, rows, folded }: Table): Markup {
  const classes = header.map((_, column) => (rows.every((row) => NUMERIC.test(row[column] ?? "")) ? "number" : "text"));
  const head = header.map((text, column) => html`<th class="${classes[column]}">${text}</th>`);
  const body = rows.map(
    (row) =>
      html`<tr>${row.map((text, column) => html`<td class="${text.length > 40 ? "long" : classes[column]}">${printable(text)}</td>`)}</tr>`,
  );
  const table = html`<div class="scroll"><table><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table></div>`;
  return folded
    ? html`<details class="wide"><summary>${title}</summary>${table}</details>\n`
    : html`<figure class="wide">${title && html`<figcaption>${title}</figcaption>`}${table}</figure>\n`;
}

/** The bars are horizontal, so that long names fit even on narrow screens. */
function renderBars({ groups, unit }: BarChart): Markup {
  const bars = groups.flatMap((group) => group.bars);
  const largestValue = bars.reduce((most, { value }) => Math.max(most, value ?? 0), 0);
  // A very wide interval runs off the edge rather than shrinking every bar to nothing.
  const largest = bars.reduce((most, { high }) => Math.max(most, Math.min(high ?? 0, 2 * largestValue)), largestValue);
  const multiple = multipleFor(unit, largestValue);
  const labels = [...new Set(bars.map(({ label }) => label))];
  const rows = groups.map((group) => [
    group.label !== undefined && html`<div class="group">${group.label}</div>`,
    group.bars.map((bar) => renderBar(bar, bar.color ?? labels.indexOf(bar.label), largest, multiple)),
  ]);
  return html`<div class="bars">${rows}</div>`;
}

function renderBar(bar: Bar, color: number, largest: number, multiple: Multiple): Markup {
  const { label, value, low, high, note, flagged } = bar;
  const at = (amount: number): string => `${(100 * Math.min(1, Math.max(0, amount / (largest || 1)))).toFixed(2)}%`;
  const cap = (amount: number): Markup | false =>
    amount >= 0 && amount <= largest && html`<line x1="${at(amount)}" x2="${at(amount)}" y1="20%" y2="80%"/>`;
  const ranged = low !== undefined && high !== undefined;
  const shapes = [
    value !== null &&
      html`<rect class="${flagged ? "flagged" : colorClass(color)}" width="${at(value)}" height="100%" rx="2"/>`,
    ranged && html`<title>${formatIn(multiple, low)} to ${formatIn(multiple, high)}</title>`,
    ranged && html`<line x1="${at(low)}" x2="${at(high)}" y1="50%" y2="50%"/>${cap(low)}${cap(high)}`,
  ];
  const amount = value === null ? "no data" : formatIn(multiple, value);
  return html`<div class="bar${flagged && " flagged"}"><span>${label}</span><svg aria-hidden="true">${shapes}</svg><span>${amount}${note && html` <small>${note}</small>`}</span></div>`;
}
