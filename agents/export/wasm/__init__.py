"""A game and an agent as a WebAssembly module, inside an npm package.

- `rules` and `agent` wrap the engine's own compiled functions as the module's exports.
- `about` describes the module's memory and names as JSON.
- `module` turns kernels and their arrays into one module, which `linker` finishes.
- `package` writes the folder, with the JavaScript and the templates in `static`.
"""
