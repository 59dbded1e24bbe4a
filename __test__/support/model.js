/** A scripted model on loopback. It is the only thing that the tests mock. */

import { EventEmitter, on, once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'

/** Each protocol makes the events of a reply, which is a text or some calls, and reads the results of calls. */
const CHAT_COMPLETIONS = {
  events(reply) {
    const chunk = (choice) => `data: ${JSON.stringify({ choices: [{ index: 0, ...choice }] })}`
    const isText = typeof reply === 'string'
    const callOf = ({ id, name, args }, index) => ({
      index,
      id,
      type: 'function',
      function: { name, arguments: JSON.stringify(args) },
    })
    return [
      chunk({
        delta: { role: 'assistant', ...(isText ? { content: reply } : { tool_calls: reply.map(callOf) }) },
      }),
      chunk({ delta: {}, finish_reason: isText ? 'stop' : 'tool_calls' }),
      'data: [DONE]',
    ]
  },
  results: (messages) => messages.filter(({ role }) => role === 'tool').map(({ content }) => content),
}

const MESSAGES = {
  events(reply) {
    const isText = typeof reply === 'string'
    const blocks = isText
      ? [
          [
            { type: 'text', text: '' },
            { type: 'text_delta', text: reply },
          ],
        ]
      : reply.map(({ id, name, args }) => [
          { type: 'tool_use', id, name, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(args) },
        ])
    const usage = { input_tokens: 1, output_tokens: 1 }
    const id = `msg_${isText ? 'text' : reply[0].id}`
    return [
      {
        type: 'message_start',
        message: { id, type: 'message', role: 'assistant', model: 'm', content: [], usage },
      },
      ...blocks.flatMap(([block, delta], index) => [
        { type: 'content_block_start', index, content_block: block },
        { type: 'content_block_delta', index, delta },
        { type: 'content_block_stop', index },
      ]),
      { type: 'message_delta', delta: { stop_reason: isText ? 'end_turn' : 'tool_use' }, usage },
      { type: 'message_stop' },
    ].map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}`)
  },
  /** A result with the error flag is given in `<error>` tags. */
  results: (messages) =>
    messages
      .flatMap(({ content }) => content)
      .filter(({ type }) => type === 'tool_result')
      .map(({ content, is_error }) => (is_error ? `<error>${content}</error>` : content)),
}

/**
 * Plays the model. `script` gets a function that calls a tool and resolves to what the model is then shown,
 * and one that makes several calls in one step.
 * `finished` settles with the script.
 */
export async function startModel(script) {
  const turns = new EventEmitter()
  const requests = on(turns, 'turn')
  let isOver = false
  const server = createServer(async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(404).end()
    const protocol = request.url.includes('/v1/messages') ? MESSAGES : CHAT_COMPLETIONS
    const answer = (reply) => {
      response.writeHead(200, { 'content-type': 'text/event-stream' })
      response.end(`${protocol.events(reply).join('\n\n')}\n\n`)
    }
    const { tools, messages } = await json(request)
    if (tools?.length && !isOver) turns.emit('turn', { results: protocol.results(messages), answer })
    else answer(isOver ? 'Done' : 'A title')
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')

  const nextTurn = async () => (await requests.next()).value[0]
  const play = async () => {
    let [turn, made] = [await nextTurn(), 0]
    const step = async (calls) => {
      turn.answer(calls.map(([name, args]) => ({ id: `call_${made++}`, name, args })))
      turn = await nextTurn()
      return turn.results.slice(-calls.length)
    }
    try {
      return await script(async (name, args) => (await step([[name, args]]))[0], step)
    } finally {
      isOver = true
      turn.answer('Done')
    }
  }
  return { url: `http://127.0.0.1:${server.address().port}`, finished: play(), stop: () => server.close() }
}
