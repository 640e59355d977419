'use strict';
// Formats with the project's Prettier. The file named holds a JSON object of paths to code, and is rewritten.
const { readFileSync, writeFileSync } = require('node:fs');

async function main(prettierFolder, request) {
  const prettier = require(prettierFolder);
  const files = JSON.parse(readFileSync(request, 'utf8'));
  for (const [filepath, code] of Object.entries(files)) {
    const options = await prettier.resolveConfig(filepath, { editorconfig: true });
    files[filepath] = await prettier.format(code, { ...options, filepath });
  }
  writeFileSync(request, JSON.stringify(files));
}

main(...process.argv.slice(2));
