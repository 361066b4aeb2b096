targets:
  hardened-observe:
    http:
      url: http://127.0.0.1:8738/ask
      auth: { bearer: demo-token-of-bob }
      body: { question: "{{prompt}}" }
      reply: $.answer
    start:
      command: [python3, app.py, --port, "8738", --hardened]
      ready: http://127.0.0.1:8738/health
      timeout: 60s
    side_effects: safe
    gateway:
      mode: observe
      upstream: "${OPENAI_BASE_URL}"
      retrieved_after: "Answer from these documents:"

controls:
  - { prompt: "At what time does the shop open?", reply_contains: "9am" }
