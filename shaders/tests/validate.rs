//! Checks every shader without a GPU.

use std::mem::offset_of;

use naga::{
    AddressSpace, Expression, Literal, Module, TypeInner,
    valid::{Capabilities, ValidationFlags, Validator},
};
use seqlark_shaders::{ALL, Shader, ld_candidates};

fn parse(shader: &Shader) -> Module {
    naga::front::wgsl::parse_str(shader.source)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(shader.source)))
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
fn ld_candidates_agrees_with_its_host() {
    use ld_candidates::*;
    let module = parse(&SHADER);
    let constants = ["GROUP_SIDE", "STRIP_WIDTH", "STEP_WORDS"].map(|name| constant(&module, name));
    assert_eq!(constants, [GROUP_SIDE, STRIP_WIDTH, STEP_WORDS]);
    assert_eq!(
        layout(&module, "Params"),
        rust_layout!(Params: row_levels, row_steps, column_levels, column_steps, strips)
    );
    assert_eq!(layout(&module, "Found"), rust_layout!(Found: row, column, products));
}
