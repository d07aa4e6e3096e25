/** The colours are `--color0` and so on in page.css, where each theme has its own. */
export const PALETTE_SIZE = 7;

export const colorClass = (index: number): string => `color${index % PALETTE_SIZE}`;
