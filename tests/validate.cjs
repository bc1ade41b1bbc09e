// Runs the Khronos validator on one GLB file. Prints its errors, and exits with 1 if there are any.
const { readFileSync } = require("node:fs");
const { validateBytes } = require("gltf-validator");

const ERROR = 0;

validateBytes(new Uint8Array(readFileSync(process.argv[2])), { maxIssues: 0 }).then(({ issues }) => {
  for (const issue of issues.messages.filter(({ severity }) => severity === ERROR).slice(0, 20)) {
    console.error(`${issue.code} at ${issue.pointer ?? issue.offset}: ${issue.message}`);
  }
  process.exitCode = issues.numErrors === 0 ? 0 : 1;
});
