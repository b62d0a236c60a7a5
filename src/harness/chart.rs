//! Plots as inline SVG. The page's style sheet colours them.

use maud::{Markup, html};

use super::Series;
use super::text::ms;

const WIDTH: f64 = 560.0;
const HEIGHT: f64 = 210.0;
const LEFT: f64 = 46.0;
const RIGHT: f64 = WIDTH - 14.0;
const TOP: f64 = 8.0;
const BOTTOM: f64 = HEIGHT - 22.0;

/// More points than this would not show, and would make a long run's page huge.
const COLUMNS: usize = 500;

/// One line or band of a plot.
pub(super) struct Curve {
    pub name: String,
    /// The class that gives it its colour.
    pub class: String,
    /// Milliseconds at evenly spaced places.
    pub values: Vec<Option<f64>>,
}

/// The samples of `series` over `frames` frames, gathered into at most [`COLUMNS`] columns.
fn gathered(series: &Series, frames: usize) -> Vec<Vec<f64>> {
    let mut columns = vec![Vec::new(); frames.min(COLUMNS)];
    let count = columns.len();
    for (&frame, &time) in series.frames.iter().zip(&series.samples) {
        columns[frame * count / frames].push(time);
    }
    columns
}

/// The worst sample in each column, so that no hitch is lost.
pub(super) fn peaks(series: &Series, frames: usize) -> Vec<Option<f64>> {
    gathered(series, frames).into_iter().map(|column| column.into_iter().reduce(f64::max)).collect()
}

/// The mean cost of a frame in each column, so that passes add up.
pub(super) fn means(series: &Series, frames: usize) -> Vec<Option<f64>> {
    let columns = gathered(series, frames);
    let first_frame = |column: usize| (column * frames).div_ceil(columns.len());
    let mean =
        |(at, column): (usize, &Vec<f64>)| column.iter().sum::<f64>() / (first_frame(at + 1) - first_frame(at)) as f64;
    columns.iter().enumerate().map(mean).map(Some).collect()
}

/// Labels for an axis of `frames` frames, each with its place from 0 to 1.
pub(super) fn frame_labels(frames: usize) -> Vec<(f64, String)> {
    let step = (round_step(frames as f64 / 6.0) as usize).max(1);
    let numbers = (step..=frames).step_by(step);
    numbers.map(|number| (place(number - 1, frames), number.to_string())).collect()
}

/// Where item `index` of `count` stands, from 0 to 1.
pub(super) fn place(index: usize, count: usize) -> f64 {
    if count > 1 { index as f64 / (count - 1) as f64 } else { 0.5 }
}

/// One line for each curve, with dots where there are few values.
pub(super) fn lines(title: &str, curves: &[Curve], labels: &[(f64, String)]) -> Markup {
    let scale = Scale::up_to(curves.iter().flat_map(|curve| &curve.values).flatten().copied().fold(0.0, f64::max));
    let marks = html! {
        @for curve in curves.iter().rev() {
            @let points: Vec<_> = scale.points(&curve.values).collect();
            g class=(curve.class) {
                polyline.line points=(path(points.iter().map(|&(x, y, _)| (x, y)))) { title { (curve.name) } }
                @if curve.values.len() <= 30 {
                    @for (x, y, value) in points {
                        circle cx=(format!("{x:.1}")) cy=(format!("{y:.1}")) r="3" {
                            title { (curve.name) " " (ms(value)) " ms" }
                        }
                    }
                }
            }
        }
    };
    figure(title, curves, labels, &scale, marks)
}

/// The curves as bands, the first at the bottom.
pub(super) fn stack(title: &str, curves: &[Curve], labels: &[(f64, String)]) -> Markup {
    let mut edges = vec![vec![Some(0.0); curves.first().map_or(0, |curve| curve.values.len())]];
    for curve in curves {
        let sum = |(below, value): (&Option<f64>, &Option<f64>)| Some(below.unwrap_or(0.0) + value.unwrap_or(0.0));
        edges.push(edges[edges.len() - 1].iter().zip(&curve.values).map(sum).collect());
    }
    let scale = Scale::up_to(edges.iter().flatten().flatten().copied().fold(0.0, f64::max));
    let marks = html! {
        @for (curve, edges) in curves.iter().zip(edges.windows(2)) {
            @let outline = scale.points(&edges[1]).chain(scale.points(&edges[0]).rev());
            g class=(curve.class) {
                polygon.band points=(path(outline.map(|(x, y, _)| (x, y)))) { title { (curve.name) } }
            }
        }
    };
    figure(title, curves, labels, &scale, marks)
}

fn figure(title: &str, curves: &[Curve], labels: &[(f64, String)], scale: &Scale, marks: Markup) -> Markup {
    let decimals = (-scale.step.log10().floor()).max(0.0) as usize;
    html! {
        figure.plot {
            figcaption { (title) }
            svg viewBox=(format!("0 0 {WIDTH} {HEIGHT}")) role="img" aria-label=(title) {
                @for value in (0..=scale.steps).map(|index| f64::from(index) * scale.step) {
                    @let y = format!("{:.1}", scale.y(value));
                    line.rule x1=(LEFT) x2=(RIGHT) y1=(y) y2=(y) {}
                    text x=(LEFT - 8.0) y=(y) dy="4" text-anchor="end" { (format!("{value:.decimals$}")) }
                }
                @for (place, label) in labels {
                    @let anchor = if *place > 0.99 && label.len() > 4 { "end" } else { "middle" };
                    text x=(format!("{:.1}", x(*place))) y=(HEIGHT - 5.0) text-anchor=(anchor) { (label) }
                }
                (marks)
            }
            ul.legend { @for curve in curves { li class=(curve.class) { (curve.name) } } }
        }
    }
}

/// A vertical axis from zero, in round steps.
struct Scale {
    step: f64,
    steps: u32,
}

impl Scale {
    fn up_to(top: f64) -> Self {
        let step = round_step(top.max(1e-4) / 5.0);
        Self { step, steps: ((top / step).ceil() as u32).clamp(1, 5) }
    }

    fn y(&self, value: f64) -> f64 {
        BOTTOM - (BOTTOM - TOP) * value / (self.step * f64::from(self.steps))
    }

    /// The x, the y and the value of each value that is there.
    fn points<'a>(&'a self, values: &'a [Option<f64>]) -> impl DoubleEndedIterator<Item = (f64, f64, f64)> + 'a {
        let point = move |index, value| (x(place(index, values.len())), self.y(value), value);
        values.iter().enumerate().filter_map(move |(index, value)| Some(point(index, (*value)?)))
    }
}

fn x(place: f64) -> f64 {
    LEFT + (RIGHT - LEFT) * place
}

/// The smallest of 1, 2 or 5 times a power of ten that is at least `least`.
fn round_step(least: f64) -> f64 {
    let power = 10f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|factor| factor * power).find(|&step| step >= least).unwrap_or(10.0 * power)
}

fn path(points: impl Iterator<Item = (f64, f64)>) -> String {
    points.map(|(x, y)| format!("{x:.1},{y:.1} ")).collect()
}
