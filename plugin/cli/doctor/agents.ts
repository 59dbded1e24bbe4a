/** Checks each agent that is set up, as it would run in the working directory. */

import { existsSync } from 'node:fs'
import { readJson } from '../../agents/config.ts'
import { messageOf } from '../output.ts'
import { folderOf, originFile, setUpAgain, type Agent, type Origin, type Problem } from '../setup/agent.ts'
import { AGENTS } from '../setup/index.ts'
import type { Finding } from './finding.ts'

export function checkAgents(): Finding[] {
  return AGENTS.flatMap(checkAgent)
}

function checkAgent(agent: Agent): Finding[] {
  const subject = `agent ${agent.name}`
  try {
    if (!existsSync(folderOf(agent)) && !agent.isListed()) return []
    const { needs = [originFile(agent)] } = readJson<Origin>(originFile(agent))
    const gone = needs
      .filter((path) => !existsSync(path))
      .map((path) => ({ message: `ours does nothing, since ${path} is gone`, remedy: setUpAgain(agent) }))
    const problems: Problem[] = [...gone, ...agent.check(process.cwd())]
    if (problems.length > 0)
      return problems.map(({ givesWay, ...problem }) => ({
        status: givesWay ? 'warn' : 'fail',
        subject,
        ...problem,
      }))
    return [{ status: 'ok', subject, message: `gets the digest, through ${folderOf(agent)}` }]
  } catch (error) {
    const message = `ours does nothing, since its settings cannot be read: ${messageOf(error)}`
    return existsSync(folderOf(agent))
      ? [{ status: 'fail', subject, message, remedy: 'correct that file' }]
      : []
  }
}
