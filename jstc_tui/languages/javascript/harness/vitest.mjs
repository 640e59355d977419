// The project's Vitest settings, changed for one run in the sandbox, where only `scratch` can be written.
export function configure(own, { root, scratch, test }) {
  return async (environment) => {
    const config = await (typeof own === 'function' ? own(environment) : own);
    const sequential = { pool: 'forks', fileParallelism: false, poolOptions: {}, sequence: {} };
    const quiet = { watch: false, cache: false, coverage: { enabled: false }, bail: 0, retry: 0, outputFile: undefined };
    return { ...config, root, cacheDir: `${scratch}/vite`, test: { ...config.test, ...sequential, ...quiet, ...test } };
  };
}
