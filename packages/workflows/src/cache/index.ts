export { type CacheStats, cacheStats, clearCache, inspectCache } from "./inspect.js";
export { type CachedPass, CacheEntry, createPassCache, type PassCache, type PassCacheOptions } from "./store.js";
