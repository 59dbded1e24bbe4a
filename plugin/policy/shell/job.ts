/** A read of a job. Each job gets a follower when it starts, which makes its reads whole. */

import type { Context } from '@deepseek-ai/cordis'
import type { ToolExecution } from '@deepseek-ai/dsh-tools'
import { unfollowed, type Follower } from './follower.ts'
import { followProcess } from './process.ts'
import { followRing, hasEnded, type RingJobs } from './ring.ts'
import { joined, type ShellOutput } from './streams.ts'

type Agent = NonNullable<ToolExecution['agent']>

/** The values of `job_output`, and of a command that was started as a job or ran for so long that it became one. */
interface JobValue {
  jobId?: string
  output?: unknown
  job?: { id: string; status: string }
  text?: unknown
}

export class Jobs {
  private readonly ctx: Context
  /** An agent's jobs end with it. */
  private readonly followers = new WeakMap<Agent, Map<string, Follower>>()

  constructor(ctx: Context) {
    this.ctx = ctx
  }

  /** It must hear of every start and every read, at once. It gives nothing unless output was dropped. */
  async outputOf(agent: Agent, value: JobValue): Promise<ShellOutput | undefined> {
    const followers = this.followers.get(agent) ?? new Map<string, Follower>()
    const { jobId, job } = value
    if (jobId) this.followers.set(agent, followers.set(jobId, this.follow(agent, jobId)))

    const key = job ? 'text' : 'output'
    const [id, text] = [job?.id ?? jobId, value[key]]
    if (id === undefined || typeof text !== 'string') return undefined
    const follower = followers.get(id) ?? unfollowed
    if (job && hasEnded(job.status)) followers.delete(id)
    const output = await follower(text)
    if (!output) return undefined
    const rest = text.slice(output.replaces.length).replace(/^\n/, '')
    return {
      ...output,
      valueWith: (out, errors) => ({ ...value, [key]: joined([out], [errors], rest).join('') }),
    }
  }

  /** Once we have missed a read, we no longer know where the next one starts. */
  forget(agent: Agent): void {
    this.followers.delete(agent)
  }

  private follow(agent: Agent, id: string): Follower {
    const jobs: Partial<RingJobs> | undefined = this.ctx.get('jobs')
    return jobs?.readAt ? followRing(jobs as RingJobs, id, agent.id) : followProcess(this.ctx)
  }
}
