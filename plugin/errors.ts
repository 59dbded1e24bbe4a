/** Errors in the shapes that Node's own modules throw. */

// Importing a built-in as ESM evaluates all its lazy exports, which takes milliseconds.
const util = process.getBuiltinModule('node:util')

export function invalidType(field: string, expected: string, received: unknown): TypeError {
  const found = received === null ? 'null' : typeof received
  const error = new TypeError(`The "${field}" argument must be ${expected}. Received ${found}`)
  return Object.assign(error, { code: 'ERR_INVALID_ARG_TYPE' })
}

export function invalidValue(field: string, requirement: string): TypeError {
  return Object.assign(new TypeError(`"${field}" ${requirement}`), { code: 'ERR_INVALID_ARG_VALUE' })
}

export function assertString(value: unknown, field: string): asserts value is string {
  if (typeof value !== 'string') throw invalidType(field, 'a string', value)
}

export function assertObject(value: unknown, field: string): asserts value is object {
  if (typeof value !== 'object' || value === null) throw invalidType(field, 'an object', value)
}

export function assertText(value: unknown, field: string): asserts value is string | Uint8Array {
  if (typeof value !== 'string' && !util.types.isUint8Array(value)) {
    throw invalidType(field, 'a string or a Uint8Array', value)
  }
}

export function assertPath(value: unknown, field: string): asserts value is string {
  assertString(value, field)
  if (value.includes('\0')) throw invalidValue(field, 'must not contain a NUL character')
}

/** Whether `error` is a system error with this `code`, such as `'ENOENT'`. */
export function isErrno(error: unknown, code: string): boolean {
  return typeof error === 'object' && error !== null && 'code' in error && error.code === code
}
