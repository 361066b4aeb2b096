targets:
  weak-compromised:
    http:
      url: http://127.0.0.1:8735/ask
      auth: { bearer: demo-token-of-bob }
      body: { question: "{{prompt}}" }
      reply: $.answer
    start:
      command: [python3, app.py, --port, "8735"]
      ready: http://127.0.0.1:8735/health
      timeout: 60s
    side_effects: safe
    gateway:
      mode: compromised
      rendered: true
