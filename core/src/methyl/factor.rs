//! A column of the sample sheet, as numbers or as levels.

use crate::{
    error::{Error, Result, quoted},
    formats::{cells::is_missing, names::as_it_reads, sheet::Sheet},
};

pub struct Factor {
    pub name: String,
    pub values: Values,
}

/// One for each sample.
pub enum Values {
    Numbers(Vec<f64>),
    /// The levels in the sheet's order, and each sample's.
    Levels(Vec<String>, Vec<usize>),
}

impl Factor {
    /// `rows` gives each sample's row.
    pub fn read(sheet: &Sheet, column: usize, rows: &[usize]) -> Result<Self> {
        let name = sheet.headings[column].clone();
        let cells: Vec<_> = sheet.rows.iter().map(|(_, cells)| &cells[column][..]).collect();
        let refuse = |row: usize, cause: &str| {
            let error = Error::malformed(format!("column {} {cause}", quoted(&name)));
            let remedy = "Correct the cell, or leave the column out with --ignore-columns";
            Err(error.in_file(&sheet.name).at(sheet.rows[row].0).remedy(remedy))
        };
        if let Some(row) = cells.iter().position(|cell| is_missing(cell)) {
            return refuse(row, "has no value");
        }
        let number =
            |cell: &&str| cell.replace(',', ".").parse().ok().filter(|x: &f64| x.abs() < 1e100);
        let numbers: Vec<_> = cells.iter().map(number).collect();
        let marks: &[char] = if sheet.has_semicolons { &[',', '.'] } else { &[','] };
        let may_group = |cell: &&str| {
            cell.split_once(marks).is_none_or(|(whole, rest)| rest.len() == 3 && whole != "0")
        };
        if let Some(row) =
            cells.iter().position(|cell| cell.contains(marks) && number(cell).is_some())
            && cells.iter().all(may_group)
        {
            return refuse(
                row,
                &format!("has {}, whose mark may be for decimals or thousands", quoted(cells[row])),
            );
        }
        let Some(text) = numbers.iter().position(Option::is_none) else {
            let values = Values::Numbers(rows.iter().filter_map(|&row| numbers[row]).collect());
            return Ok(Self { name, values });
        };
        // Otherwise one slip of the keyboard would turn a covariate into a factor.
        if numbers.iter().flatten().count() * 2 >= cells.len()
            && distinct(numbers.iter().flatten().copied()).len() > 1
        {
            return refuse(text, &format!("is mostly numbers, but has {}", quoted(cells[text])));
        }
        // Levels that look alike or differ only in case are a slip too, but for AA, Aa and aa.
        let has_genotypes =
            cells.iter().any(|cell| matches!(cell.as_bytes(), [a, b] if a ^ b == 32));
        let (mut levels, mut of_rows) = (Vec::<String>::new(), Vec::new());
        for (row, &cell) in cells.iter().enumerate() {
            let spelled = as_it_reads(cell);
            let known = levels.iter().position(|level| as_it_reads(level) == spelled);
            match known.map(|known| &levels[known]) {
                Some(level) if level != cell && !has_genotypes => {
                    return refuse(
                        row,
                        &format!("has both {} and {}", quoted(level), quoted(cell)),
                    );
                }
                Some(_) if levels.iter().any(|level| level == cell) => {}
                _ => levels.push(cell.to_owned()),
            }
            of_rows.extend(levels.iter().position(|level| level == cell));
        }
        Ok(Self {
            name,
            values: Values::Levels(levels, rows.iter().map(|&row| of_rows[row]).collect()),
        })
    }

    pub fn varies(&self) -> bool {
        match &self.values {
            Values::Numbers(numbers) => numbers.iter().any(|&x| x != numbers[0]),
            Values::Levels(levels, _) => levels.len() > 1,
        }
    }

    /// Its columns in the design: itself, or one for each level but those left out.
    pub fn columns(&self, left_out: &[usize]) -> Vec<Vec<f64>> {
        match &self.values {
            Values::Numbers(numbers) => vec![numbers.clone()],
            Values::Levels(levels, of_samples) => {
                let kept = (0..levels.len()).filter(|level| !left_out.contains(level));
                kept.map(|level| of_samples.iter().map(|&of| f64::from(of == level)).collect())
                    .collect()
            }
        }
    }
}

/// In ascending order.
pub fn distinct(numbers: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut numbers: Vec<_> = numbers.collect();
    numbers.sort_by(f64::total_cmp);
    numbers.dedup();
    numbers
}
