// Writes the widget's bundle, and plotly gzipped, into the Python package.
import { readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const outdir = "../treewidget/widget/static";
const shared = { bundle: true, minify: true, format: "esm", target: "es2022" };

await build({ ...shared, entryPoints: { widget: "src/widget.tsx" }, outdir });

const library = "node_modules/plotly.js-basic-dist-min/plotly-basic.min.js";
// With its own `module` and no global, it leaves the page's loaders and its Plotly alone.
const source = readFileSync(library, "utf8").replace("window.Plotly = Plotly;", "");
const wrapped = `const module = { exports: {} };\n${source}\nexport default module.exports;`;
writeFileSync(`${outdir}/plotly.js.gz`, gzipSync(wrapped, { level: 9 }));
