//! The tested column of the design, and the two sides that it divides the samples into.

use super::factor::{Factor, Values, distinct};
use crate::error::{Code, Error, Result, quoted};

pub struct Contrast {
    pub column: Vec<f64>,
    /// Each sample's side. One of a third level has none.
    pub sides: Vec<Option<usize>>,
    /// The column's mean on each side.
    pub means: [f64; 2],
    pub labels: [String; 2],
    /// The factor's levels that need no other column.
    pub levels: Vec<usize>,
}

impl Contrast {
    /// Side 1 has `level`, and side 0 has `reference`.
    pub fn new(factor: &Factor, level: Option<&str>, reference: Option<&str>) -> Result<Self> {
        let (column, sides, labels, levels) = match &factor.values {
            Values::Levels(names, of_samples) => {
                let pair = choose(factor, names, [reference, level])?;
                let column = of_samples.iter().map(|&of| f64::from(of == pair[1])).collect();
                let sides = of_samples.iter().map(|of| pair.iter().position(|level| level == of));
                (column, sides.collect(), pair.map(|level| names[level].clone()), pair.into())
            }
            Values::Numbers(numbers) => {
                let values = distinct(numbers.iter().copied());
                let (last_low, labels, is_flipped) = if let [low, _] = values[..] {
                    let names = [values[0].to_string(), values[1].to_string()];
                    let pair = choose(factor, &names, [reference, level])?;
                    (
                        low,
                        pair.map(|level| format!("{} = {}", factor.name, names[level])),
                        pair[0] == 1,
                    )
                } else if level.or(reference).is_some() {
                    let cause =
                        format!("{} holds numbers, so it has no levels", quoted(&factor.name));
                    return Err(
                        Error::usage(cause).remedy("Write its groups as text, or name no level")
                    );
                } else {
                    let below = |&value: &f64| numbers.iter().filter(|&&x| x <= value).count();
                    let cuts = values[..values.len() - 1].iter().copied();
                    let cut = cuts
                        .min_by_key(|cut| (2 * below(cut)).abs_diff(numbers.len()))
                        .unwrap_or(0.0);
                    (cut, ["≤", ">"].map(|sign| format!("{} {sign} {cut}", factor.name)), false)
                };
                let sides =
                    numbers.iter().map(|&x| Some(usize::from((x > last_low) != is_flipped)));
                (numbers.clone(), sides.collect::<Vec<_>>(), labels, Vec::new())
            }
        };
        let mut contrast = Self { column, sides, means: [0.0; 2], labels, levels };
        contrast.means = [0, 1].map(|side| {
            let on_side =
                contrast.column.iter().zip(&contrast.sides).filter(|(_, of)| **of == Some(side));
            on_side.map(|(x, _)| x).sum::<f64>() / contrast.size(side) as f64
        });
        Ok(contrast)
    }

    pub fn size(&self, side: usize) -> usize {
        self.sides.iter().filter(|&&of| of == Some(side)).count()
    }
}

/// The baseline and the tested level. The baseline is by default the first.
fn choose(factor: &Factor, levels: &[String], given: [Option<&str>; 2]) -> Result<[usize; 2]> {
    let name = &factor.name;
    let listed = levels.iter().take(12).map(quoted).collect::<Vec<_>>().join(", ");
    let find = |level: &str| {
        let as_number = level.parse::<f64>().map(|number| number.to_string());
        let exact = levels.iter().position(|known| known == level);
        exact
            .or_else(|| levels.iter().position(|known| Ok(known) == as_number.as_ref()))
            .ok_or_else(|| {
                let cause = format!("{} has no level {}", quoted(name), quoted(level));
                Error::new(Code::NotFound, cause).remedy(format!("Choose among {listed}"))
            })
    };
    let [reference, tested] = given.map(|level| level.map(find).transpose());
    let (reference, tested) = (reference?, tested?);
    let reference = reference.unwrap_or(usize::from(tested == Some(0)));
    match tested {
        Some(tested) if tested == reference => {
            Err(Error::usage("the tested level is the reference level"))
        }
        Some(tested) => Ok([reference, tested]),
        None if levels.len() == 2 => Ok([reference, 1 - reference]),
        None => Err(Error::usage(format!("{} has more than two levels: {listed}", quoted(name)))
            .remedy(format!("Choose two, with --factor {name}=LEVEL and --reference-level"))),
    }
}
