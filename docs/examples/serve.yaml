name: chat service
model:
  name: Qwen3 32B
  task: serve
  contextLength: 16k
  batch: 16
cards: auto
