//! E-values and bit scores as BLAST prints them.

use std::io::Write;

use seqlark_formats::number::push_integer;

/// The exponent has a sign and at least two digits, as in C.
fn push_scientific(out: &mut Vec<u8>, value: f64, decimals: usize) {
    let exponent = libm::log10(value).floor();
    let mantissa = value * 10f64.powi(-exponent as i32);
    if let Some(scaled) = scaled(mantissa, decimals).filter(|_| (1.0..9.49).contains(&mantissa)) {
        push_scaled(out, scaled, decimals);
        out.extend([b'e', if exponent < 0.0 { b'-' } else { b'+' }]);
        out.extend((exponent.abs() < 10.0).then_some(b'0'));
        return push_integer(out, exponent.abs() as u64);
    }
    _ = write!(out, "{value:.decimals$e}");
    let exponent = out.iter().rposition(|&byte| byte == b'e').map_or(0, |mark| mark + 1);
    if out[exponent] != b'-' {
        out.insert(exponent, b'+');
    }
    if out.len() == exponent + 2 {
        out.insert(exponent + 1, b'0');
    }
}

/// Prints the same as `{:.decimals$}`, but several times faster unless the value is near a tie.
pub fn push_fixed(out: &mut Vec<u8>, value: f64, decimals: usize) {
    match scaled(value, decimals) {
        Some(scaled) => push_scaled(out, scaled, decimals),
        None => _ = write!(out, "{value:.decimals$}"),
    }
}

/// Rounds to a number of last digits, unless an error in the last bits could change that.
fn scaled(value: f64, decimals: usize) -> Option<u64> {
    let scaled = value * 10u64.pow(decimals as u32) as f64 + 0.5;
    let rounded = scaled as u64;
    ((0.0..1e6).contains(&value) && (1e-4..0.9999).contains(&(scaled - rounded as f64)))
        .then_some(rounded)
}

fn push_scaled(out: &mut Vec<u8>, rounded: u64, decimals: usize) {
    let unit = 10u64.pow(decimals as u32);
    push_integer(out, rounded / unit);
    if decimals > 0 {
        let point = out.len();
        push_integer(out, unit + rounded % unit);
        out[point] = b'.';
    }
}

/// Tables have two decimals, and format 0 has none.
pub fn push_evalue(out: &mut Vec<u8>, value: f64, decimals: usize) {
    match value {
        ..1e-180 => out.extend(b"0.0"),
        ..0.0009 => push_scientific(out, value, decimals),
        ..0.1 => push_fixed(out, value, 3),
        ..1.0 => push_fixed(out, value, 2),
        ..10.0 => push_fixed(out, value, 1),
        _ => push_fixed(out, value, 0),
    }
}

pub fn push_bits(out: &mut Vec<u8>, value: f64) {
    if value > 99_999.0 {
        push_scientific(out, value, 3);
    } else if value > 99.9 {
        push_integer(out, value as u64);
    } else {
        push_fixed(out, value, 1);
    }
}

fn text(push: impl FnOnce(&mut Vec<u8>)) -> String {
    let mut out = Vec::new();
    push(&mut out);
    String::from_utf8_lossy(&out).into_owned()
}

pub fn evalue(value: f64) -> String {
    text(|out| push_evalue(out, value, 2))
}

pub fn short_evalue(value: f64) -> String {
    text(|out| push_evalue(out, value, 0))
}

pub fn bits(value: f64) -> String {
    text(|out| push_bits(out, value))
}

/// Rounds to a whole percentage, but gives 100 only if `part` is the whole.
pub fn percent(part: usize, whole: usize) -> usize {
    let rounded = (100.0 * part as f64 / whole as f64 + 0.5) as usize;
    if part == whole { 100 } else { rounded.min(99) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentages_print_as_the_standard_library_has_them() {
        for (part, whole) in (1..400).flat_map(|whole| (0..=whole).map(move |part| (part, whole))) {
            let value = 100.0 * f64::from(part) / f64::from(whole);
            assert_eq!(text(|out| push_fixed(out, value, 3)), format!("{value:.3}"));
        }
    }

    #[test]
    fn e_values_print_as_the_standard_library_has_them() {
        let mut rng = fastrand::Rng::with_seed(1);
        for power in -179..-10 {
            for mantissa in [1.0, 0.999_999_9, 1.125, 2.5, 9.4949, 9.995, 1.0 + 9.0 * rng.f64()] {
                let value = mantissa * 10f64.powi(power);
                assert_eq!(evalue(value), format!("{:.2e}", value));
                assert_eq!(short_evalue(value), format!("{:.0e}", value));
            }
        }
    }

    #[test]
    fn numbers_print_as_blasts() {
        let evalues = [1e-181, 1.234e-120, 2.364e-7, 0.00089, 0.0009, 0.0994, 0.5, 9.94, 10.4];
        let printed =
            ["0.0", "1.23e-120", "2.36e-07", "8.90e-04", "0.001", "0.099", "0.50", "9.9", "10"];
        assert_eq!(evalues.map(evalue), printed);
        assert_eq!(short_evalue(4.3e-25), "4e-25");
        assert_eq!([45.26, 185.79, 110_800.0].map(bits), ["45.3", "185", "1.108e+05"]);
    }
}
