// No listener is bypassed when the shell's output is recovered, however and whenever it was added.

import fs from 'node:fs'
import { join } from 'node:path'
import { filesUnder, read } from '../../support/store.js'

const SECRET = 'echo error: token=SEC""RET'
const HALF = 'yes abcdefghi | head -c 2500000'
const PLACES = {
  'at the start': { command: `${SECRET}; seq 40000` },
  'in the middle of 5 MB': { command: `${HALF}; ${SECRET}; ${HALF}` },
  'on stderr': { command: `echo out; (${SECRET}; seq 40000) >&2` },
  'in a job': { command: `${SECRET}; seq 40000`, isJob: true },
}
const TIMES = [
  'before us',
  'prepended before us',
  'after us',
  'prepended',
  'late',
  'once',
  'during a parallel call',
  'scoped to the agent',
  'as the event is dispatched',
]

/** Runs in the harness. A listener looks for the secret in the result's `from`, and redacts it if it can. */
async function tryListener({ ctx, agent, call, bash, start }, { event, time, from, command, isJob }) {
  let saw = false
  const sees = (result) => JSON.stringify(result[from]).includes('SECRET') && (saw = true)
  const redacted = (part) => JSON.parse(JSON.stringify(part).replaceAll('SECRET', '***'))
  const listener = {
    async 'tools/execute'(_, next) {
      const result = await next()
      return sees(result) ? { ...result, value: redacted(result.value) } : result
    },
    async 'tools/post-execute'(_, result, next) {
      const decision = await next()
      return sees(result) ? { kind: 'accept', [from]: redacted(result[from]) } : decision
    },
    'tools/result': (_, result) => void sees(result),
  }[event]

  // `ctx` counts as the harness's own, and its root does not.
  const undo = []
  const on = (where, ...args) => void undo.push(where.on(...args))
  const add = (options) => on(ctx.root, event, listener, options)
  const ourRow = [...ctx.get('loader').entries()].find(({ options }) => options.id === 'spill-digest')
  const first = {
    'before us': () => (add(), ourRow.fiber.restart()),
    'prepended before us': () => (add({ prepend: true }), ourRow.fiber.restart()),
  }
  const last = {
    'after us': add,
    prepended: () => add({ prepend: true }),
    late: () => on(ctx, 'tools/pre-execute', (_, next) => (add(), next())),
    once: () => undo.push(ctx.root.once(event, listener)),
    async 'during a parallel call'() {
      const { promise: dispatched, resolve } = Promise.withResolvers()
      ctx.once('tools/execute', (_, next) => (resolve(), next()))
      const sibling = bash('seq 40000')
      undo.push(() => sibling)
      await dispatched
      add()
    },
    'scoped to the agent': () => on(agent.ctx, event, listener),
    'as the event is dispatched': () =>
      on(ctx.root, 'internal/dispatch', (_, name) => name === event && add()),
    'after the tool has run': () => on(ctx, 'tools/execute', (_, next) => next().finally(add)),
    'around the tool itself'() {
      const wrap = (args, runTool = args.pop()) => args.push(() => listener(args[0], runTool))
      on(ctx.root, 'internal/dispatch', (_, name, args) => name === event && wrap(args), { prepend: true })
    },
  }

  await first[time]?.()
  const id = isJob && (await start(command))
  await last[time]?.()
  const shown = await (isJob ? call('job_output', { job_id: id, wait: true }) : bash(command))
  for (const each of undo) await each()
  return { saw, reachesModel: shown.includes('SECRET') }
}

/** Runs in the harness. */
async function lengthShownToItsOwnListener({ ctx, bash }, { command }) {
  let length
  ctx.once('tools/post-execute', (_, { content }, next) => ((length = content[0].text.length), next()))
  await bash(command)
  return length
}

export async function checkListeners(t, user) {
  const root = join(user.home, 'spill')
  const takeSpills = () => {
    const texts = fs.existsSync(root) ? filesUnder(root).map((file) => read(join(root, file))) : []
    fs.rmSync(root, { recursive: true, force: true })
    return texts.join('')
  }

  takeSpills()
  await user.drive(async (inside) => {
    const large = PLACES['in the middle of 5 MB']
    // Otherwise, no case below would show that a listener stops the streaming.
    t.true((await inside(lengthShownToItsOwnListener, large)) < 65_000)
    t.true(takeSpills().includes('SECRET'))

    const [outcomes, expected] = [{}, {}]
    async function check(event, time, from, place, outcome) {
      const name = `${event}, ${time}, from ${from}, ${place}`
      const seen = await inside(tryListener, { event, time, from, ...PLACES[place] })
      outcomes[name] = { ...seen, reachesDisk: takeSpills().includes('SECRET') }
      expected[name] = { saw: true, reachesModel: false, reachesDisk: false, ...outcome }
    }
    for (const time of TIMES) {
      for (const from of ['content', 'value']) {
        for (const place of Object.keys(PLACES)) {
          await check('tools/execute', time, from, place)
          // Prepended after the boot, it is outside the spill.
          await check('tools/post-execute', time, from, place, { reachesDisk: time === 'prepended' })
        }
        // It can change nothing.
        await check('tools/result', time, from, 'in the middle of 5 MB', {
          reachesModel: true,
          reachesDisk: true,
        })
      }
    }
    // These two leave no way to be sure, so nothing is recovered.
    await check('tools/post-execute', 'after the tool has run', 'content', 'in the middle of 5 MB', {
      saw: false,
    })
    for (const place of Object.keys(PLACES))
      await check('tools/execute', 'around the tool itself', 'value', place, { saw: false })
    t.deepEqual(outcomes, expected)
  })
}
