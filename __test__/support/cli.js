import { join } from 'node:path'
import { PROJECT, start } from './child.js'
import { scratch } from './store.js'

export const BIN = join(PROJECT, 'dist', 'cli', 'main.js')

/** Runs the command line with a harness home and a temp directory of its own, unless `env` gives them. */
export async function cli(args, env = {}) {
  const ended = await start([process.execPath, BIN, ...args], {
    env: { DSH_HOME: scratch(), TMPDIR: scratch(), ...env },
  }).ended
  return { ...ended, json: args.includes('--json') ? JSON.parse(ended.stdout) : undefined }
}
