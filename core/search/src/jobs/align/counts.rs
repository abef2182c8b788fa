//! Counts what `align` found, for its report, its warnings and its summary.

use seqlark_engine::{
    Engine,
    error::{Error, Result},
};
use seqlark_formats::{
    number::{counted, grouped},
    sequences::{Inputs, Omitted, Per},
};
use serde::{Deserialize, Serialize};

use super::{AlignFormat, sample::Sample, target::Target};
use crate::counts::{QueryList, counted_queries};

#[derive(Default, Serialize, Deserialize)]
pub struct AlignCounts {
    records: u64,
    omitted: Omitted,
    samples: u64,
    unaligned: QueryList,
    /// Over a tenth of these samples, and over half, does not align.
    partial: [QueryList; 2],
    /// These samples cover more bases twice than once.
    doubled: QueryList,
    called: u64,
    substitutions: u64,
    indels: u64,
}

impl AlignCounts {
    pub fn of_records(records: u64, omitted: Omitted) -> Self {
        Self { records, omitted, ..Self::default() }
    }

    pub fn add(&mut self, &Sample { ref name, ref genotype, bases, aligned, .. }: &Sample) {
        let called = genotype.calls.called.count();
        self.samples += 1;
        self.called += u64::from(called);
        self.substitutions += genotype.calls.substitutions.len() as u64;
        self.indels += genotype.indels.len() as u64;
        if aligned == 0 {
            return self.unaligned.add(name);
        }
        for (partial, parts) in self.partial.iter_mut().zip([10, 2]) {
            if parts * (bases - aligned) > bases {
                partial.add(name);
            }
        }
        if genotype.ambiguous > called {
            self.doubled.add(name);
        }
    }

    pub fn append(&mut self, later: Self) {
        self.records += later.records;
        self.omitted.add(later.omitted);
        self.samples += later.samples;
        self.unaligned.append(later.unaligned);
        self.partial.iter_mut().zip(later.partial).for_each(|(all, later)| all.append(later));
        self.doubled.append(later.doubled);
        self.called += later.called;
        self.substitutions += later.substitutions;
        self.indels += later.indels;
    }

    /// Records that together cover the reference about once are either one draft's contigs or parts
    /// of several genomes, and only the user knows which.
    pub fn check_records_are_samples(&self, target: &Target) -> Result<()> {
        let (aligned, length) =
            (self.samples - self.unaligned.count, u64::from(target.reference.len()));
        if aligned < 2 || !(length..3 * length).contains(&(2 * self.called)) {
            return Ok(());
        }
        let cause = format!(
            "the {} records that align cover the reference about once, so they may be the contigs of one draft",
            grouped(aligned)
        );
        Err(Error::usage(cause)
            .remedy("Give --per file if they are, or --per record if each is a sample"))
    }

    /// Fills in the report and the warnings, and returns the summary.
    pub fn report(
        &self,
        engine: &Engine<'_>,
        inputs: &Inputs,
        per: Per,
        format: AlignFormat,
    ) -> String {
        let file = if let [only] = &inputs.files[..] { only } else { "the queries" };
        self.omitted.report(&engine.reporter, file, self.records);
        if self.records == 0 && engine.selects_all() {
            engine.reporter.warn(format!("{file} holds no sequences"));
        }
        // It is usual for a tenth of an assembly to be plasmids and phages.
        let (share, partial) = if per == Per::File {
            ("half", &self.partial[1])
        } else {
            ("a tenth", &self.partial[0])
        };
        if self.unaligned.count > 0 {
            engine.reporter.warn(format!("{} did not align", self.unaligned));
        }
        if partial.count > 0 {
            engine.reporter.warn(format!("over {share} of {partial} does not align"));
        }
        if per == Per::File && format.has_samples() && self.doubled.count > 0 {
            engine.reporter.warn(format!(
                "most bases of {} are covered twice, and so are missing; give --per record if a file holds several genomes",
                self.doubled
            ));
        }
        let aligned = self.samples - self.unaligned.count;
        let counts = [
            ("queries", self.samples),
            ("aligned", aligned),
            ("unaligned", self.unaligned.count),
            ("partlyAligned", partial.count),
            ("substitutions", self.substitutions),
            ("indels", self.indels),
        ];
        engine.reporter.report().results.extend(counts.map(|(name, count)| (name, count.into())));
        let all = match per {
            Per::File => counted(self.samples, "file"),
            Per::Record => counted_queries(self.samples),
        };
        let (substitutions, indels) =
            (counted(self.substitutions, "substitution"), counted(self.indels, "indel"));
        format!("{} of {all} aligned, with {substitutions} and {indels}", grouped(aligned))
    }
}
