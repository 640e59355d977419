'use strict';
// A copy of the project in the scratch folder, where its tools can be shown files that are not saved yet.
// It is made inside the sandbox, and so holds nothing that the sandbox hides.
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

// Tools follow a link to its target and go on from there, so code and settings are copied. The rest is linked.
const COPIED = /\.([cm]?[jt]sx?|json[c5]?|ya?ml)$|^\.\w+(rc|ignore|config)$/;
const LARGEST_COPIED = 1 << 20;

function entriesIn(folder) {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    return []; // the sandbox does not list it
  }
}

class Mirror {
  /** Of the working folder, which then is the copy. The folders above it are there too, for what they hand down. */
  constructor() {
    const project = process.cwd();
    this.top = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'mirror-')));
    this.#copy(project, (name) => !name.startsWith('.'));
    for (let folder = project; folder !== path.dirname(folder); ) {
      folder = path.dirname(folder);
      this.#copy(folder, () => false);
      const modules = path.join(folder, 'node_modules');
      if (fs.existsSync(modules) && !fs.existsSync(this.inside(modules))) fs.symlinkSync(modules, this.inside(modules));
    }
    process.chdir(this.inside(project));
  }

  inside(file) {
    return path.join(this.top, file);
  }

  outside(file) {
    return path.resolve(file).replace(this.top, '');
  }

  /** Gives the copy's path, or nothing where a file or a link is in the way. */
  write(file, text) {
    const copy = this.inside(file);
    try {
      fs.mkdirSync(path.dirname(copy), { recursive: true });
      fs.writeFileSync(copy, text);
      return copy;
    } catch {
      return undefined;
    }
  }

  #copy(folder, enters) {
    fs.mkdirSync(this.inside(folder), { recursive: true });
    const holdsPackages = path.basename(folder) === 'node_modules';
    for (const entry of entriesIn(folder)) {
      const file = path.join(folder, entry.name);
      // Tools keep their caches among the packages, so that folder must be writable.
      if ((holdsPackages && /^\.(cache|vite)/.test(entry.name)) || fs.existsSync(this.inside(file))) continue;
      if (entry.name === 'node_modules' && !holdsPackages) this.#copy(file, () => false);
      else if (entry.isDirectory() && enters(entry.name)) this.#copy(file, enters);
      else if (!(entry.isFile() && COPIED.test(entry.name) && this.#copied(file))) fs.symlinkSync(file, this.inside(file));
    }
  }

  #copied(file) {
    try {
      return fs.statSync(file).size <= LARGEST_COPIED && this.write(file, fs.readFileSync(file));
    } catch {
      return false; // the sandbox lists it, but does not show it
    }
  }
}

module.exports = { Mirror };
