/** Reads settings as people write them. `doctor` uses it too, so nothing here may need the harness's packages. */

import { closest } from 'fastest-levenshtein'
import { parseDuration, parseSize } from '#native'
import { assertPath, invalidType, invalidValue } from './errors.ts'

type Reader<T> = (value: unknown, key: string) => T
type Readers = Record<string, Reader<unknown>>
export type Settings<Known extends Readers> = { [Key in keyof Known]?: ReturnType<Known[Key]> }

/** The known keys that `config` gives, checked. A key left blank in YAML counts as not given. */
export function readSettings<Known extends Readers>(config: object, known: Known): Settings<Known> {
  const given = Object.entries(config).filter(([key, value]) => Object.hasOwn(known, key) && value != null)
  return Object.fromEntries(given.map(([key, value]) => [key, known[key]?.(value, key)])) as Settings<Known>
}

/** A sentence for each key of `config` that is not known. */
export function unknownKeys(config: object, known: object): string[] {
  return Object.keys(config)
    .filter((key) => !Object.hasOwn(known, key))
    .map((key) => `unknown setting "${key}"; the nearest is "${closest(key, Object.keys(known))}"`)
}

export function count(value: unknown, key: string): number {
  const number = typeof value === 'string' && value.trim() !== '' ? Number(value) : value
  if (typeof number !== 'number' || !Number.isInteger(number) || number < 0) {
    throw invalidValue(key, 'must be an integer of 0 or more')
  }
  return number
}

export function size(value: unknown, key: string): number {
  const bytes = typeof value === 'string' && Number.isNaN(Number(value)) ? parseSize(value) : value
  if (bytes === null) throw invalidValue(key, 'must be a number of bytes or a size such as "2GB"')
  return count(bytes, key)
}

export function sizeOrAuto(value: unknown, key: string): number | 'auto' {
  return typeof value === 'string' && value.trim().toLowerCase() === 'auto' ? 'auto' : size(value, key)
}

export function duration(value: unknown, key: string): number {
  const ms = typeof value === 'string' ? parseDuration(value) : count(value, key)
  if (ms === null) throw invalidValue(key, 'must be a number of milliseconds or an age such as "7d"')
  return ms
}

export function flag(value: unknown, key: string): boolean {
  const word = typeof value === 'string' ? value.trim().toLowerCase() : value
  if (word === true || word === 'true') return true
  if (word === false || word === 'false') return false
  throw invalidType(key, 'true or false', value)
}

export function path(value: unknown, key: string): string {
  assertPath(value, key)
  if (value === '') throw invalidValue(key, 'must not be empty')
  return value
}

export function oneOf<const Choice extends string>(...choices: Choice[]): Reader<Choice> {
  return (value, key) => {
    const choice = choices.find((each) => each === value)
    if (!choice) throw invalidValue(key, `must be ${choices.map((each) => `'${each}'`).join(' or ')}`)
    return choice
  }
}

export const previewStyle = oneOf('ends', 'digest')
