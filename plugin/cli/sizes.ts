import { parseSize } from '#native'
import { UsageError, type Options } from './arguments.ts'

export function sizeOf(option: keyof Options, typed: string): number {
  const bytes = parseSize(typed)
  if (bytes === null)
    throw new UsageError(`--${option}: "${typed}" is not a size such as 8000, 8KB or "2 GiB"`)
  return bytes
}

export function maxBytesOf(options: Options): number {
  return sizeOf('max-bytes', options['max-bytes'] ?? '16000')
}
