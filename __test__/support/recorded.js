import Store from 'dsh-spill-native'
import * as policy from 'dsh-spill-native/policy'
import { mountRegistry, noticeOf, textOf } from '../../support/registry.ts'
import { until } from './shell.js'
import { lines, read, scratch } from './store.js'

export const recordPathOf = (locator) => locator.replace(/-[^-]*$/, '.record.json')

/** Our store and policy, with a `bash` whose exit code is the digit that ends its command. */
export async function recording({ mode, ...config } = {}) {
  const root = scratch()
  const mounts = [
    [Store, { root, ...config }],
    [policy, { maxInlineBytes: 2000 }],
  ]
  const registry = await mountRegistry(mounts, mode)
  registry.defineShell((command) => ({
    stdout: `${lines(3000)}\n\x1b[31merror: ${command.slice(0, 40)}\r\n${lines(3000)}`,
    exitCode: Number(command.at(-1)) || 0,
  }))
  /** What the model is shown. It waits for the spill's record, which gets that size after the call returns. */
  const shownBy = async (name, args, header) => {
    const { content } = await registry.call(name, args, header && { agent: { session: { header } } })
    const text = textOf(content)
    await until(() => read(recordPathOf(noticeOf(text).locator)).includes('"shownBytes"'))
    return text
  }
  const spill = async (...call) => noticeOf(await shownBy(...call)).locator
  return { ...registry, root, shownBy, spill, bash: (command, header) => spill('bash', { command }, header) }
}
