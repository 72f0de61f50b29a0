import { text } from "node:stream/consumers";
import { listen } from "./hub.ts";

const completion = (content) => JSON.stringify({ choices: [{ message: { content } }] });

/** An OpenAI-compatible server. `reply` gives the text, or else writes the response itself. */
export async function serveChat(reply) {
  const requests = [];
  const server = await listen(async (request, response) => {
    const body = JSON.parse(await text(request));
    const { url, headers } = request;
    requests.push({ url, key: headers.authorization, body, at: performance.now() });
    const content = await reply(body, response, requests.length);
    if (typeof content === "string") response.end(completion(content));
  });
  return { ...server, requests };
}
