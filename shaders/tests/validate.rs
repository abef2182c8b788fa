//! Checks every shader without a GPU.

use std::mem::offset_of;

use naga::{
    AddressSpace, Expression, Literal, Module, TypeInner,
    valid::{Capabilities, ShaderStages, SubgroupOperationSet, ValidationFlags, Validator},
};
use seqlark_shaders::{
    ALL, Shader, dna_look_up, dna_seed_filter, dna_tiles, ld_candidates, ld_dosages, pair_spans,
    protein_gapless, protein_smith_waterman, protein_strips, radix_sort,
};

fn parse(shader: &Shader) -> Module {
    parse_source(&shader.source_for(false))
}

fn parse_source(source: &str) -> Module {
    naga::front::wgsl::parse_str(source)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)))
}

fn constant(module: &Module, name: &str) -> usize {
    let (_, found) =
        module.constants.iter().find(|(_, c)| c.name.as_deref() == Some(name)).unwrap();
    let Expression::Literal(Literal::U32(value)) = module.global_expressions[found.init] else {
        panic!("{name} is not a u32");
    };
    value as usize
}

fn layout(module: &Module, name: &str) -> (Vec<(String, usize)>, usize) {
    let (_, found) = module.types.iter().find(|(_, t)| t.name.as_deref() == Some(name)).unwrap();
    let TypeInner::Struct { members, span } = &found.inner else { panic!("{name} is no struct") };
    (members.iter().map(|m| (m.name.clone().unwrap(), m.offset as usize)).collect(), *span as usize)
}

macro_rules! rust_layout {
    ($struct:ty: $($field:ident),*) => {
        (vec![$((stringify!($field).to_owned(), offset_of!($struct, $field))),*], size_of::<$struct>())
    };
}

#[test]
fn every_shader_is_valid_within_webgpus_baseline() {
    for shader in ALL {
        let module = parse(shader);
        Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).unwrap();
        let [entry] = &module.entry_points[..] else { panic!("{} needs one entry", shader.name) };
        assert!(entry.workgroup_size.iter().product::<u32>() <= 256);
        let globals = || module.global_variables.iter().map(|(_, global)| global);
        let shared = globals().filter(|global| global.space == AddressSpace::WorkGroup);
        let size = |ty| module.types[ty].inner.size(module.to_ctx()).next_multiple_of(16);
        assert!(shared.map(|global| size(global.ty)).sum::<u32>() <= 16 << 10);
        assert!(globals().filter(|g| matches!(g.space, AddressSpace::Storage { .. })).count() <= 8);
    }
}

#[test]
fn every_shader_is_valid_with_subgroups() {
    for shader in ALL {
        Validator::new(ValidationFlags::all(), Capabilities::SUBGROUP)
            .subgroup_stages(ShaderStages::COMPUTE)
            .subgroup_operations(SubgroupOperationSet::all())
            .validate(&parse_source(&shader.source_for(true)))
            .unwrap();
    }
}

#[test]
fn ld_candidates_agrees_with_its_host() {
    use ld_candidates::*;
    let module = parse(&SHADER);
    let constants = ["GROUP_SIDE", "STRIP_WIDTH", "STEP_WORDS"].map(|name| constant(&module, name));
    assert_eq!(constants, [GROUP_SIDE, STRIP_WIDTH, STEP_WORDS]);
    assert_eq!(
        layout(&module, "Params"),
        rust_layout!(Params: row_levels, row_steps, column_levels, column_steps, strips, first_limit,
            first_group, first_column, end_column)
    );
    assert_eq!(layout(&module, "Row"), rust_layout!(Row: partners_start, partners_end, limits));
    assert_eq!(layout(&module, "Found"), rust_layout!(Found: row, column, products, high_products));
}

#[test]
fn ld_dosages_agrees_with_its_host() {
    use ld_dosages::*;
    let module = parse(&SHADER);
    assert_eq!(constant(&module, "GROUP_SIDE"), GROUP_SIDE);
    assert_eq!(
        layout(&module, "Params"),
        rust_layout!(Params: first_row, rows, row_words, first_column, columns, column_words)
    );
    assert_eq!(
        layout(&module, "Variant"),
        rust_layout!(Variant: mean, deviation, units, partners_start, partners_end)
    );
    assert_eq!(layout(&module, "Found"), layout(&parse(&ld_candidates::SHADER), "Found"));
}

fn assert_strips_agree_with_the_host(module: &Module, edge_bytes: usize) {
    use protein_strips::*;
    let constants = ["LANES", "STRIP_ROWS", "WORD_LETTERS", "CODES"].map(|n| constant(module, n));
    assert_eq!(constants, [LANES, STRIP_ROWS, WORD_LETTERS, CODES]);
    assert_eq!(
        layout(module, "Params"),
        rust_layout!(Params: round, rounds, gap_first, gap_extend, scores)
    );
    assert_eq!(layout(module, "Task"), rust_layout!(Task: query, group, first_edge));
    assert_eq!(
        layout(module, "Query"),
        rust_layout!(Query: first_word, strips, min_score, product, place)
    );
    assert_eq!(layout(module, "Group"), rust_layout!(Group: first_word, words, lanes));
    assert_eq!(layout(module, "Found"), rust_layout!(Found: product, query, subject, score));
    let mut globals = module.global_variables.iter().map(|(_, global)| global);
    let edges = globals.find(|global| global.name.as_deref() == Some("edges")).unwrap();
    let TypeInner::Array { stride, .. } = module.types[edges.ty].inner else { panic!("no array") };
    assert_eq!(stride as usize, edge_bytes);
}

#[test]
fn protein_gapless_agrees_with_its_host() {
    use protein_gapless::*;
    let module = parse(&SHADER);
    assert_strips_agree_with_the_host(&module, EDGE_BYTES);
    assert_eq!(["SAMPLE_EVERY", "CAP"].map(|name| constant(&module, name)), [SAMPLE_EVERY, CAP]);
}

#[test]
fn protein_smith_waterman_agrees_with_its_host() {
    use protein_smith_waterman::*;
    let module = parse(&SHADER);
    assert_strips_agree_with_the_host(&module, EDGE_BYTES);
    assert_eq!(constant(&module, "DROP_BITS"), DROP_BITS);
}

#[test]
fn dna_look_up_agrees_with_its_host() {
    use dna_look_up::*;
    let module = parse(&SHADER);
    assert_eq!(
        ["GROUP", "ROUND_ENTRIES", "FLANK"].map(|name| constant(&module, name)),
        [GROUP, ROUND_ENTRIES, FLANK]
    );
    assert_eq!(
        layout(&module, "Params"),
        rust_layout!(Params: start, end, care, span, moved, multiplier, bucket_shift,
            first_bucket, buckets, flank_mismatches, round, capacity)
    );
    assert_eq!(
        layout(&module, "Counts"),
        rust_layout!(Counts: returned_low, returned_high, flanked, overflows, longest_bucket)
    );
}

#[test]
fn dna_seed_filter_agrees_with_its_host() {
    use dna_seed_filter::*;
    let module = parse(&SHADER);
    assert_eq!(
        ["GROUP", "WINDOW_BEFORE"].map(|name| constant(&module, name)),
        [GROUP, WINDOW_BEFORE]
    );
    assert_eq!(
        layout(&module, "Params"),
        rust_layout!(Params: count, care, span, scans_queries, capacity)
    );
}

#[test]
fn dna_tiles_agrees_with_its_host() {
    use dna_tiles::*;
    let module = parse(&SHADER);
    let constants = ["GROUP", "DIAGONALS", "STEP_WORDS", "QUERY", "SUBJECT"]
        .map(|name| constant(&module, name));
    assert_eq!(constants, [GROUP, DIAGONALS, STEP_WORDS, QUERY, SUBJECT]);
    assert_eq!(
        layout(&module, "Params"),
        rust_layout!(Params: count, reward, penalty, gap_first, gap_extend)
    );
    assert_eq!(layout(&module, "Tile"), rust_layout!(Tile: query, subject, rows, traced_from));
    assert_eq!(
        layout(&module, "Scored"),
        rust_layout!(Scored: score, first_row, first_diagonal, columns, steps)
    );
}

#[test]
fn radix_sort_agrees_with_its_host() {
    use radix_sort::*;
    let module = parse(&SHADER);
    let constants = ["DIGITS", "TILE", "COUNT", "SCAN"].map(|name| constant(&module, name));
    assert_eq!(constants, [DIGITS, TILE, PHASES[0] as usize, SCAN as usize]);
    assert_eq!(layout(&module, "Params"), rust_layout!(Params: phase, byte, count, tiles));
}

#[test]
fn pair_spans_agrees_with_its_host() {
    use pair_spans::*;
    let module = parse(&SHADER);
    let constants = ["GROUP", "RHO", "DELTA", "KMER"].map(|name| constant(&module, name) as u32);
    assert_eq!(constants, [GROUP as u32, RHO, DELTA, KMER]);
    assert_eq!(
        layout(&module, "Params"),
        rust_layout!(Params: measure, colours, first_section, first_pair, count)
    );
    assert_eq!(
        layout(&module, "Span"),
        rust_layout!(Span: score, runs, first_class, first_balance, last_class, last_balance)
    );
}
