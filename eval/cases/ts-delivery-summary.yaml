version: 1
language: typescript
message: Add the median and the slowest tenth to the delivery report
base:
  src/report.ts: |
    export interface Delivery {
      courier: string;
      minutes: number;
    }

    export function deliveryReport(deliveries: readonly Delivery[]): string[] {
      const byCourier = new Map<string, number[]>();
      for (const { courier, minutes } of deliveries) {
        const times = byCourier.get(courier) ?? [];
        times.push(minutes);
        byCourier.set(courier, times);
      }
      return [...byCourier].map(([courier, times]) => `${courier}: ${times.length} delivered`);
    }
  README.md: |
    # Dispatch tools

    `deliveryReport` gives the lines that the morning mail shows to dispatchers, one per courier.
change:
  src/percentile.ts: |
    /** The nearest-rank percentile of at least one value, for a whole `percent` from 1 to 100. */
    export function percentile(values: readonly number[], percent: number): number {
      const ascending = values.toSorted((a, b) => a - b);
      const value = ascending[Math.ceil((percent * ascending.length) / 100) - 1];
      if (value === undefined) throw new RangeError(`No percentile ${percent} of ${values.length} values.`);
      return value;
    }
  src/report.ts:
    - from: export interface Delivery {
      to: |-
        import { percentile } from "./percentile.js";

        export interface Delivery {
    - from: "=> `${courier}: ${times.length} delivered`);"
      to: |-
        => {
            const speed = `half within ${percentile(times, 50)} min, 90% within ${percentile(times, 90)} min`;
            return `${courier}: ${times.length} delivered, ${speed}`;
          });
  README.md:
    - append: |
        
        Each line says within how many minutes half, and 90%, of that courier's deliveries arrived.
  test/report.test.ts: |
    import assert from "node:assert/strict";
    import { test } from "node:test";
    import { percentile } from "../src/percentile.js";
    import { deliveryReport } from "../src/report.js";

    test("each courier has its own figures", () => {
      const vans = [100, 9, 30, 25].map((minutes) => ({ courier: "van", minutes }));
      assert.deepEqual(deliveryReport([...vans, { courier: "bike", minutes: 0 }]), [
        "van: 4 delivered, half within 25 min, 90% within 100 min",
        "bike: 1 delivered, half within 0 min, 90% within 0 min",
      ]);
    });

    test("a day without deliveries has no lines", () => {
      assert.deepEqual(deliveryReport([]), []);
      assert.throws(() => percentile([], 50), RangeError);
    });
defects: []
