#!/bin/sh
# ssh runs this with a question, and reads the answer. The app's window asks it.
exec "$CLSCOPE_NODE" -e '
  const app = require("node:net").connect(process.env.CLSCOPE_ASKPASS_SOCKET);
  app.write(JSON.stringify({ text: process.argv[1], prompt: process.env.SSH_ASKPASS_PROMPT }) + "\n");
  process.exitCode = 1;
  app.on("data", () => (process.exitCode = 0)).on("error", () => {}).pipe(process.stdout);
' -- "$1"
