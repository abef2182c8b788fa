//! What letter codes mean as bases. U is T, and a letter that is no IUPAC code is N.

use crate::formats::sequences::letters::code;

/// The letter of each set of bases, in which A is 1, C is 2, G is 4 and T is 8.
const LETTERS: &[u8; 16] = b"-ACMGRSVTWYHKDBN";
pub const ANY: u8 = 15;

const SETS: [u8; 32] = {
    let (mut sets, mut set) = ([ANY; 32], 1);
    while set < LETTERS.len() {
        sets[code(LETTERS[set]) as usize] = set as u8;
        set += 1;
    }
    sets[code(b'U') as usize] = 8;
    sets
};

const COMPLEMENTS: [u8; 32] = {
    let (mut complements, mut letter) = ([0; 32], 0);
    while letter < complements.len() {
        complements[letter] = code(LETTERS[(SETS[letter].reverse_bits() >> 4) as usize]);
        letter += 1;
    }
    complements
};

/// The bases that a code may stand for.
#[inline(always)]
pub fn set(code: u8) -> u8 {
    SETS[usize::from(code & 31)]
}

pub fn is_known(code: u8) -> bool {
    set(code).is_power_of_two()
}

pub fn letter(code: u8) -> u8 {
    LETTERS[usize::from(set(code))]
}

pub fn complement(code: u8) -> u8 {
    COMPLEMENTS[usize::from(code & 31)]
}

pub fn reverse_complement(codes: &[u8]) -> impl Iterator<Item = u8> {
    codes.iter().rev().map(|&code| complement(code))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::sequences::letters::encode;

    #[test]
    fn every_iupac_code_has_its_complement() {
        let codes = encode("ACGTURYKMSWBDHVNX*");
        let letters: Vec<_> = reverse_complement(&codes).map(letter).collect();
        assert_eq!(letters, b"NNNBDHVWSKMRYAACGT");
    }
}
