// Both are set by the build.
declare const WEFT_BUNDLE_URL: string;
declare const WEFT_VERSION: string;

export const VERSION: string = WEFT_VERSION;

/**
 * A built file by name. The build turns `x.worker.ts`, `x.browser.ts` and `x.wasm.ts` into `x.worker.js`,
 * `x.browser.js` and `x.wasm`.
 */
export const bundledFile = (name: string): URL => new URL(name, WEFT_BUNDLE_URL);
