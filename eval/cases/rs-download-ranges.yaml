version: 1
language: rust
message: |-
  Count overlapping chunks once in download progress

  Retried chunks were counted again, so the bar could pass 100%.
base:
  src/lib.rs: |
    pub mod progress;
  src/progress.rs: |
    use std::ops::Range;

    /// How much of a file has arrived, from 0 to 100.
    pub fn percent(size: u64, chunks: &[Range<u64>]) -> u64 {
        if size == 0 {
            return 100;
        }
        let received: u64 = chunks.iter().map(|chunk| chunk.end.saturating_sub(chunk.start)).sum();
        (u128::from(received) * 100 / u128::from(size)) as u64
    }
change:
  src/lib.rs:
    - from: pub mod progress;
      to: |-
        mod coverage;
        pub mod progress;
  src/coverage.rs: |
    use std::ops::Range;

    /// How many positions below `size` lie in at least one range.
    pub fn covered(size: u64, ranges: &[Range<u64>]) -> u64 {
        let mut sorted = ranges.to_vec();
        sorted.sort_unstable_by_key(|range| range.start);

        let (mut total, mut reached) = (0, 0);
        for range in sorted {
            let (start, end) = (range.start.max(reached), range.end.min(size));
            if start < end {
                total += end - start;
                reached = end;
            }
        }
        total
    }
  src/progress.rs:
    - from: use std::ops::Range;
      to: |-
        use crate::coverage::covered;
        use std::ops::Range;
    - from: "let received: u64 = chunks.iter().map(|chunk| chunk.end.saturating_sub(chunk.start)).sum();"
      to: let received = covered(size, chunks);
  tests/progress.rs: |
    use service::progress::percent;

    #[test]
    fn each_byte_counts_once() {
        assert_eq!(percent(100, &[40..60, 0..10, 0..10]), 30);
        assert_eq!(percent(100, &[0..50, 10..20, 45..70]), 70);
        assert_eq!(percent(100, &[0..50, 50..100]), 100);
    }

    #[test]
    fn odd_ranges_and_sizes_stay_in_bounds() {
        assert_eq!(percent(100, &[90..500, 200..300, 5..5]), 10);
        assert_eq!(percent(100, &[]), 0);
        assert_eq!(percent(0, &[]), 100);
        assert_eq!(percent(u64::MAX, &[0..u64::MAX, 1..u64::MAX]), 100);
    }
defects: []
