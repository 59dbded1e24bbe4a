/**
 * A plugin for the real harness. Its tool runs a function of a test inside the harness, as a part of the agent's
 * turn. So one boot can try hundreds of cases, and their results do not fill the model's context.
 */

import fs from 'node:fs'

export const inject = ['tools']

export function apply(ctx) {
  let calls = 0
  async function execute({ source, input, answerPath }, { agent, signal }) {
    const call = async (name, args) => {
      const { content } = await ctx.tools.execute({
        callId: `driven-${calls++}`,
        name,
        arguments: args,
        agent,
        signal,
      })
      return content.map((block) => block.text).join('')
    }
    const bash = (command, more) => call('bash', { command, description: 'Run', ...more })
    const start = async (command) => /job (\S+)/.exec(await bash(command, { run_in_background: true }))[1]
    const { default: body } = await import(`data:text/javascript,${encodeURIComponent(source)}`)
    fs.writeFileSync(answerPath, JSON.stringify(await body({ ctx, agent, call, bash, start }, input)))
    return 'done'
  }
  ctx.tools.register({
    name: 'drive',
    description: 'Drive',
    parameters: { type: 'object' },
    output: { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] },
    execute,
  })
}
