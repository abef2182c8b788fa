//! Draws a [`Grid`] as a heat map: a picture of the bins, inside a frame of text.

use base64::{Engine, engine::general_purpose::STANDARD};
use svg::{
    Document, Node,
    node::element::{Group, Image, Rectangle},
};

use super::{
    Axis, Grid,
    canvas::{INK, MARGIN, MUTED, RAMP, WIDTH, hex, line, page, rounded, text},
};
use crate::formats::number::grouped;

const TOP: f64 = 116.0;

pub enum Shape<'a> {
    /// The pairs of one axis, hanging from it: a pair is below the midpoint of its two sites.
    Triangle(&'a Axis),
    Rectangle {
        rows: &'a Axis,
        columns: &'a Axis,
    },
}

pub struct HeatMap<'a> {
    pub title: &'a str,
    pub subtitle: &'a str,
    pub quantity: &'a str,
    pub shape: Shape<'a>,
}

/// The bins' means, by row. `None` where a bin holds no pair.
struct Means {
    values: Vec<Option<f64>>,
    columns: usize,
    /// The value of the darkest colour.
    top: f64,
}

impl HeatMap<'_> {
    pub fn draw(&self, mut grid: Grid) -> String {
        let (rows, columns) = match self.shape {
            Shape::Triangle(axis) => (axis.len(), axis.len()),
            Shape::Rectangle { rows, columns } => (rows.len(), columns.len()),
        };
        grid.fit(rows.max(columns).saturating_sub(1));
        let means = self.means(&grid, rows, columns);
        let side = f64::from(grid.bin_side());
        let bins = [f64::from(columns) / side, f64::from(rows) / side];
        let (plot, bottom) = match self.shape {
            _ if means.values.iter().all(Option::is_none) => {
                (Group::new().add(text("No pairs", MARGIN, TOP, MUTED)), TOP)
            }
            Shape::Triangle(axis) => triangle(axis, &means, side),
            Shape::Rectangle { rows, columns } => rectangle(rows, columns, &means, bins),
        };
        let caption = match grid.bin_side() {
            1 => self.quantity.to_owned(),
            side => format!("mean {} of {side} × {side} pairs", self.quantity),
        };
        let content = Group::new().add(plot).add(legend(&caption, means.top, bottom + 36.0));
        page(self.title, self.subtitle, bottom + 84.0, content)
    }

    fn means(&self, grid: &Grid, rows: u32, columns: u32) -> Means {
        let side = grid.bin_side();
        let size = |bin: u32, sites: u32| f64::from(side.min(sites - bin * side));
        let mut values = Vec::new();
        for row in 0..rows.div_ceil(side) {
            for column in 0..columns.div_ceil(side) {
                let (height, width) = (size(row, rows), size(column, columns));
                let pairs = match self.shape {
                    Shape::Triangle(_) if column < row => 0.0,
                    Shape::Triangle(_) if column == row => height * (height - 1.0) / 2.0,
                    _ => height * width,
                };
                values.push((pairs > 0.0).then(|| grid.sum(row as usize, column as usize) / pairs));
            }
        }
        // Means over many pairs are small, so the scale ends near the highest ones.
        let mut sorted: Vec<_> = values.iter().flatten().copied().filter(|&v| v > 0.0).collect();
        sorted.sort_by(f64::total_cmp);
        let high = sorted.get(sorted.len() * 99 / 100).filter(|_| side > 1).map_or(1.0, |&v| v);
        let tops = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5];
        let top = tops.into_iter().find(|&top| top >= high).unwrap_or(1.0);
        Means { values, columns: columns.div_ceil(side) as usize, top }
    }
}

fn triangle(axis: &Axis, means: &Means, bin_side: f64) -> (Group, f64) {
    let bins = f64::from(axis.len()) / bin_side;
    let (left, width) = (MARGIN, WIDTH - 2.0 * MARGIN);
    let filled = means.values.iter().enumerate().filter(|(_, v)| v.is_some_and(|v| v > 0.0));
    let depth = filled.map(|(bin, _)| bin % means.columns - bin / means.columns).max();
    let half_bin = width / bins / 2.0;
    // A window leaves only a band, which is stretched downward until it can be seen.
    let depth = (depth.unwrap_or(means.columns) as f64 + 1.0).min(bins);
    let natural = depth * half_bin;
    let height = natural.max(160.0);
    let down = half_bin * height / natural;
    let matrix = format!("matrix({half_bin:.5} {down:.5} {half_bin:.5} {:.5} 0 0)", -down);
    let frame = viewport(left, width, height).add(picture(means).set("transform", matrix));
    let scale = format!("bottom edge: {} variants apart", grouped((depth * bin_side) as u64));
    let scale = text(&scale, left + width, TOP + height + 47.0, MUTED).set("text-anchor", "end");
    (top_axis(axis, left, width).add(frame).add(scale), TOP + height)
}

fn rectangle(rows: &Axis, columns: &Axis, means: &Means, bins: [f64; 2]) -> (Group, f64) {
    let (left, width) = (MARGIN + 140.0, WIDTH - 2.0 * MARGIN - 140.0);
    let height = (width * bins[1] / bins[0]).clamp(160.0, 640.0).round();
    let scale = format!("scale({:.5} {:.5})", width / bins[0], height / bins[1]);
    let frame = viewport(left, width, height).add(picture(means).set("transform", scale));
    let mut group = top_axis(columns, left, width).add(frame);
    group.append(line([left - 4.0, TOP], [left - 4.0, TOP + height]));
    for (share, label) in rows.ticks(5) {
        let y = TOP + share * height;
        group.append(line([left - 10.0, y], [left - 4.0, y]));
        group.append(text(&label, left - 14.0, y + 4.0, MUTED).set("text-anchor", "end"));
    }
    (group, TOP + height)
}

/// Clips the picture to the plot's area.
fn viewport(left: f64, width: f64, height: f64) -> Document {
    Document::new().set("x", left).set("y", TOP).set("width", width).set("height", rounded(height))
}

fn top_axis(axis: &Axis, left: f64, width: f64) -> Group {
    let mut group = Group::new().add(line([left, TOP - 4.0], [left + width, TOP - 4.0]));
    for (share, label) in axis.ticks(5) {
        let x = left + share * width;
        let anchor = match share {
            ..0.08 => "start",
            0.92.. => "end",
            _ => "middle",
        };
        group.append(line([x, TOP - 10.0], [x, TOP - 4.0]));
        group.append(text(&label, x, TOP - 16.0, MUTED).set("text-anchor", anchor));
    }
    group
}

fn legend(caption: &str, top: f64, y: f64) -> Group {
    const STEPS: u8 = 40;
    const STEP_WIDTH: f64 = 5.0;
    let mut group = Group::new().set("shape-rendering", "crispEdges");
    for step in 0..STEPS {
        let swatch = Rectangle::new()
            .set("x", MARGIN + f64::from(step) * STEP_WIDTH)
            .set("y", y)
            .set("width", STEP_WIDTH)
            .set("height", 12)
            .set("fill", hex(colour(f64::from(step) / f64::from(STEPS - 1))));
        group.append(swatch);
    }
    let end = MARGIN + f64::from(STEPS) * STEP_WIDTH;
    let highest = if top < 1.0 { format!("≥ {top}") } else { top.to_string() };
    group
        .add(text("0", MARGIN, y + 28.0, MUTED))
        .add(text(&highest, end, y + 28.0, MUTED).set("text-anchor", "end"))
        .add(text(caption, end + 12.0, y + 11.0, INK))
}

/// A PNG with a palette, whose first entry is transparent.
fn picture(means: &Means) -> Image {
    let rows = means.values.len() / means.columns;
    let shade = |mean: f64| 1 + (254.0 * (mean / means.top).min(1.0)).round() as u8;
    // Some viewers smooth a picture whatever it asks for, so a bin gets several pixels.
    let zoom = (WIDTH as usize / rows.max(means.columns)).max(1);
    let row_pixels = |means: &[Option<f64>]| {
        let pixels = means.iter().flat_map(|mean| std::iter::repeat_n(mean.map_or(0, shade), zoom));
        pixels.collect::<Vec<_>>().repeat(zoom)
    };
    let pixels: Vec<_> = means.values.chunks(means.columns).flat_map(row_pixels).collect();
    let palette = (0..=255u8).flat_map(|shade| colour(f64::from(shade.max(1) - 1) / 254.0));
    let mut bytes = Vec::new();
    let mut encoder =
        png::Encoder::new(&mut bytes, (zoom * means.columns) as u32, (zoom * rows) as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(palette.collect::<Vec<_>>());
    encoder.set_trns(vec![0]);
    // The only setting whose bytes do not depend on the processor.
    encoder.set_compression(png::Compression::Fast);
    encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(&pixels).and_then(|()| writer.finish()))
        .expect("the picture is not empty, and goes to memory");
    Image::new()
        .set("width", means.columns)
        .set("height", rows)
        .set("image-rendering", "optimizeSpeed")
        .set("style", "image-rendering:pixelated")
        .set("href", format!("data:image/png;base64,{}", STANDARD.encode(bytes)))
}

fn colour(share: f64) -> [u8; 3] {
    let along = share * (RAMP.len() - 1) as f64;
    let stop = (along as usize).min(RAMP.len() - 2);
    std::array::from_fn(|channel| {
        let [from, to] = [stop, stop + 1].map(|stop| f64::from(RAMP[stop][channel]));
        (from + (to - from) * (along - stop as f64)).round() as u8
    })
}
