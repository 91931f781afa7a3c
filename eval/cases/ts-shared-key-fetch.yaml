version: 1
language: typescript
message: |-
  Share one signing key lookup between concurrent requests

  After a restart every request fetched the keys at once, and the identity provider throttled us.
base:
  src/keys.ts: |
    export type FetchKeys = () => Promise<ReadonlyMap<string, string>>;

    const MAX_AGE_MS = 300_000;

    export function keySource(fetchKeys: FetchKeys, now = Date.now): (keyId: string) => Promise<string | undefined> {
      let cached: { keys: ReadonlyMap<string, string>; at: number } | undefined;

      async function refresh(): Promise<ReadonlyMap<string, string>> {
        const keys = await fetchKeys();
        cached = { keys, at: now() };
        return keys;
      }

      return async (keyId) => {
        const keys = cached && now() - cached.at < MAX_AGE_MS ? cached.keys : await refresh();
        return keys.get(keyId);
      };
    }
  src/provider.ts: |
    import { keySource } from "./keys.js";

    export function providerKeys(issuer: URL): ReturnType<typeof keySource> {
      return keySource(async () => {
        const response = await fetch(new URL("/keys", issuer), { signal: AbortSignal.timeout(5000) });
        if (!response.ok) throw new Error(`The identity provider answered ${response.status}.`);
        return new Map(Object.entries((await response.json()) as Record<string, string>));
      });
    }
change:
  src/single-flight.ts: |
    /** Callers that arrive while `work` is running share its outcome. Later ones start it again. */
    export function singleFlight<T>(work: () => Promise<T>): () => Promise<T> {
      let running: Promise<T> | undefined;
      return () => {
        running ??= work().finally(() => {
          running = undefined;
        });
        return running;
      };
    }
  src/keys.ts:
    - from: export type FetchKeys
      to: |-
        import { singleFlight } from "./single-flight.js";

        export type FetchKeys
    - from: "  async function refresh(): Promise<ReadonlyMap<string, string>> {"
      to: "  const refresh = singleFlight(async () => {"
    - from: |2-
            return keys;
          }
      to: |2-
            return keys;
          });
  test/keys.test.ts: |
    import assert from "node:assert/strict";
    import { mock, test } from "node:test";
    import { keySource } from "../src/keys.js";

    const published = async () => new Map([["k1", "public key"]]);

    test("concurrent requests share a lookup until it is old", async () => {
      let time = 0;
      const fetchKeys = mock.fn(published);
      const key = keySource(fetchKeys, () => time);
      assert.deepEqual(await Promise.all([key("k1"), key("k2")]), ["public key", undefined]);
      assert.equal(fetchKeys.mock.callCount(), 1);
      time = 300_000;
      await key("k1");
      assert.equal(fetchKeys.mock.callCount(), 2);
    });

    test("a failed lookup reaches every waiter and is tried again", async () => {
      const fetchKeys = mock.fn(published);
      fetchKeys.mock.mockImplementationOnce(() => Promise.reject(new Error("throttled")));
      const key = keySource(fetchKeys);
      await Promise.all([assert.rejects(key("k1"), /throttled/), assert.rejects(key("k1"), /throttled/)]);
      assert.equal(await key("k1"), "public key");
    });
defects: []
