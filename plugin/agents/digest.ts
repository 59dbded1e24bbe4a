/** The job that every adapter shares: save what an agent has cut, and give the digest to show in its place. */

import { copyFileSync, createReadStream, linkSync, mkdirSync } from 'node:fs'
import { basename, join } from 'node:path'
import { bundleRoot } from '../paths.ts'
import type { SpillOptions } from '../standalone.ts'

const MAX_BYTES = 16_000

export interface CutOutput extends Pick<
  SpillOptions,
  'command' | 'exitCode' | 'failed' | 'showExitCode' | 'marker'
> {
  /** The agent's name, as `setup` takes it. */
  tool: string
  sessionId: string
  project: string
  /** The agent's own file of the whole output. */
  file: string
  /** The size of what the agent was about to show. */
  capBytes: number
  /** The most that the agent shows of a result. */
  maxBytes: number
  maxLines?: number
  /** Where the model may read, if it cannot read our root. */
  readableDir?: string
}

/** Resolves to nothing if the agent's own result should stand. It rejects if the addon or the save fails. */
export async function digestOf(cut: CutOutput): Promise<string | undefined> {
  const { file, readableDir, maxLines = Infinity, ...output } = cut
  // The addon is loaded only once there is work for it.
  const { openSpills } = await import('../standalone.ts')
  const { expireOwnSpills, ownSessionId } = await import('../store/own-spills.ts')
  const spills = openSpills({ root: bundleRoot() })
  const { text, path } = await spills.spill(createReadStream(file), {
    ...output,
    name: 'bash.txt',
    sessionId: ownSessionId(output.tool, output.sessionId),
    maxBytes: Math.min(MAX_BYTES, output.maxBytes),
    locate: (saved) => (readableDir ? linkInto(readableDir, saved) : saved),
  })
  await spills.close()
  if (path === undefined) return undefined
  await expireOwnSpills(path)
  return lineCount(text) <= maxLines ? text : undefined
}

/** The sizes for an agent that was about to show `shown`, and that has a limit on lines too. */
export function sizesOf(
  shown: string,
  limit: { bytes: number; lines: number },
): Pick<CutOutput, 'capBytes' | 'maxBytes' | 'maxLines'> {
  const capBytes = Buffer.byteLength(shown)
  // A digest's room is in bytes, and the lines that it picks may be shorter than those that were shown.
  const bytesOfLines = Math.floor(0.75 * limit.lines * (capBytes / lineCount(shown)))
  return { capBytes, maxBytes: Math.min(limit.bytes, bytesOfLines), maxLines: limit.lines }
}

function lineCount(text: string): number {
  return text.split('\n').length
}

function linkInto(dir: string, path: string): string {
  // opencode expires only the files whose names start so.
  const link = join(dir, `tool_${basename(path)}`)
  mkdirSync(dir, { recursive: true })
  try {
    linkSync(path, link)
  } catch {
    // The directory is on another filesystem, or on one without links.
    copyFileSync(path, link)
  }
  return link
}
