// Node spends four times as long calling a short hash as hashing, and a signature takes three. So the requests of a
// round are signed together, four at a time, in WebAssembly.
import { hash } from "node:crypto";
import { instantiate, reserve } from "@weft/shared/base/wasm";
import type { PrefixedHmac } from "./hmac";
import {
  FIRST_STATE_AT,
  LENGTHS_AT,
  MAX_MESSAGE_BYTES,
  MEMORY_BYTES,
  SIGNATURES_AT,
  SLOT_BYTES,
  SLOTS,
  SLOTS_AT,
} from "./wasm-contract";

const HEX_LENGTH = 64;
const LANES = 4;

/** The exports of wasm/signer.wasm.ts. */
interface Signer {
  memory: WebAssembly.Memory;
  setPrefixes(innerBytes: number): void;
  sign(count: number): void;
}

/** SHA-256's constants are the first 32 bits after the point of the primes' square and cube roots. */
function constants(): number[] {
  const primes: number[] = [];
  for (let value = 2; primes.length < 64; value++) if (primes.every((prime) => value % prime > 0)) primes.push(value);
  const roots = [...primes.slice(0, 8).map(Math.sqrt), ...primes.map(Math.cbrt)];
  return roots.flatMap((root) => Array(LANES).fill(Math.floor((root % 1) * 2 ** 32)));
}

const signer = instantiate<Signer>("signer");
const memory = Buffer.from(reserve(signer.memory, MEMORY_BYTES));
const lengths = new Uint32Array(memory.buffer, LENGTHS_AT, SLOTS);
new Uint32Array(memory.buffer, FIRST_STATE_AT).set(constants());

/** The signatures that are yet to be worked out. They share one key. */
let waiting: Signature[] = [];
let loaded: PrefixedHmac | undefined;

/** A request's signature. It is worked out when it, or another that is waiting, is first needed. */
export class Signature {
  private value = "";

  constructor(
    private readonly hmac: PrefixedHmac,
    private readonly canonicalRequest: string,
  ) {
    if (waiting.length === SLOTS || (waiting.length > 0 && waiting[0]!.hmac !== hmac)) Signature.signWaiting();
    waiting.push(this);
  }

  get hex(): string {
    if (this.value === "") Signature.signWaiting();
    return this.value;
  }

  private static signWaiting(): void {
    const all = waiting;
    waiting = [];
    // Alone, a request would pay for all four lanes.
    if (all.length > 1 && load(all[0]!.hmac)) {
      all.forEach(({ canonicalRequest }, slot) => {
        lengths[slot] = memory.write(canonicalRequest, SLOTS_AT + slot * SLOT_BYTES, MAX_MESSAGE_BYTES);
      });
      signer.sign(all.length);
      const text = memory.toString("latin1", SIGNATURES_AT, SIGNATURES_AT + all.length * HEX_LENGTH);
      all.forEach((signature, slot) => {
        // A text that was cut may stop three bytes short of the limit, before a character that did not fit.
        if (lengths[slot]! < MAX_MESSAGE_BYTES - 3)
          signature.value = text.slice(slot * HEX_LENGTH, (slot + 1) * HEX_LENGTH);
      });
    }
    for (const signature of all) signature.value ||= signature.hmac.hex(hash("sha256", signature.canonicalRequest));
  }
}

/** False if the prefixes do not fit a slot. */
function load(hmac: PrefixedHmac): boolean {
  if (hmac === loaded) return true;
  const { inner, outer } = hmac.prefixes;
  if (inner.length + outer.length > SLOT_BYTES) return false;
  for (let lane = 0; lane < LANES; lane++) memory.set(Buffer.concat([inner, outer]), SLOTS_AT + lane * SLOT_BYTES);
  signer.setPrefixes(inner.length);
  loaded = hmac;
  return true;
}
