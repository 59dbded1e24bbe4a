/**
 * Whether a command's output passes through nothing but the harness's own code on its way to us. Other code on that
 * way may have hidden something, and the shell's files would bring it back.
 */

import { symbols, type Context, type Fiber } from '@deepseek-ai/cordis'
import type { defineTool, ToolExecution } from '@deepseek-ai/dsh-tools'
import { rowOf, type Loader } from '../../rows.ts'
import { hasOtherListeners } from './audience.ts'

export const SHELL_TOOLS = new Map([
  ['bash', '@deepseek-ai/dsh-tool-bash'],
  ['pwsh', '@deepseek-ai/dsh-tool-pwsh'],
  ['job_output', '@deepseek-ai/dsh-tool-jobs'],
])

const SERVICES = ['tools', 'jobs', 'shell', 'subprocess']

/** cordis's `FiberState.ACTIVE`, which it does not export as a value. */
const ACTIVE = 2

/** What we need of the harness's own modules, in the copies that it runs. */
export interface Harness {
  defineTool: typeof defineTool
  scopeOf(ctx: Context): ToolExecution['agent']
}

/** Nothing without a loader, since only that knows where a plugin came from. */
export async function importHarness(ctx: Context): Promise<Harness | undefined> {
  const loader: Loader | undefined = ctx.get('loader')
  if (!loader) return undefined
  const names = ['@deepseek-ai/dsh-tools', '@deepseek-ai/dsh-scope']
  return Object.assign({}, ...(await Promise.all(names.map((name) => loader.import(name)))))
}

/** Names the first part of the way that may not be the harness's own. Call it just before the tool runs. */
export function foreignPart(ctx: Context, harness: Harness, exec: ToolExecution): string | undefined {
  const plugin = pluginOfTool(ctx, harness, exec)
  if (!plugin) return `the tool ${exec.name}`
  // A listener of this event can hand out anything in a service's place.
  if (hasOtherListeners(ctx, ['internal/get'])) return 'a listener of internal/get'
  const foreign = SERVICES.find((name) => {
    const service = plugin.ctx.get(name)
    return service && !isOwnService(service[symbols.original])
  })
  return foreign && `the service ${foreign}`
}

/** A scope has one tool of each name, so where the harness's plugin is running, that tool is the plugin's. */
function pluginOfTool(ctx: Context, harness: Harness, { name, agent }: ToolExecution): Fiber | undefined {
  const { tools } = ctx
  const tool = tools.get(name, agent)
  if (!tool || ![tool.execute, tool.output.render].every((each) => isWrittenIn(harness.defineTool, each)))
    return undefined
  return [...ctx.registry.values()]
    .flatMap((runtime) => [...runtime.fibers])
    .find(
      (fiber) =>
        rowOf(fiber)?.name === SHELL_TOOLS.get(name) &&
        fiber.state === ACTIVE &&
        tools.get(name, harness.scopeOf(fiber.ctx)) === tool,
    )
}

/** Whether a row of the harness provides it, and none of its methods has been replaced. */
function isOwnService(service: { ctx: Context } | undefined): boolean {
  if (!service || !rowOf(service.ctx.fiber)?.name?.startsWith('@deepseek-ai/')) return false
  let holder: object = Object.getPrototypeOf(service)
  for (; holder !== Object.prototype; holder = Object.getPrototypeOf(holder)) {
    for (const name of Object.getOwnPropertyNames(holder)) {
      const { value } = Object.getOwnPropertyDescriptor(holder, name)!
      if (typeof value !== 'function') continue
      if (Object.hasOwn(service, name) || !isWrittenIn(holder.constructor, value)) return false
    }
  }
  return true
}

const written = new WeakMap<object, object>()

/** A function's source holds that of each function within it, and a class's that of each method. */
function isWrittenIn(outer: object, inner: object): boolean {
  if (written.get(inner) !== outer && String(outer).includes(String(inner))) written.set(inner, outer)
  return written.get(inner) === outer
}
