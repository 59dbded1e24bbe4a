/** The policy's settings. */

import { count, oneOf, previewStyle, readSettings, size, sizeOrAuto, unknownKeys } from '../settings.ts'
import { Cap } from './cap.ts'

export interface PreviewConfig {
  /** The head and the tail, or a selection that shows why a command failed. */
  preview?: 'ends' | 'digest'
  /**
   * The most UTF-8 bytes that stand in for a result, notice included. It is never more than the cap. With
   * `'auto'`, the kind of text decides.
   */
  maxPreviewBytes?: number | 'auto'
  /** Once an agent's results in one step have passed this, those over 8 KB are spilled too. 0 turns that off. */
  maxStepBytes?: number
  /** What the model gets if the result cannot be saved: all of it, or the preview alone. Default `'inline'`. */
  whenUnsaved?: 'inline' | 'preview'
}

export interface PolicyConfig extends PreviewConfig {
  /** The most UTF-8 bytes of a result that stay inline. Without a cap, the policy does nothing. */
  maxInlineBytes?: number
  /** The same in tokens, as the harness estimates them. With both, a result must be within both. */
  maxInlineTokens?: number
}

/** Without `maxStepBytes`, it follows the cap. */
export type PreviewSettings = Required<Omit<PreviewConfig, 'maxStepBytes'>> &
  Pick<PreviewConfig, 'maxStepBytes'>

interface Checked {
  settings: PreviewSettings
  warnings: string[]
}

const CAP_KEYS = { maxInlineBytes: size, maxInlineTokens: count }
const PREVIEW_KEYS = {
  preview: previewStyle,
  maxPreviewBytes: sizeOrAuto,
  maxStepBytes: size,
  whenUnsaved: oneOf('inline', 'preview'),
}

export function capOf(config: object): Cap | undefined {
  const { maxInlineBytes, maxInlineTokens } = readSettings(config, CAP_KEYS)
  return (maxInlineBytes ?? maxInlineTokens) === undefined
    ? undefined
    : new Cap(maxInlineBytes, maxInlineTokens)
}

export function policySettings(config: PolicyConfig): Checked & { cap: Cap | undefined } {
  return {
    cap: capOf(config),
    settings: {
      preview: 'ends',
      maxPreviewBytes: Infinity,
      maxStepBytes: 0,
      whenUnsaved: 'inline',
      ...readSettings(config, PREVIEW_KEYS),
    },
    warnings: unknownKeys(config, { ...CAP_KEYS, ...PREVIEW_KEYS }),
  }
}

/** A patch replaces a row's whole config, so these defaults are what the bundle sets. */
export function layeredSettings(config: PreviewConfig): Checked {
  const caps = Object.keys(CAP_KEYS).filter((key) => key in config)
  return {
    settings: {
      preview: 'digest',
      maxPreviewBytes: 'auto',
      whenUnsaved: 'inline',
      ...readSettings(config, PREVIEW_KEYS),
    },
    warnings: [
      ...unknownKeys(config, { ...CAP_KEYS, ...PREVIEW_KEYS }),
      ...caps.map((key) => `"${key}" has no effect here; it belongs on the row spill-policy`),
    ],
  }
}
