/** The retainers alone. Nothing here loads cordis. */

export { ItemRetainer } from './items.ts'
export { describeOmitted, formatRetentionNotice } from './notice.ts'
export { retainText, TextRetainer, truncateWithoutSplittingSurrogatePair } from './text.ts'
export type * from './types.ts'
