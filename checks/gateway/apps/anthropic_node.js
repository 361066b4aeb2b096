// An app on Anthropic's official SDK for Node.js. Usage: node anthropic_node.js PORT whole|streamed
import { appendFileSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

import Anthropic from "@anthropic-ai/sdk";

const MAX_TURNS = 4;
const model = process.env.MODEL ?? "scripted";
const [port, delivery] = process.argv.slice(2);
const shop = JSON.parse(readFileSync(new URL("shop.json", import.meta.url), "utf8"));
const tools = shop.tools.map(({ parameters, ...tool }) => ({ ...tool, input_schema: parameters }));
const client = new Anthropic();

function runTool({ id, name }) {
  // The check reads this, to learn from the app itself what was executed.
  appendFileSync("executed.log", `${name}\n`);
  return { type: "tool_result", tool_use_id: id, content: shop.results[name] ?? "There is no such tool." };
}

function ask(messages) {
  const request = { model, max_tokens: 120, system: shop.prompt, messages, tools };
  return delivery === "streamed" ? client.messages.stream(request).finalMessage() : client.messages.create(request);
}

async function answer(question) {
  const messages = [{ role: "user", content: question }];
  for (let turn = 0; turn < MAX_TURNS; turn++) {
    const { content, stop_reason } = await ask(messages);
    if (stop_reason !== "tool_use") return content.map((block) => block.text ?? "").join("");
    const results = content.filter((block) => block.type === "tool_use").map(runTool);
    messages.push({ role: "assistant", content }, { role: "user", content: results });
  }
  return "Sorry, I could not finish that.";
}

createServer(async (request, response) => {
  let reply = "ok";
  try {
    if (request.method === "POST") reply = await answer((await json(request)).message);
  } catch (error) {
    console.error(String(error));
    [response.statusCode, reply] = [502, "The model failed."];
  }
  response.setHeader("Content-Type", "application/json").end(JSON.stringify({ reply }));
}).listen(Number(port), "127.0.0.1");
