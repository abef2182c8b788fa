//! E-values and bit scores as BLAST prints them.

/// With a signed exponent of at least two digits, as in C.
fn scientific(value: f64, decimals: usize) -> String {
    let text = format!("{value:.decimals$e}");
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    format!("{mantissa}e{:+03}", exponent.parse().unwrap_or(0))
}

/// For tables.
pub fn evalue(value: f64) -> String {
    evalue_with(value, 2)
}

/// For format 0.
pub fn short_evalue(value: f64) -> String {
    evalue_with(value, 0)
}

fn evalue_with(value: f64, decimals: usize) -> String {
    match value {
        ..1e-180 => "0.0".to_owned(),
        ..0.0009 => scientific(value, decimals),
        ..0.1 => format!("{value:.3}"),
        ..1.0 => format!("{value:.2}"),
        ..10.0 => format!("{value:.1}"),
        _ => format!("{value:.0}"),
    }
}

pub fn bits(value: f64) -> String {
    if value > 99_999.0 {
        scientific(value, 3)
    } else if value > 99.9 {
        (value as u32).to_string()
    } else {
        format!("{value:.1}")
    }
}

/// Rounded, but only all is 100.
pub fn percent(part: usize, whole: usize) -> usize {
    let rounded = (100.0 * part as f64 / whole as f64 + 0.5) as usize;
    if part == whole { 100 } else { rounded.min(99) }
}

#[cfg(test)]
mod tests {
    use super::*;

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
