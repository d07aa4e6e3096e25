import { printable } from "@weft/shared/text";
import { renderBars } from "./bars";
import { html, jsonElement, type Markup } from "./markup";
import type { Block, Figure, Page, Section, Table } from "./page";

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
