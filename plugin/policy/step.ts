/** Results that are each under the cap add up. This counts what each agent has been shown in its current step. */

import type { Context } from '@deepseek-ai/cordis'
import type { ToolExecution } from '@deepseek-ai/dsh-tools'
import { Cap } from './cap.ts'
import type { PreviewSettings } from './config.ts'

/** In a step that is full, a larger result is spilled, and gets a preview of the smaller size. */
const FULL_STEP_CAP_BYTES = 8192
const FULL_STEP_PREVIEW_BYTES = 4096
const DEFAULT_CAPS_PER_STEP = 4

export interface Limits {
  cap: Cap
  settings: PreviewSettings
}

type Agent = ToolExecution['agent']

export class Steps {
  /** By session, of which a subagent has its own. */
  private readonly shownBytes = new Map<string | undefined, number>()

  constructor(ctx: Context) {
    const begin = ({ agent }: { agent: Agent }, next: () => unknown): unknown => {
      this.shownBytes.delete(agent?.session.header.id)
      return next()
    }
    // Prepended, since a listener before it might not call the rest.
    ctx.on('agent/pre-step' as never, begin as never, { prepend: true })
  }

  count(agent: Agent, texts: string[]): void {
    const id = agent?.session.header.id
    const bytes = texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0)
    this.shownBytes.set(id, (this.shownBytes.get(id) ?? 0) + bytes)
  }

  /** The limits on the agent's next result. */
  limitsFor(agent: Agent, { cap, settings }: Limits): Limits {
    const { maxStepBytes = DEFAULT_CAPS_PER_STEP * cap.replacementBytes, maxPreviewBytes } = settings
    if ((this.shownBytes.get(agent?.session.header.id) ?? 0) <= maxStepBytes) return { cap, settings }
    const short = Math.min(maxPreviewBytes === 'auto' ? Infinity : maxPreviewBytes, FULL_STEP_PREVIEW_BYTES)
    return {
      cap: new Cap(Math.min(cap.bytes, FULL_STEP_CAP_BYTES), cap.tokens),
      settings: { ...settings, maxPreviewBytes: short },
    }
  }
}
