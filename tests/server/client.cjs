// What OpenAI's JavaScript client makes of the server at the first argument.
const OpenAI = require("openai");

async function main() {
  const client = new OpenAI({ baseURL: process.argv[2], apiKey: process.argv[3], maxRetries: 0 });
  const request = { model: "nora", messages: [{ role: "user", content: "Can you swim?" }] };
  const failure = (call) => call.catch((error) => [error.constructor.name, error.code]);
  const seen = { models: [], pieces: [] };
  for await (const model of client.models.list()) seen.models.push(model.id);
  seen.whole = (await client.chat.completions.create(request)).choices[0].message.content;
  const stream = client.chat.completions.stream(request).on("content", (piece) => seen.pieces.push(piece));
  seen.streamed = await stream.finalContent();
  seen.unknown = await failure(client.chat.completions.create({ ...request, model: "nobody", stream: true }));
  seen.locked = await failure(client.withOptions({ apiKey: "wrong" }).models.list());
  console.log(JSON.stringify(seen));
}

main();
