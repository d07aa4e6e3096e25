// Both are set by the build.
declare const WEFT_BUNDLE_URL: string;
declare const WEFT_VERSION: string;

export const VERSION: string = WEFT_VERSION;

/** A built file by name: `x.worker.js` from `x.worker.ts`, `x.browser.js` from `x.browser.ts`, `x.wasm` from `x.wasm.ts`. */
export const bundledFile = (name: string): URL => new URL(name, WEFT_BUNDLE_URL);
