// The design that the search is compared with: SQLite FTS5 with a row for each block, kept fresh by a stat of each file.
// Usage: node fts5.cjs INSTALL_FOLDER MIRROR QUERY
const { readdirSync, statSync } = require("node:fs");

const [installed, mirror, query] = process.argv.slice(2);
const Database = require(`${installed}/node_modules/better-sqlite3`);
const database = new Database(`${mirror}.sqlite`, { readonly: true });

const indexed = new Map(database.prepare("SELECT name, stamp FROM files").raw().all());
for (const name of readdirSync(`${mirror}/issues`)) {
  const { size, mtimeMs } = statSync(`${mirror}/issues/${name}`);
  if (indexed.get(name) !== `${size}:${mtimeMs}`) throw new Error(`${name} changed.`);
}

const match = (query.match(/\w+/g) ?? []).map((word) => `"${word}"`).join(" OR ");
const excerpt = database.prepare(
  "SELECT snippet(blocks, 0, '', '', '…', 40) FROM blocks WHERE blocks MATCH ? AND rowid = CAST(? AS INTEGER)",
);
const best = new Map();
for (const [row, item] of database
  .prepare("SELECT rowid, item FROM blocks WHERE blocks MATCH ? ORDER BY rank")
  .raw()
  .iterate(match)) {
  if (!best.has(item)) best.set(item, row);
  if (best.size === 10) break;
}
for (const [item, row] of best) console.log(item, excerpt.pluck().get(match, row));
