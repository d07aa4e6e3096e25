import { html, type Markup } from "./markup";
import type { Bar, BarChart } from "./page";
import { colorClass } from "./palette";
import { formatIn, type Multiple, multipleFor } from "./units";

/** The bars lie on their sides, so that long names and narrow screens both fit. */
export function renderBars({ groups, unit }: BarChart): Markup {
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
