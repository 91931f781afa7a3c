// Redaction, and the commands that need no repository.
import { redact } from "@planwerk/core";
import { timeAtScale } from "./scale.js";

const LINE = 'const token = await session.read("user", { password: form.password, retries: 3 });\n';

await timeAtScale("`redact`", { small: 10, large: 10_000, unit: "KB", rounds: 3 }, (kilobytes) => {
  const text = LINE.repeat((kilobytes * 1000) / LINE.length);
  return () => redact(text);
});
