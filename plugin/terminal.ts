const CONTROL = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu

/** So that no name from disk can drive the terminal. The escapes are JSON's, so JSON stays valid. */
export function escaped(line: string): string {
  return line.replace(CONTROL, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`)
}
