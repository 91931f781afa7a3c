// A bundler keeps the names of a CommonJS package only when it is imported statically.
export { LineCounter, parseDocument } from "yaml";
