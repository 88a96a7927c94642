//! Finds lists and objects in JSON without parsing it, 64 bytes at a time.

use std::ops::Range;

use wide::u8x16;

/// Returns the byte ranges of the lists and objects that are nested in `parent_count` others. Returns `None` if the
/// brackets or quotes in `json` are unbalanced.
pub(crate) fn scan_containers(json: &[u8], parent_count: usize) -> Option<Vec<Range<usize>>> {
    let (blocks, rest) = json.as_chunks::<64>();
    let mut last_block = [b' '; 64];
    last_block[..rest.len()].copy_from_slice(rest);

    let (mut ranges, mut string_scanner) = (Vec::new(), StringScanner::default());
    let (mut depth, mut start) = (0_usize, 0);
    for (block_index, block) in blocks.iter().chain([&last_block]).enumerate() {
        // Square brackets and curly brackets differ only in bit 5.
        let brackets = match_mask(block, |lane| {
            compare_lanes(lane | u8x16::splat(0x20), b'{') | compare_lanes(lane | u8x16::splat(0x20), b'}')
        });
        for bit in set_bit_indexes(brackets & !string_scanner.compute_string_mask(block)) {
            let offset = block_index * 64 + bit as usize;
            if block[bit as usize % 64] | 0x20 == b'{' {
                depth += 1;
                if depth == parent_count + 1 {
                    start = offset;
                }
            } else {
                depth = depth.checked_sub(1)?;
                if depth == parent_count {
                    ranges.push(start..offset + 1);
                }
            }
        }
    }
    (depth == 0 && !string_scanner.is_in_string).then_some(ranges)
}

/// Tracks which bytes are inside JSON strings, across consecutive blocks.
#[derive(Default)]
struct StringScanner {
    /// Whether the previous block ended inside a string.
    is_in_string: bool,
    /// Whether the previous block ended with a backslash that escapes the next byte.
    starts_escaped: bool,
}

impl StringScanner {
    /// Returns a mask with a bit set for each byte of `block` that is inside a string.
    fn compute_string_mask(&mut self, block: &[u8; 64]) -> u64 {
        let mut escaped = u64::from(std::mem::take(&mut self.starts_escaped));
        for bit in set_bit_indexes(match_mask(block, |lane| compare_lanes(lane, b'\\'))) {
            if escaped >> bit & 1 == 0 {
                escaped |= 2 << bit;
                self.starts_escaped = bit == 63;
            }
        }
        // A prefix XOR: each bit becomes the parity of the unescaped quotes up to and including it.
        let mut in_string =
            (match_mask(block, |lane| compare_lanes(lane, b'"')) & !escaped) ^ u64::from(self.is_in_string);
        // Unrolled, because a size-optimized build keeps a loop, and the host checks its deadline in every iteration.
        in_string ^= in_string << 1;
        in_string ^= in_string << 2;
        in_string ^= in_string << 4;
        in_string ^= in_string << 8;
        in_string ^= in_string << 16;
        in_string ^= in_string << 32;
        self.is_in_string = in_string >> 63 == 1;
        in_string
    }
}

/// Returns a mask with a bit set for each byte of `block` that satisfies `predicate`.
#[inline(always)]
fn match_mask(block: &[u8; 64], predicate: impl Fn(u8x16) -> u8x16) -> u64 {
    let lanes = block.as_chunks::<16>().0;
    let lane_mask = |index: usize| u64::from(predicate(u8x16::from_array(lanes[index])).to_bitmask()) << (16 * index);
    lane_mask(0) | lane_mask(1) | lane_mask(2) | lane_mask(3)
}

#[inline(always)]
fn compare_lanes(lane: u8x16, byte: u8) -> u8x16 {
    lane.simd_eq(u8x16::splat(byte))
}

fn set_bit_indexes(mut mask: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros())?;
        mask &= mask - 1;
        Some(bit)
    })
}
