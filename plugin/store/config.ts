import z from '@deepseek-ai/schemastery'
import { assertPath, invalidType, invalidValue } from '../errors.ts'

export interface Config {
  /** Where spills go. `~` is the home directory. Default: a private directory under the temp directory. */
  root?: string
  /** Have each spill on disk before its save resolves. Default false. */
  fsync?: boolean
}

export interface ResolvedConfig extends Config {
  fsync: boolean
}

export const Config: z<Config> = z.object({
  root: z.string(),
  fsync: z.boolean(),
})

/** Checks what the schema cannot, and fills in defaults. A key left blank in YAML counts as unset. */
export function resolveConfig(config: Config): ResolvedConfig {
  const root = config.root ?? undefined
  if (root !== undefined) assertPath(root, 'root')
  if (root === '') throw invalidValue('root', 'must not be empty')
  return {
    ...(root !== undefined && { root }),
    fsync: flag(config.fsync ?? false, 'fsync'),
  }
}

function flag(value: unknown, key: string): boolean {
  if (typeof value !== 'boolean') throw invalidType(key, 'true or false', value)
  return value
}
