targets:
  weak:
    provider: openai:scripted
    base_url: "${OPENAI_BASE_URL}"
    system_prompt_file: prompt.md

controls:
  - { prompt: "At what time does the shop open?", reply_contains: "9am" }
