//! Numbers as tables print and hold them.

use std::io::Write;

/// Scale i brings a value from 10^-i on to six whole digits. These powers are exact, so a quotient is
/// the double nearest to the decimal.
const SCALES: [f64; 17] = [
    1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21,
];

pub fn push_integer(out: &mut Vec<u8>, value: u64) {
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

/// Parses plain digits, as in a POS column.
pub fn parse_integer(text: &[u8]) -> Option<u64> {
    if text.is_empty() || text.len() > 18 {
        return None;
    }
    text.iter().try_fold(0, |value, &byte| {
        byte.is_ascii_digit().then(|| value * 10 + u64::from(byte - b'0'))
    })
}

/// Parses a whole number, also as R and pandas write it: 1e+05, or 12.0. It refuses 12.000, whose point
/// may mark thousands.
pub fn parse_whole(text: &str) -> Option<u64> {
    let may_group =
        || matches!(text.strip_suffix(".000"), Some(whole) if whole.len() <= 3 && whole != "0");
    let exact =
        |number: &f64| number.fract() == 0.0 && (0.0..9e15).contains(number) && !may_group();
    parse_integer(text.as_bytes()).or_else(|| Some(text.parse().ok().filter(exact)? as u64))
}

/// Parses a number with a decimal point or comma. 1,200 is ambiguous, so it needs `has_decimal_commas`.
pub fn parse_decimal(text: &str, has_decimal_commas: bool) -> Option<f64> {
    let is_grouped = text
        .split_once(',')
        .is_some_and(|(whole, rest)| !whole.starts_with('0') && rest.len() == 3);
    text.replace(',', ".").parse().ok().filter(|_| has_decimal_commas || !is_grouped)
}

/// Appends a finite value as C's `%g` does: six significant digits, without trailing zeros.
pub fn push_general(out: &mut Vec<u8>, value: f64) {
    if value < 0.0 {
        out.push(b'-');
    }
    match value.abs() {
        0.0 => out.push(b'0'),
        1.0 => out.push(b'1'),
        magnitude if push_fraction(out, magnitude) => {}
        magnitude if push_above_one(out, magnitude) || push_small(out, magnitude) => {}
        magnitude => push_exactly(out, magnitude),
    }
}

/// Gives the value that printing and then parsing yields. `text` is a buffer to print in.
pub fn as_printed(value: f64, text: &mut Vec<u8>) -> f64 {
    text.clear();
    push_general(text, value);
    str::from_utf8(text).ok().and_then(|text| text.parse().ok()).unwrap_or(value)
}

/// Rounds a finite value to one that printing and reading leave as it is.
pub fn to_six_digits(value: f64) -> f64 {
    let size = value.abs();
    match SCALES.iter().find(|&scale| size * scale >= 1e5) {
        Some(scale) if size < 10.0 => {
            (f64::from((size * scale + 0.5) as u32) / scale).copysign(value)
        }
        _ if size == 0.0 => 0.0,
        _ if (10.0..1e6).contains(&size) => {
            let scale = f64::from(10u32.pow(5 - (size as u32).ilog10()));
            (f64::from((size * scale + 0.5) as u32) / scale).copysign(value)
        }
        _ => as_printed(value, &mut Vec::new()),
    }
}

/// Rounds a product. It declines where the multiplication might have made that wrong.
fn six_digits(product: f64) -> Option<u32> {
    let digits = (product + 0.5) as u32;
    let excess = product + 0.5 - f64::from(digits);
    (digits <= 999_999 && (1e-6..1.0 - 1e-6).contains(&excess)).then_some(digits)
}

/// The fast path for values from 1 to a million.
fn push_above_one(out: &mut Vec<u8>, value: f64) -> bool {
    let Some(power @ ..6) = (value as u32).checked_ilog10() else { return false };
    let Some(digits) = six_digits(value * f64::from(10u32.pow(5 - power))) else { return false };
    push_with_point(out, digits, power as usize + 1);
    true
}

/// The fast path for values from 1e-16 to 0.0001.
fn push_small(out: &mut Vec<u8>, value: f64) -> bool {
    let Some(power @ 5..) = SCALES.iter().position(|scale| value * scale >= 1e5) else {
        return false;
    };
    let Some(digits) = six_digits(value * SCALES[power]) else { return false };
    push_with_point(out, digits, 1);
    out.extend_from_slice(&[b'e', b'-', b'0' + power as u8 / 10, b'0' + power as u8 % 10]);
    true
}

fn push_with_point(out: &mut Vec<u8>, digits: u32, whole_digits: usize) {
    let mut buffer = itoa::Buffer::new();
    let (whole, fraction) = buffer.format(digits).as_bytes().split_at(whole_digits);
    out.extend_from_slice(whole);
    if let Some(last) = fraction.iter().rposition(|&digit| digit != b'0') {
        out.push(b'.');
        out.extend_from_slice(&fraction[..=last]);
    }
}

/// The fast path for values from 0.0001 to 1.
fn push_fraction(out: &mut Vec<u8>, value: f64) -> bool {
    let (zeros, scale) = match value {
        1.0.. => return false,
        0.1.. => (0, 1e6),
        0.01.. => (1, 1e7),
        0.001.. => (2, 1e8),
        0.0001.. => (3, 1e9),
        _ => return false,
    };
    let Some(digits) = six_digits(value * scale) else { return false };
    // Two digits in each 16-bit lane, and then one in each byte, the first digit lowest.
    let [high, middle, low] = [digits / 10_000, digits / 100 % 100, digits % 100].map(u64::from);
    let pairs = high | middle << 16 | low << 32;
    let tens = ((pairs * 103) >> 10) & 0x000f_000f_000f;
    let bytes = tens | (pairs - 10 * tens) << 8;
    let end = out.len() + 2 + zeros + 8 - bytes.leading_zeros() as usize / 8;
    out.extend_from_slice(b"0.000");
    out.truncate(out.len() - 3 + zeros);
    out.extend_from_slice(&(bytes + 0x3030_3030_3030).to_le_bytes());
    out.truncate(end);
    true
}

fn push_exactly(out: &mut Vec<u8>, value: f64) {
    let trimmed = |digits: &str| match digits.contains('.') {
        true => digits.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => digits.to_owned(),
    };
    let scientific = format!("{value:.5e}");
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or((&scientific, "0"));
    // Writing to a vector cannot fail.
    let _ = match exponent.parse().unwrap_or(0i32) {
        exponent @ -4..6 => {
            write!(out, "{}", trimmed(&format!("{value:.*}", (5 - exponent) as usize)))
        }
        exponent => write!(out, "{}e{exponent:+03}", trimmed(mantissa)),
    };
}

/// `1234567` as `1,234,567`, for messages and figures.
pub fn grouped(value: u64) -> String {
    match value / 1000 {
        0 => value.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), value % 1000),
    }
}

/// `1 pair` or `1,200 pairs`.
pub fn counted(value: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(value), if value == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn general(value: f64) -> String {
        let mut out = Vec::new();
        push_general(&mut out, value);
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn prints_as_printf_does() {
        for (value, expected) in [
            (0.0, "0"),
            (-0.0, "0"),
            (-1.0, "-1"),
            (0.2, "0.2"),
            (1.0 / 15.0, "0.0666667"),
            (0.9999996, "1"),
            (0.09999996, "0.1"),
            (0.0001, "0.0001"),
            (0.00009999996, "0.0001"),
            (2.78706e-6, "2.78706e-06"),
            (0.1015625, "0.101562"),
            (0.1171875, "0.117188"),
            (120.5, "120.5"),
            (100_000.0, "100000"),
            (1e6, "1e+06"),
        ] {
            assert_eq!(general(value), expected);
        }
    }

    #[test]
    fn six_digits_survive_printing() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let value = (rng.f64() - 0.5) * libm::exp10(rng.i32(-30..9).into());
            let rounded = to_six_digits(value);
            assert!(
                (rounded / value - 1.0).abs() < 6e-6 && general(rounded).parse() == Ok(rounded)
            );
        }
    }

    #[test]
    fn the_quick_path_equals_exact_decimal_conversion() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..100_000 {
            let value = f64::from(rng.u32(1..3000)) / f64::from(rng.u32(1..70_000));
            let value = value * libm::exp10(rng.i32(-16..8).into());
            let mut exact = Vec::new();
            push_exactly(&mut exact, value);
            assert_eq!(general(value).as_bytes(), exact, "{value}");
        }
    }
}
