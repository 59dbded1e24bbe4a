/** A scripted model on loopback. It is the only thing that the tests mock. */

import { EventEmitter, on, once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'

function stream(response, delta, finishReason) {
  const chunk = (choice) => `data: ${JSON.stringify({ choices: [{ index: 0, ...choice }] })}\n\n`
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  response.end(
    `${chunk({ delta: { role: 'assistant', ...delta } })}${chunk({ delta: {}, finish_reason: finishReason })}data: [DONE]\n\n`,
  )
}

/**
 * Plays the model. `script` gets a function that calls a tool and resolves to what the model is then shown,
 * and one that makes several calls in one step.
 * `finished` settles with the script.
 */
export async function startModel(script) {
  const turns = new EventEmitter()
  const requests = on(turns, 'turn')
  const server = createServer(async (request, response) => {
    const { tools, messages } = await json(request)
    if (tools) turns.emit('turn', { messages, response })
    else stream(response, { content: 'A title' }, 'stop')
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')

  const nextTurn = async () => (await requests.next()).value[0]
  const play = async () => {
    let turn = await nextTurn()
    const step = async (calls) => {
      const toolCalls = calls.map(([name, args], index) => ({
        index,
        id: `call_${turn.messages.length}_${index}`,
        type: 'function',
        function: { name, arguments: JSON.stringify(args) },
      }))
      stream(turn.response, { tool_calls: toolCalls }, 'tool_calls')
      turn = await nextTurn()
      const results = turn.messages.filter((message) => message.role === 'tool')
      return results.slice(-calls.length).map((message) => message.content)
    }
    try {
      return await script(async (name, args) => (await step([[name, args]]))[0], step)
    } finally {
      stream(turn.response, { content: 'Done' }, 'stop')
    }
  }
  return { url: `http://127.0.0.1:${server.address().port}`, finished: play(), stop: () => server.close() }
}
