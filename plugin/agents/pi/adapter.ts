/** The extension for pi. */

import { digestOf, sizesOf } from '../digest.ts'
import { extensionsAhead } from './order.ts'

interface ToolResult {
  toolName: string
  /** Set if the result goes to another tool, and not to the model. */
  parentToolCallId?: string
  input: { command: string }
  content: { text?: string }[]
  details?: { fullOutputPath?: string; truncation: { maxBytes: number; maxLines: number } }
  structuredContent: { exit_code: number }
}

interface Context {
  cwd: string
  sessionManager: { getSessionId(): string }
}

interface Pi {
  on(event: 'session_start', handler: (event: unknown, context: Context) => void): void
  on(event: 'tool_result', handler: (result: ToolResult, context: Context) => Promise<object | void>): void
  getAllTools(): { name: string; sourceInfo: { source: string } }[]
}

export default function extend(pi: Pi): void {
  // The order is settled when pi loads its extensions, whatever happens to the files later.
  let isFirst: boolean | undefined
  pi.on('session_start', (_, { cwd }) => {
    isFirst ??= extensionsAhead(cwd, process.argv).length === 0
  })

  async function replace(result: ToolResult, context: Context): Promise<object | void> {
    const { toolName, details, structuredContent } = result
    if (!isFirst || toolName !== 'bash' || result.parentToolCallId || !details?.fullOutputPath) return
    // An extension's own `bash` may have redacted its result, and not the file.
    if (pi.getAllTools().find(({ name }) => name === 'bash')?.sourceInfo.source !== 'builtin') return
    const { maxBytes: bytes, maxLines: lines } = details.truncation
    const text = await digestOf({
      tool: 'pi',
      sessionId: context.sessionManager.getSessionId(),
      project: context.cwd,
      file: details.fullOutputPath,
      command: result.input.command,
      exitCode: structuredContent.exit_code,
      showExitCode: true,
      ...sizesOf(result.content.map((block) => block.text).join(''), { bytes, lines }),
    })
    if (text) return { content: [{ type: 'text', text }], structuredContent }
  }
  pi.on('tool_result', (result, context) => replace(result, context).catch(() => {}))
}
