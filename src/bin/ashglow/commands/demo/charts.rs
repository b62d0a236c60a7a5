//! The frame-time graph and the bars of the passes.

use ashglow::window::gui::egui::{Align2, Color32, FontId, Mesh, Rect, Sense, Stroke, Ui, pos2, vec2};

use super::stats::{GRAPH_FRAMES, Stats, Times, milliseconds};
use super::widgets::{EMBER, FAINT, LINE, TEAL, TEXT, WELL, WIDTH};
use crate::scenes::HUES;

const GRAPH_HEIGHT: f32 = 52.0;
const BAR_HEIGHT: f32 = 15.0;
/// A frame at 60 Hz. The graph's scale is this times a power of two.
const FRAME_MS: f32 = 1000.0 / 60.0;

/// A line for each frame's time, over a column for the GPU's share of it.
pub fn graph(ui: &mut Ui, stats: &Stats) {
    let (legend, _) = ui.allocate_exact_size(vec2(WIDTH, BAR_HEIGHT), Sense::hover());
    let frame = format!("Frame {}", milliseconds((stats.fps > 0.0).then(|| 1e3 / stats.fps)));
    let gpu = format!("GPU {}", milliseconds(stats.times.gpu_ms));
    ui.painter().text(legend.left_center(), Align2::LEFT_CENTER, frame, FontId::proportional(12.5), EMBER);
    ui.painter().text(legend.right_center(), Align2::RIGHT_CENTER, gpu, FontId::proportional(12.5), TEAL);

    let (rect, _) = ui.allocate_exact_size(vec2(WIDTH, GRAPH_HEIGHT), Sense::hover());
    let painter = ui.painter_at(rect);
    let font = FontId::proportional(11.0);
    painter.rect_filled(rect, 4, WELL);
    // One slow frame must not flatten all the others.
    let mut walls: Vec<f32> = stats.graph.iter().map(|sample| sample.wall_ms).collect();
    walls.sort_by(f32::total_cmp);
    let usual = walls.get(walls.len() * 3 / 4).map_or(FRAME_MS, |wall| wall.max(0.01));
    let mark = FRAME_MS * (usual / FRAME_MS).log2().round().exp2();
    let height = |ms: f32| rect.bottom() - (ms / (2.0 * mark)).min(1.0) * (GRAPH_HEIGHT - 1.0);
    painter.hline(rect.x_range(), height(mark), Stroke::new(1.0, LINE));

    let step = WIDTH / GRAPH_FRAMES as f32;
    let places = stats.graph.iter().rev().zip(0..).map(|(sample, age)| (rect.right() - age as f32 * step, sample));
    // Plain quads: egui's own anti-aliased rectangles have five times the triangles.
    let mut columns = Mesh::default();
    for (x, ms) in places.clone().filter_map(|(x, sample)| Some((x, sample.gpu_ms?))) {
        let column = Rect::from_min_max(pos2(x - step, height(ms)), pos2(x, rect.bottom()));
        columns.add_colored_rect(column, TEAL.gamma_multiply(0.45));
    }
    painter.add(columns);
    let line = places.map(|(x, sample)| pos2(x - step / 2.0, height(sample.wall_ms))).collect();
    painter.line(line, Stroke::new(1.0, EMBER));

    painter.text(rect.left_top() + vec2(4.0, 1.0), Align2::LEFT_TOP, format!("{:.1} ms", 2.0 * mark), font, FAINT);
}

/// Each pass as a share of the scene's GPU time, starting where the one before it ends.
pub fn passes(ui: &mut Ui, times: &Times) {
    let mut before = 0.0;
    for ((name, ms), hue) in times.passes.iter().zip(HUES.into_iter().cycle()) {
        let (rect, _) = ui.allocate_exact_size(vec2(WIDTH, BAR_HEIGHT), Sense::hover());
        let [_, red, green, blue] = hue.to_be_bytes();
        let share = ms.zip(times.gpu_ms).map_or(0.0, |(ms, all)| (ms / all.max(f64::EPSILON)) as f32);
        let track = Rect::from_x_y_ranges(rect.left() + 104.0..=rect.right() - 60.0, rect.shrink(3.0).y_range());
        let start = track.left() + before * track.width();
        let bar = Rect::from_x_y_ranges(start..=start + (share * track.width()).max(1.0), track.y_range());
        before += share;
        ui.painter().rect_filled(track, 2, WELL);
        ui.painter().rect_filled(bar.intersect(track), 2, Color32::from_rgb(red, green, blue));
        let label = ui.painter_at(rect.with_max_x(track.left() - 4.0));
        label.text(rect.left_center(), Align2::LEFT_CENTER, name, FontId::proportional(12.0), TEXT);
        ui.painter().text(rect.right_center(), Align2::RIGHT_CENTER, milliseconds(*ms), FontId::monospace(10.5), FAINT);
    }
}
