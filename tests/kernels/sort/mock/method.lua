return {
  summary = "A peer that sorts in Python, and misbehaves on request",
  ordered = true,
  program = "peer.py",
  tunables = {
    manner = {
      "right", "declines", "complains", "quits", "idle", "keeps-first-input", "changes-input",
      "short-payload", "few-times", "zero-times", "idle-when-timed",
    },
  },
}
