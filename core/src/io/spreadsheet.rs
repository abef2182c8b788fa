//! Turns a tab-separated table into CSV in which a spreadsheet takes no name for a formula.

/// `table` starts and ends between cells.
pub fn from_tabs(table: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(table.len() + table.len() / 16);
    let mut start = 0;
    for end in memchr::memchr2_iter(b'\t', b'\n', table) {
        push_cell(&mut out, &table[std::mem::replace(&mut start, end + 1)..end]);
        out.push(if table[end] == b'\t' { b',' } else { b'\n' });
    }
    push_cell(&mut out, &table[start..]);
    out
}

fn push_cell(out: &mut Vec<u8>, cell: &[u8]) {
    // Many locales split at semicolons.
    let is_quoted = cell.iter().any(|byte| b",;\"\r".contains(byte));
    out.extend(is_quoted.then_some(b'"'));
    out.extend(reads_as_formula(cell).then_some(b'\''));
    for &byte in cell {
        out.extend((byte == b'"').then_some(byte));
        out.push(byte);
    }
    out.extend(is_quoted.then_some(b'"'));
}

/// A strand's sign and a negative number do not.
fn reads_as_formula(cell: &[u8]) -> bool {
    match cell.trim_ascii_start() {
        [b'=' | b'@', ..] | [b'+', _, ..] => true,
        [b'-', _, ..] => !str::from_utf8(cell).is_ok_and(|text| text.parse::<f64>().is_ok()),
        _ => false,
    }
}
