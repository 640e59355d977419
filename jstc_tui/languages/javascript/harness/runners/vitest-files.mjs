// A reporter is the one part that the command line can give to Vitest which sees its projects before they run.
export default class Files {
  onInit(vitest) {
    process[Symbol.for('jstc.vitest')].choose(vitest);
  }
}
