// For the harness code. `make lint` runs ESLint from the repository's root.
const js = require('@eslint/js');
const globals = require('globals');

module.exports = [
  js.configs.recommended,
  {
    // The newest syntax that Node.js 20 runs.
    languageOptions: { ecmaVersion: 2024, globals: globals.nodeBuiltin },
    rules: {
      eqeqeq: ['error', 'smart'],
      'no-unused-vars': ['error', { ignoreRestSiblings: true, argsIgnorePattern: '^_' }],
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
  { files: ['**/*.cjs'], languageOptions: { globals: globals.node } },
];
