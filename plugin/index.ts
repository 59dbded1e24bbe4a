/** Stands in for both `@deepseek-ai/dsh-spill-local` and `@deepseek-ai/dsh-output-retention`. */

export { isErrno } from './errors.ts'
export * from './retention/index.ts'
export type { Config, ResolvedConfig } from './store/config.ts'
export { encodeSegment, privateRoot, saveTextFile, sessionDir } from './store/files.ts'
export type { SavedText, SaveTextOptions } from './store/files.ts'
export { LocalSpillStore, LocalSpillStore as default } from './store/service.ts'
export type { SaveStreamSpill } from './store/service.ts'
export { DEFAULT_ROOT_PREFIX, discoverDefaultRoots, sweepSpillRoots } from './store/sweep.ts'
export type { SweepOptions, SweepRoot, WarnFn } from './store/sweep.ts'
