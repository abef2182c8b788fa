//! Genetic maps: PLINK's four columns, or any table whose header names a position and cM column.

use std::{cell::OnceCell, collections::HashMap};

use super::list::List;
use crate::{
    error::{Code, Error, Result, quoted},
    io::Storage,
};

/// Positions and their centimorgans, ascending.
type Points = Vec<(u64, f64)>;

pub struct GeneticMap {
    name: String,
    /// By contig name without `chr`. A map with no contig column is under the empty name.
    contigs: HashMap<String, Points>,
    first_asked: OnceCell<String>,
}

struct Columns {
    contig: Option<usize>,
    position: usize,
    centimorgans: usize,
}

const PLINK_COLUMNS: Columns = Columns { contig: Some(0), position: 3, centimorgans: 2 };

impl Columns {
    fn from_header(line: &str) -> Option<Self> {
        let header = line.trim_start_matches('#').to_lowercase();
        let find = |test: fn(&str) -> bool| header.split_whitespace().position(test);
        Some(Self {
            contig: find(|name| name.starts_with("chr")),
            position: find(|name| name.contains("pos") && !name.contains("cm") || name == "bp")?,
            centimorgans: find(|name| name.contains("cm") && !name.contains("/mb"))?,
        })
    }

    fn parse<'a>(&self, line: &'a str) -> Option<(&'a str, (u64, f64))> {
        let field = |column: usize| line.split_whitespace().nth(column);
        let contig = self.contig.map_or(Some(""), field)?;
        let centimorgans = field(self.centimorgans)?.parse().ok().filter(|c: &f64| c.is_finite());
        Some((contig, (field(self.position)?.parse().ok()?, centimorgans?)))
    }
}

impl GeneticMap {
    pub async fn read(storage: &dyn Storage, name: &str) -> Result<Self> {
        let list = List::read(storage, name).await?;
        let mut lines = list.lines().peekable();
        let header = lines.peek().and_then(|(_, line)| Columns::from_header(line));
        let lines = lines.skip(header.is_some().into());
        let columns = header.unwrap_or(PLINK_COLUMNS);
        let mut contigs = HashMap::<_, Points>::new();
        for (place, line) in lines {
            let fault = |cause: &str| Error::malformed(cause).in_file(name).at(place);
            let (contig, point) = columns.parse(line).ok_or_else(|| {
                fault("the line has no position and centimorgans").remedy(
                    "Give PLINK's columns (chr, ID, cM, position), or a header that names them",
                )
            })?;
            let points = contigs.entry(without_prefix(contig).to_owned()).or_default();
            if points.last().is_some_and(|last| point.0 < last.0 || point.1 < last.1) {
                return Err(fault("the map runs backward").remedy("Sort it by position"));
            }
            points.push(point);
        }
        Ok(Self { name: name.to_owned(), contigs, first_asked: OnceCell::new() })
    }

    /// A map without contig names fits only the first contig that is asked for.
    pub fn contig(&self, contig: &str) -> Result<ContigMap<'_>> {
        let find = |name: &str| self.contigs.get(name);
        let name = without_prefix(contig);
        let unnamed = || find("").filter(|_| self.first_asked.get_or_init(|| name.into()) == name);
        // Human maps may number X as 23. In a species with more chromosomes, 23 is an autosome.
        let numbered_x = || find("23").filter(|_| name == "X" && find("24").is_none());
        let points = find(name).or_else(unnamed).or_else(numbered_x).ok_or_else(|| {
            Error::new(Code::NotFound, format!("the map has no contig {}", quoted(contig)))
                .in_file(&self.name)
                .remedy("Add it to the map, or choose a mapped contig with --region")
        })?;
        Ok(ContigMap(points))
    }
}

fn without_prefix(contig: &str) -> &str {
    contig.strip_prefix("chr").unwrap_or(contig)
}

pub struct ContigMap<'a>(&'a Points);

impl ContigMap<'_> {
    /// Linear between the map's points, and constant beyond its ends.
    pub fn centimorgans(&self, position: u64) -> f64 {
        let after = self.0.partition_point(|point| point.0 <= position);
        let (left, right) = (self.0[after.max(1) - 1], self.0[after.min(self.0.len() - 1)]);
        if left.0 == right.0 {
            return left.1;
        }
        let share = (position - left.0) as f64 / (right.0 - left.0) as f64;
        (left.1 + (right.1 - left.1) * share).min(right.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::io::MemoryStorage;

    #[test]
    fn the_usual_layouts_interpolate_alike() {
        for text in [
            "20 a 1.0 100\n20 b 3.0 300\n",
            "pos\tchr\tcM\n100\t20\t1\n300\t20\t3\n",
            "Chromosome Position(bp) Rate(cM/Mb) Map(cM)\nchr20 100 9 1\nchr20 300 9 3\n",
            "position COMBINED_rate(cM/Mb) Genetic_Map(cM)\n100 9 1\n300 9 3\n",
        ] {
            let storage = MemoryStorage::default();
            storage.insert("map", text);
            let map = pollster::block_on(GeneticMap::read(&storage, "map")).unwrap();
            let contig = map.contig("20").unwrap();
            assert_eq!([0, 150, 300, 999].map(|at| contig.centimorgans(at)), [1.0, 1.5, 3.0, 3.0]);
            assert!(map.contig("21").is_err());
        }
    }

    #[test]
    fn chromosome_23_stands_for_x_only_in_a_human_map() {
        let at = |text: &str, contig| {
            let storage = MemoryStorage::default();
            storage.insert("map", text);
            let map = pollster::block_on(GeneticMap::read(&storage, "map")).unwrap();
            map.contig(contig).ok().map(|contig| contig.centimorgans(1))
        };
        assert_eq!(at("23 a 5 9\n", "chrX"), Some(5.0));
        assert_eq!(at("23 a 5 9\nX b 2 1\n", "X"), Some(2.0));
        assert_eq!(at("23 a 5 9\n24 b 2 1\n", "X"), None);
        assert_eq!(at("X b 2 1\n", "23"), None);
    }
}
