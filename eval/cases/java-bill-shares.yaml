version: 1
language: java
message: |-
  Hand out the leftover cents when a bill is split

  Shares were rounded down, so the payer was a few cents short.
base:
  src/main/java/app/Bill.java: |
    package app;

    import java.util.LinkedHashMap;
    import java.util.List;
    import java.util.Map;

    public record Bill(long cents, List<String> diners) {
        public Bill {
            diners = diners.stream().distinct().toList();
            if (cents < 0 || diners.isEmpty()) {
                throw new IllegalArgumentException("A bill needs an amount and a diner");
            }
        }

        public Map<String, Long> shares() {
            Map<String, Long> shares = new LinkedHashMap<>();
            for (String diner : diners) {
                shares.put(diner, cents / diners.size());
            }
            return shares;
        }
    }
  src/main/java/app/Receipt.java: |
    package app;

    import java.util.List;

    public final class Receipt {
        public static List<String> lines(Bill bill) {
            return bill.shares().entrySet().stream().map(share -> share.getKey() + " owes " + share.getValue()).toList();
        }
    }
change:
  src/main/java/app/Split.java: |
    package app;

    final class Split {
        /** Parts that add up to the total and differ by at most one, the larger ones first. */
        static long[] evenly(long total, int count) {
            long[] parts = new long[count];
            for (int i = 0; i < count; i++) {
                parts[i] = total / count + (i < total % count ? 1 : 0);
            }
            return parts;
        }
    }
  src/main/java/app/Bill.java:
    - from: |2-
                for (String diner : diners) {
                    shares.put(diner, cents / diners.size());
      to: |2-
                long[] parts = Split.evenly(cents, diners.size());
                for (int i = 0; i < parts.length; i++) {
                    shares.put(diners.get(i), parts[i]);
  src/test/java/app/BillTest.java: |
    package app;

    import java.util.List;

    public final class BillTest {
        public static void main(String[] args) {
            List<String> seats = List.of("A", "B", "C");
            assert Receipt.lines(new Bill(1001, seats)).equals(List.of("A owes 334", "B owes 334", "C owes 333"));
            for (long cents : new long[] {0, 1, 2, 3, 100, Long.MAX_VALUE}) {
                assert new Bill(cents, seats).shares().values().stream().mapToLong(Long::longValue).sum() == cents;
            }
        }
    }
defects: []
