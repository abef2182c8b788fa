// Looks up the word at each scanned position, and appends the entries whose flanks are alike.
//
// A dispatch covers one section of the table, and at most ROUND_ENTRIES of each bucket, so that a
// repeat cannot keep an invocation running for long.

const GROUP: u32 = 256u;
const ROUND_ENTRIES: u32 = 4096u;
const FLANK: u32 = 8u;

struct Params {
    start: u32,
    end: u32,
    care: u32,
    span: u32,
    moved: array<u32, 4>,
    multiplier: u32,
    bucket_shift: u32,
    first_bucket: u32,
    buckets: u32,
    flank_mismatches: u32,
    round: u32,
    capacity: u32,
}

struct Counts {
    returned_low: atomic<u32>,
    returned_high: atomic<u32>,
    flanked: atomic<u32>,
    overflows: atomic<u32>,
    longest_bucket: atomic<u32>,
}

@group(0) @binding(0) var<storage, read> params: Params;
@group(0) @binding(1) var<storage, read> scanned: array<u32>;
// A bit is set for each position where a seed may start.
@group(0) @binding(2) var<storage, read> sites: array<u32>;
@group(0) @binding(3) var<storage, read> starts: array<u32>;
@group(0) @binding(4) var<storage, read> flanks: array<u32>;
@group(0) @binding(5) var<storage, read> positions: array<u32>;
@group(0) @binding(6) var<storage, read_write> counts: Counts;
// Each seed is a scanned position and an indexed one.
@group(0) @binding(7) var<storage, read_write> seeds: array<vec2<u32>>;

var<workgroup> returned: atomic<u32>;

fn planes(position: u32) -> vec3<u32> {
    let word = plane_word(position);
    return vec3(scanned[word], scanned[word + 2u], 0u);
}

fn window(position: u32) -> vec3<u32> {
    return joined(planes(position), planes(position + 32u), position);
}

fn look_up(position: u32) {
    let before = window(position - FLANK);
    let after = window(position + params.span);
    var seed = (before.xy >> vec2(FLANK)) & vec2(params.care);
    for (var step = 0u; step < 4u; step++) {
        let moved = seed & vec2(params.moved[step]);
        seed = (seed ^ moved) | (moved >> vec2(1u << step));
    }
    let hash = (seed.x | (seed.y << countOneBits(params.care))) * params.multiplier;
    let bucket = (hash >> params.bucket_shift) - params.first_bucket;
    if bucket >= params.buckets {
        return;
    }
    let beside = (before & vec3(0xffu)) | ((after & vec3(0xffu)) << vec3(FLANK));
    let ours = beside.x | (beside.y << 16u);
    let last = starts[bucket + 1u];
    let first = min(starts[bucket] + params.round * ROUND_ENTRIES, last);
    let end = min(first + ROUND_ENTRIES, last);
    atomicAdd(&returned, end - first);
    if end < last {
        atomicMax(&counts.longest_bucket, last - starts[bucket]);
    }
    for (var entry = first; entry < end; entry++) {
        let changed = flanks[entry] ^ ours;
        if countOneBits((changed >> 16u) | (changed & 0xffffu)) <= params.flank_mismatches {
            let place = atomicAdd(&counts.flanked, 1u);
            if place >= params.capacity {
                atomicStore(&counts.overflows, 1u);
                return;
            }
            seeds[place] = vec2(position, positions[entry]);
        }
    }
}

@compute @workgroup_size(GROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let position = params.start + id.x;
    if position < params.end && ((sites[position / 32u] >> (position % 32u)) & 1u) == 1u {
        look_up(position);
    }
    workgroupBarrier();
    if lane == 0u {
        let ours = atomicLoad(&returned);
        if atomicAdd(&counts.returned_low, ours) > ~ours {
            atomicAdd(&counts.returned_high, 1u);
        }
    }
}
