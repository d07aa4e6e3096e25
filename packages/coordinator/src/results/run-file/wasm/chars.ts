export const TAB: u8 = 9;
export const LF: u8 = 10;
export const CR: u8 = 13;
export const SPACE: u8 = 32;
export const QUOTE: u8 = 34;
export const HASH: u8 = 35;
export const APOSTROPHE: u8 = 39;
export const PLUS: u8 = 43;
export const MINUS: u8 = 45;
export const DOT: u8 = 46;
export const ZERO: u8 = 48;
export const COLON: u8 = 58;
export const EQUALS: u8 = 61;
export const AT_SIGN: u8 = 64;
export const CAPITAL_T: u8 = 84;
export const CAPITAL_Z: u8 = 90;
/** The bit that turns an upper-case letter into lower case. */
export const SMALL: u8 = 32;

/** `00000000` as a word. */
export const EIGHT_ZEROS: u64 = 0x3030_3030_3030_3030;

export function charAt(at: usize): u8 {
  return load<u8>(at);
}
