//! Turns a sample sheet into the two models that a test compares.

use super::{
    contrast::Contrast,
    factor::{Factor, Values},
    fit::Model,
    roster::Roster,
};
use crate::{
    engine::Engine,
    error::{Code, Error, Result, quoted},
    formats::number::counted,
};

const MOST_COLUMNS: usize = 256;
const INTERCEPT: &str = "the intercept";

/// What the user asked of the sheet.
pub struct Question<'a> {
    /// A column, or `column=level`.
    pub factor: Option<&'a str>,
    pub reference_level: Option<&'a str>,
    pub ignored: &'a [String],
}

pub struct Design {
    pub samples: Vec<String>,
    pub contrast: Contrast,
    pub full: Model,
    pub null: Model,
    /// What a unit of the tested column is in the full model's last.
    pub unit: f64,
}

/// A column with the name of its factor.
type Column = (String, Vec<f64>);

impl Design {
    pub fn new(
        engine: &Engine<'_>,
        roster: &Roster,
        samples: Vec<String>,
        question: &Question<'_>,
    ) -> Result<Self> {
        Self::build(engine, roster, samples, question)
            .map_err(|error| error.in_file(&roster.sheet.name))
    }

    fn build(
        engine: &Engine<'_>,
        roster: &Roster,
        samples: Vec<String>,
        question: &Question<'_>,
    ) -> Result<Self> {
        let rows = roster.rows_of(&samples)?;
        let heading = |name: &String| roster.heading(name).ok_or_else(|| no_column(roster, name));
        let ignored: Vec<_> = question.ignored.iter().map(heading).collect::<Result<_>>()?;
        let used = roster.factors().filter(|(_, name)| !ignored.contains(name));
        let factors = used.map(|(column, _)| Factor::read(&roster.sheet, column, &rows));
        let mut factors: Vec<_> = factors.collect::<Result<_>>()?;
        let (tested, level) = choose_factor(roster, &factors, question.factor)?;
        let tested = factors.remove(tested);
        let contrast = Contrast::new(&tested, level, question.reference_level)?;

        let is_intercept =
            |f: &Factor| !f.varies() && matches!(&f.values, Values::Numbers(x) if x[0] != 0.0);
        let intercept = factors.iter().position(is_intercept).map(|place| factors.remove(place));
        let name = intercept.as_ref().map_or(INTERCEPT.to_owned(), |factor| quoted(&factor.name));
        let mut columns = vec![(name, vec![1.0; samples.len()])];
        let named = |factor: &Factor, left_out: &[usize]| {
            let name = quoted(&factor.name);
            factor.columns(left_out).into_iter().map(move |column| (name.clone(), column))
        };
        columns.extend(factors.iter().flat_map(|factor| named(factor, &[0])));
        let has_covariates = columns.len() > 1;
        if !contrast.levels.is_empty() {
            columns.extend(named(&tested, &contrast.levels));
        }
        columns.push((quoted(&tested.name), contrast.column.clone()));
        if columns.len() > MOST_COLUMNS {
            let cause = format!(
                "the design has {} columns, and the limit is {MOST_COLUMNS}",
                columns.len()
            );
            return Err(Error::usage(cause).remedy("Leave some factors out with --ignore-columns"));
        }
        let (basis, unit) = orthogonalise(&columns)?;
        let last = columns.len() - 1;
        // With covariates the effect needs a coefficient, even where the means could be free.
        let full = model(&columns, &basis, !has_covariates);
        let null = model(&columns[..last], &basis[..last], true);
        describe(engine, &contrast, &factors, intercept.is_none(), samples.len() - columns.len());
        Ok(Self { samples, contrast, full, null, unit })
    }
}

fn no_column(roster: &Roster, name: &str) -> Error {
    let known: Vec<_> = roster.factors().take(12).map(|(_, name)| quoted(name)).collect();
    Error::new(Code::NotFound, format!("the design has no column {} to use", quoted(name)))
        .remedy(format!("Choose among {}", known.join(", ")))
}

fn choose_factor<'q>(
    roster: &Roster,
    factors: &[Factor],
    asked: Option<&'q str>,
) -> Result<(usize, Option<&'q str>)> {
    let Some(asked) = asked else {
        let varying: Vec<_> = (0..factors.len()).filter(|&place| factors[place].varies()).collect();
        let names: Vec<_> = varying.iter().map(|&place| quoted(&factors[place].name)).collect();
        return match varying[..] {
            [only] => Ok((only, None)),
            [] => Err(Error::malformed("no column tells the samples apart")
                .remedy("Add one with each sample's group")),
            _ => Err(Error::usage("the design has several factors")
                .remedy(format!("Choose among {} with --factor", names.join(", ")))),
        };
    };
    let find = |name: &str| {
        let heading = roster.heading(name)?;
        factors.iter().position(|factor| factor.name == heading)
    };
    let with_level =
        || asked.split_once('=').and_then(|(name, level)| Some((find(name)?, Some(level))));
    let (place, level) = find(asked)
        .map(|place| (place, None))
        .or_else(with_level)
        .ok_or_else(|| no_column(roster, asked))?;
    if !factors[place].varies() {
        let cause = format!("column {} is the same for every sample", quoted(&factors[place].name));
        return Err(Error::malformed(cause).remedy("Test a column that tells the samples apart"));
    }
    Ok((place, level))
}

/// Gram-Schmidt, to columns with a mean square of 1. It keeps the span of any first few, so the
/// null model is still the full one without its last. Also gives what that one was multiplied by.
fn orthogonalise(columns: &[Column]) -> Result<(Vec<Vec<f64>>, f64)> {
    let mean_product =
        |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>() / a.len() as f64;
    let size = |column: &[f64]| mean_product(column, column).sqrt();
    let (mut basis, mut recipes, mut scale) = (Vec::<Vec<f64>>::new(), Vec::<Vec<f64>>::new(), 1.0);
    for (place, (_, column)) in columns.iter().enumerate() {
        // The recipe says how much of each original column the rest holds.
        let (mut rest, mut recipe) = (column.clone(), vec![0.0; columns.len()]);
        recipe[place] = 1.0;
        for (earlier, its_recipe) in basis.iter().zip(&recipes).cycle().take(2 * place) {
            let share = mean_product(&rest, earlier);
            let pairs = rest.iter_mut().zip(earlier).chain(recipe.iter_mut().zip(its_recipe));
            pairs.for_each(|(ours, theirs)| *ours -= share * theirs);
        }
        if size(&rest) <= 1e-10 * size(column) {
            let matters = |&i: &usize| {
                i == place || recipe[i].abs() * size(&columns[i].1) > 1e-8 * size(column)
            };
            return Err(singular((0..=place).filter(matters).map(|i| &columns[i].0[..]).collect()));
        }
        scale = 1.0 / size(&rest);
        basis.push(rest.iter().map(|x| x * scale).collect());
        recipes.push(recipe.iter().map(|x| x * scale).collect());
    }
    Ok((basis, scale))
}

fn singular(mut names: Vec<&str>) -> Error {
    names.dedup();
    let last = names.pop().unwrap_or_default();
    let cause = match &names[..] {
        [] => format!("column {last} is all 0"),
        others => format!("column {last} follows from {}", others.join(" and ")),
    };
    Error::malformed(format!("the design is singular: {cause}"))
        .remedy("Remove a column that is not needed, or name it in --ignore-columns")
}

fn model(columns: &[Column], basis: &[Vec<f64>], may_be_free: bool) -> Model {
    let mut cells = Vec::<Vec<usize>>::new();
    for sample in 0..columns[0].1.len() {
        let is_alike =
            |cell: &&mut Vec<usize>| columns.iter().all(|(_, x)| x[cell[0]] == x[sample]);
        match cells.iter_mut().find(is_alike) {
            Some(cell) => cell.push(sample),
            None => cells.push(vec![sample]),
        }
    }
    let row = |cell: &Vec<usize>| basis.iter().map(|column| column[cell[0]]).collect();
    let rows =
        (cells.len() > columns.len() || !may_be_free).then(|| cells.iter().map(row).collect());
    Model { cells, rows }
}

fn describe(
    engine: &Engine<'_>,
    contrast: &Contrast,
    covariates: &[Factor],
    adds_intercept: bool,
    spare_samples: usize,
) {
    let [low, high] = [0, 1].map(|side| {
        format!(
            "{} ({})",
            quoted(&contrast.labels[side]),
            counted(contrast.size(side) as u64, "sample")
        )
    });
    let covariates =
        covariates.iter().filter(|factor| factor.varies()).map(|factor| match &factor.values {
            Values::Numbers(_) => format!("{} as a number", quoted(&factor.name)),
            Values::Levels(levels, _) => {
                format!("{} with {} levels", quoted(&factor.name), levels.len())
            }
        });
    let covariates = covariates.collect::<Vec<_>>().join(", ");
    let adjusted = if covariates.is_empty() { "" } else { ", adjusted for " };
    engine.note(format!("Side 1 is {high}, against {low} on side 0{adjusted}{covariates}"));
    if adds_intercept {
        engine.note("The design has no intercept, so one was added".into());
    }
    let alone = (0..2).find(|&side| contrast.size(side) == 1);
    let lack = match alone {
        Some(side) => format!("{} has one sample", quoted(&contrast.labels[side])),
        None if spare_samples == 0 => "the design has as many columns as samples".into(),
        None => return,
    };
    engine.warn(format!(
        "{lack}, so the variation between samples cannot be told from the effect, and the p-values will be too small"
    ));
}
