/** The plugin for opencode. */

import { createReadStream, statSync } from 'node:fs'
import { dirname } from 'node:path'
import { text as textOf } from 'node:stream/consumers'
import { digestOf, sizesOf } from '../digest.ts'
import { isOurs, type Plugin } from './order.ts'

interface Config {
  /** In the order in which they are given a result. */
  plugin?: Plugin[]
  tool_output?: { max_bytes?: number; max_lines?: number }
}

interface Call {
  tool: string
  sessionID: string
  args: { command: string }
}

interface Result {
  output: string
  /** `exit` is null if the command was stopped, and `output` is the last that opencode read of it. */
  metadata: { exit: number | null; output: string; outputPath?: string }
}

const COMPARED_CHARS = 200

export default function plugin({ directory }: { directory: string }): object {
  let config: Config = {}

  async function replace(call: Call, result: Result): Promise<void> {
    const { exit, output: end, outputPath: file } = result.metadata
    if (call.tool !== 'bash' || !file || !isOurs(config.plugin![0]!)) return
    const { max_bytes: bytes = 51_200, max_lines: lines = 2000 } = config.tool_output ?? {}
    const whyStopped =
      exit === null ? /<shell_metadata>\n(.*)\n<\/shell_metadata>$/.exec(result.output)![1] : ''
    const text = await digestOf({
      tool: 'opencode',
      sessionId: call.sessionID,
      project: directory,
      file,
      readableDir: dirname(file),
      command: call.args.command,
      exitCode: exit,
      failed: exit !== 0,
      showExitCode: true,
      marker: [whyStopped, await lossOf(file, end)].filter(Boolean).join(' ') || undefined,
      ...sizesOf(result.output, { bytes, lines }),
    })
    if (text) result.output = text
  }
  return {
    config: async (loaded: Config) => void (config = loaded),
    'tool.execute.after': (call: Call, result: Result) => replace(call, result).catch(() => {}),
  }
}

/** opencode stops reading and writing when a command exits, so it can lose the end of a fast burst. */
async function lossOf(file: string, end: string): Promise<string | undefined> {
  const start = Math.max(0, statSync(file).size - 4 * COMPARED_CHARS)
  const compared = end.slice(-COMPARED_CHARS)
  if (!(await textOf(createReadStream(file, { start }))).endsWith(compared))
    return `opencode's file lacks the end of the output, which was ${JSON.stringify(compared)}`
  if (end.includes('\n') && !end.endsWith('\n'))
    return 'the output stops in the middle of a line, so opencode may have lost its end'
  return undefined
}
