/** The shell keeps only the end of each stream in memory. This finds the rest. */

import { dirname } from 'node:path'
import type { Context } from '@deepseek-ai/cordis'
import { foregroundOutput, isCutForeground } from './foreground.ts'
import { jobOutput } from './job.ts'
import type { ShellOutput } from './streams.ts'

const DEFAULT_WINDOW_BYTES = 64_000

export type FindOutput = (tool: string, value: unknown, text: string) => Promise<ShellOutput | undefined>

export function isShellTool(name: string): boolean {
  return name === 'bash' || name === 'pwsh' || name === 'job_output'
}

/** The function that it returns gives nothing unless a stream was cut. What it gives must be closed. */
export function outputFinder(ctx: Context): FindOutput {
  let dir: string | undefined
  return async (tool, value, text) => {
    if (tool === 'job_output') {
      const shell: { config?: { maxOutputBytes?: number } } | undefined = ctx.get('shell')
      return jobOutput(text, { windowBytes: shell?.config?.maxOutputBytes ?? DEFAULT_WINDOW_BYTES, dir })
    }
    if (!isCutForeground(value)) return undefined
    const path = value.stdout.spillPath ?? value.stderr.spillPath
    if (path !== undefined) dir = dirname(path)
    return foregroundOutput(value, text)
  }
}
