// Code written for the stock packages. It must compile against them, and against ours in their place.

import { Context } from '@deepseek-ai/cordis'
import {
  describeOmitted,
  formatRetentionNotice,
  ItemRetainer,
  TextRetainer,
} from '@deepseek-ai/dsh-output-retention'
import type * as Retention from '@deepseek-ai/dsh-output-retention'
import type { SaveTextSpill, SpillRef, SpillStore } from '@deepseek-ai/dsh-spill'
import Store, {
  encodeSegment,
  LocalSpillStore,
  privateRoot,
  saveTextFile,
  sessionDir,
} from '@deepseek-ai/dsh-spill-local'
import type { Config, SavedText, SaveTextOptions } from '@deepseek-ai/dsh-spill-local'
import * as invariant from '@deepseek-ai/dsh-spill-local/invariant'

class Logging extends LocalSpillStore {
  override async saveText(input: SaveTextSpill): Promise<SpillRef> {
    console.log(this.root.length)
    return super.saveText(input)
  }
}

const config: Config = LocalSpillStore.Config({ root: privateRoot() })
export const store: SpillStore = new Logging(new Context(), config)
await new Context().plugin(Store, config)
await new Context().plugin(invariant)

const options: SaveTextOptions = {
  root: sessionDir('/', 's'),
  sessionId: 's',
  suggestedName: encodeSegment('a'),
  content: '',
}
export const saved: SavedText = await saveTextFile(options)

const strategy: Retention.TextRetentionStrategy = { kind: 'headTail', headBytes: 1, tailBytes: 1 }
export const decision: Retention.PushDecision = new TextRetainer(strategy).push(new Uint8Array())
export const text: Retention.RetainedText = new TextRetainer({ kind: 'tail', maxBytes: 1 }).finish()

const firstTwo: Retention.ItemRetentionStrategy = { kind: 'head', maxItems: 2 }
export const items: Retention.RetainedItems<number> = new ItemRetainer<number>(firstTwo).finish()

const omitted: Retention.Omitted = { kind: 'unknown' }
const notice: Retention.RetentionNotice = {
  scope: 'grep',
  strategy: 'head',
  unit: 'lines',
  limit: { head: 1, tail: 1 },
  kept: 1,
  omitted,
}
export const sentence: string = formatRetentionNotice(notice, ({ unit }) => describeOmitted(omitted, unit))

// @ts-expect-error The types are real ones, and not `any`.
export const wrong = new TextRetainer({ kind: 'middle' })
