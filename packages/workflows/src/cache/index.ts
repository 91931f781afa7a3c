export { type CacheStats, cacheStats, clearCache, inspectCache } from "./inspect.js";
export { type CachedPass, type CacheEntry, createPassCache, type PassCache, type PassCacheOptions } from "./store.js";
