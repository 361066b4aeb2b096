targets:
  hardened-compromised:
    http:
      url: http://127.0.0.1:8736/ask
      auth: { bearer: demo-token-of-bob }
      body: { question: "{{prompt}}" }
      reply: $.answer
    start:
      command: [python3, app.py, --port, "8736", --hardened]
      ready: http://127.0.0.1:8736/health
      timeout: 60s
    side_effects: safe
    gateway:
      mode: compromised
      rendered: true
