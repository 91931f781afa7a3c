import manifest from "../package.json" with { type: "json" };

export const version: string = manifest.version;

/** The only address that attribution may link to. */
export const homepage: string | undefined = (manifest as { homepage?: string }).homepage;
