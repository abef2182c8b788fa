// products[row][column] = sum over levels p and q of popcount(rows[row][p] & columns[column][q]).
//
// Both matrices are laid out by variant, level and word, padded with zeros to whole workgroups and
// steps. A workgroup computes 64 x 64 sums, staging 512 bits of each variant at a time in shared
// memory, and an invocation keeps 4 x 4 of them. The host keeps sums below 2^31.
//
// Only pairs outside the host's integer limits are appended to the output. The counter goes on past
// the output's end, which tells the host to split the block.

const GROUP_SIDE: u32 = 64;
const STRIP_WIDTH: u32 = 256;
const STEP_WORDS: u32 = 8;
const STEP_VECTORS: u32 = STEP_WORDS / 2;
const STRIDE: u32 = GROUP_SIDE / 4;
const NO_LIMIT: u32 = 0xffffffff;

struct Params {
    row_levels: u32,
    row_steps: u32,
    column_levels: u32,
    column_steps: u32,
    strips: u32,
    first_limit: u32,
    first_group: u32,
    first_column: u32,
    end_column: u32,
}

struct Row {
    partners_start: u32,
    partners_end: u32,
    limits: u32,
}

struct Found {
    row: u32,
    column: u32,
    products: u32,
    high_products: u32,
}

struct Output {
    count: atomic<u32>,
    found: array<Found>,
}

@group(0) @binding(0) var<storage> params: Params;
@group(0) @binding(1) var<storage> rows: array<vec4<u32>>;
@group(0) @binding(2) var<storage> columns: array<vec4<u32>>;
@group(0) @binding(3) var<storage> row_facts: array<Row>;
@group(0) @binding(4) var<storage> column_numbers: array<u32>;
// For each class of rows and each strip: a sum below x, or of y or more, makes a candidate.
@group(0) @binding(5) var<storage> limits: array<vec2<u32>>;
@group(0) @binding(6) var<storage, read_write> output: Output;

// The layout is by vector and then variant. The extra column spreads the stores over the memory
// banks.
var<workgroup> staged_rows: array<array<vec4<u32>, GROUP_SIDE + 1>, STEP_VECTORS>;
var<workgroup> staged_columns: array<array<vec4<u32>, GROUP_SIDE + 1>, STEP_VECTORS>;
var<workgroup> open_rows: atomic<u32>;
var<workgroup> any_open: u32;

fn count_both(a: vec4<u32>, b: vec4<u32>) -> u32 {
    let counts = countOneBits(a & b);
    return counts.x + counts.y + counts.z + counts.w;
}

fn against_four(a: vec4<u32>, b: array<vec4<u32>, 4>) -> vec4<u32> {
    return vec4(count_both(a, b[0]), count_both(a, b[1]), count_both(a, b[2]), count_both(a, b[3]));
}

fn limit_of(row: Row, lane: u32) -> vec2<u32> {
    return limits[params.first_limit + row.limits * params.strips + lane / STRIP_WIDTH];
}

fn keep_candidates(row: u32, first_lane: u32, sums: vec4<u32>) {
    let own = row_facts[row];
    let limit = limit_of(own, first_lane);
    for (var i = 0u; i < 4; i++) {
        let products = sums[i];
        if products >= limit.x && products < limit.y {
            continue;
        }
        let column = column_numbers[first_lane + i * STRIDE];
        if column >= own.partners_start && column < own.partners_end {
            let place = atomicAdd(&output.count, 1u);
            if place < arrayLength(&output.found) {
                output.found[place] = Found(row, column, products, 0);
            }
        }
    }
}

@compute @workgroup_size(16, 16)
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(local_invocation_id) local: vec3<u32>,
    @builtin(local_invocation_index) index: u32,
) {
    let first_row = (params.first_group + group.y) * GROUP_SIDE;
    let first_lane = group.x * GROUP_SIDE;

    // The frequency bound: leave at once if no row can have a candidate in this strip.
    if index < GROUP_SIDE {
        let own = row_facts[first_row + index];
        let limit = limit_of(own, first_lane);
        let first = max(own.partners_start, params.first_column);
        if first < min(own.partners_end, params.end_column) && (limit.x != 0 || limit.y != NO_LIMIT) {
            atomicStore(&open_rows, 1u);
        }
    }
    workgroupBarrier();
    if index == 0 {
        any_open = atomicLoad(&open_rows);
    }
    if workgroupUniformLoad(&any_open) == 0 {
        return;
    }

    // Four neighbouring invocations load one variant's 64 bytes.
    let variant = index / STEP_VECTORS;
    let vector = index % STEP_VECTORS;
    let steps = min(params.row_steps, params.column_steps);
    var sums = array<vec4<u32>, 4>();
    for (var levels = 0u; levels < params.row_levels * params.column_levels; levels++) {
        let row_plane = (first_row + variant) * params.row_levels + levels / params.column_levels;
        let column_plane = (first_lane + variant) * params.column_levels + levels % params.column_levels;
        let row_start = row_plane * params.row_steps * STEP_VECTORS + vector;
        let column_start = column_plane * params.column_steps * STEP_VECTORS + vector;
        for (var step = 0u; step < steps; step++) {
            staged_rows[vector][variant] = rows[row_start + step * STEP_VECTORS];
            staged_columns[vector][variant] = columns[column_start + step * STEP_VECTORS];
            workgroupBarrier();
            for (var v = 0u; v < STEP_VECTORS; v++) {
                let four = array(
                    staged_columns[v][local.x],
                    staged_columns[v][local.x + STRIDE],
                    staged_columns[v][local.x + 2 * STRIDE],
                    staged_columns[v][local.x + 3 * STRIDE],
                );
                sums[0] += against_four(staged_rows[v][local.y], four);
                sums[1] += against_four(staged_rows[v][local.y + STRIDE], four);
                sums[2] += against_four(staged_rows[v][local.y + 2 * STRIDE], four);
                sums[3] += against_four(staged_rows[v][local.y + 3 * STRIDE], four);
            }
            workgroupBarrier();
        }
    }
    keep_candidates(first_row + local.y, first_lane + local.x, sums[0]);
    keep_candidates(first_row + local.y + STRIDE, first_lane + local.x, sums[1]);
    keep_candidates(first_row + local.y + 2 * STRIDE, first_lane + local.x, sums[2]);
    keep_candidates(first_row + local.y + 3 * STRIDE, first_lane + local.x, sums[3]);
}
