// The layout of the signer's memory. This file is compiled both into it and into its caller.

/** How many requests are signed in one call, each in a slot. */
export const SLOTS = 32;
export const SLOT_BYTES = 1280;
/** The rest of a slot is for padding. */
export const MAX_MESSAGE_BYTES = SLOT_BYTES - 80;

/** SHA-256's eight first words and 64 constants, each four times over. */
export const FIRST_STATE_AT = 0;
export const ROUND_CONSTANTS_AT = FIRST_STATE_AT + 16 * 8;
export const SCHEDULE_AT = ROUND_CONSTANTS_AT + 16 * 64;
export const SCRATCH_AT = SCHEDULE_AT + 16 * 64;
export const LENGTHS_AT = SCRATCH_AT + 512;
export const SIGNATURES_AT = LENGTHS_AT + 4 * SLOTS;
export const SLOTS_AT = SIGNATURES_AT + 64 * SLOTS;
export const MEMORY_BYTES = SLOTS_AT + SLOTS * SLOT_BYTES;
