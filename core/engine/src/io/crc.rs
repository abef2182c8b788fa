//! The CRC-32 of a BGZF block.
//!
//! WebAssembly has no carry-less multiplication, so the library looks each byte up in a table there.
//! But x^300 + x^155 + x^117 + x^89 + 1 is a multiple of the CRC's polynomial (Russell 2024, "Chorba"),
//! and so is its 32nd power, whose terms are whole bytes apart. Dividing by that takes only XORs of
//! vectors, and leaves a short remainder that has the same CRC.

/// The divisor's degree, and how far below that its other terms are, in bytes.
const DEGREE: usize = 4 * 300;
const DISTANCES: [usize; 4] = [4 * 145, 4 * 183, 4 * 211, DEGREE];
/// No byte of the quotient depends on another within this many.
const STEP: usize = 576;
const PART: usize = 16 * STEP;

pub fn crc32(bytes: &[u8]) -> u32 {
    if cfg!(target_family = "wasm") { by_division(bytes) } else { crc32fast::hash(bytes) }
}

fn by_division(bytes: &[u8]) -> u32 {
    let Some((body, &(mut remainder))) =
        bytes.split_last_chunk::<DEGREE>().filter(|(body, _)| body.len() >= DEGREE)
    else {
        return crc32fast::hash(bytes);
    };
    // This starts with the last bytes of the quotient so far. A CRC inverts the first four bytes.
    let mut quotient = [0u8; DEGREE + PART];
    quotient[..4].fill(0xff);
    for part in body.chunks(PART) {
        for (start, step) in (DEGREE..).step_by(STEP).zip(part.chunks(STEP)) {
            let (known, next) = quotient.split_at_mut(start);
            let [a, b, c, d] = DISTANCES.map(|distance| &known[start - distance..][..step.len()]);
            for (place, next) in next[..step.len()].iter_mut().enumerate() {
                *next = step[place] ^ a[place] ^ b[place] ^ c[place] ^ d[place];
            }
        }
        quotient.copy_within(part.len()..part.len() + DEGREE, 0);
    }
    for distance in DISTANCES {
        let terms = &quotient[DEGREE - distance..DEGREE];
        remainder.iter_mut().zip(terms).for_each(|(byte, term)| *byte ^= term);
    }
    let mut hasher = crc32fast::Hasher::new_with_initial(u32::MAX);
    hasher.update(&remainder);
    hasher.finalize()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dividing_first_gives_the_librarys_crc() {
        let mut rng = fastrand::Rng::with_seed(1);
        let bytes = Vec::from_iter((0..1 << 16).map(|_| rng.u8(..)));
        let edges = [0, 2 * DEGREE - 1, 2 * DEGREE, DEGREE + PART, DEGREE + PART + 1, bytes.len()];
        for length in edges.into_iter().chain((0..50).map(|_| rng.usize(..bytes.len()))) {
            assert_eq!(by_division(&bytes[..length]), crc32fast::hash(&bytes[..length]));
        }
    }
}
