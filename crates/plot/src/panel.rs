use std::sync::Arc;

use kuva::prelude::{
    BandPlot, BarPlot, Layout, LinePlot, LineStyle, Plot, ScatterPlot, TickFormat,
};
use kuva::render::annotations::ReferenceLine;
use survey::{Bounds, Level, Point};

use crate::legend::{Entry, Swatch};
use crate::mark::Shape;
use crate::style::{LETTER, LINE_WIDTH, TEXT_SIZE, literal};
use crate::{Ink, Mark};

/// A panel under this many pixels wide has fewer ticks.
const NARROW: f64 = 300.0;
/// The letters of a bar's name that a column has room for.
const SHORT_NAME: usize = 22;

/// One set of axes.
#[derive(Clone, Debug, Default)]
pub struct Panel {
    title: String,
    labels: [String; 2],
    marks: Vec<Mark>,
    /// The names of the series, and each group's name and values.
    bars: (Vec<String>, Vec<(String, Vec<f64>)>),
    level: Option<f64>,
    ranges: [Option<(f64, f64)>; 2],
    log_x: bool,
    pub(crate) view: Option<Bounds>,
    pub(crate) floor: Option<Level>,
}

impl Panel {
    /// Empty axes with these labels.
    pub fn new(x_label: &str, y_label: &str) -> Self {
        Self { labels: [x_label.into(), y_label.into()], ..Self::default() }
    }

    /// Axes at equal scales that show `view`.
    pub fn map(view: Bounds, unit: &str) -> Self {
        Self { view: Some(view), ..Self::new(&format!("x ({unit})"), "y") }
    }

    /// The same map, as one of this floor.
    pub(crate) fn of(self, floor: &Level) -> Self {
        Self { floor: Some(floor.clone()), ..self }
    }

    /// Groups of bars that lie on their sides, with a value for each of the `series` in each group.
    pub fn bars(label: &str, series: Vec<String>, groups: Vec<(String, Vec<f64>)>) -> Self {
        Self { bars: (series, groups), ..Self::new(label, "") }
    }

    /// With a title.
    pub fn titled(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// With one more mark, on top of the others.
    pub fn with(self, mark: Mark) -> Self {
        self.with_all([mark])
    }

    /// With more marks.
    pub fn with_all(mut self, marks: impl IntoIterator<Item = Mark>) -> Self {
        self.marks.extend(marks);
        self
    }

    /// With a dashed line at the value `y`.
    pub fn level(self, y: f64) -> Self {
        Self { level: Some(y), ..self }
    }

    /// With a fixed x axis.
    pub fn x_range(mut self, min: f64, max: f64) -> Self {
        self.ranges[0] = Some((min, max));
        self
    }

    /// With a fixed y axis.
    pub fn y_range(mut self, min: f64, max: f64) -> Self {
        self.ranges[1] = Some((min, max));
        self
    }

    /// With a logarithmic x axis.
    pub fn log_x(self) -> Self {
        Self { log_x: true, ..self }
    }

    /// Lines on a map are outlines and trails, which need no dashes to be told apart.
    fn dashes(&self, mark: &Mark) -> Option<&'static str> {
        mark.ink.dashes().filter(|_| self.view.is_none())
    }

    pub(crate) fn legend(&self) -> impl Iterator<Item = Entry<'_>> {
        let marks = self.marks.iter().map(|mark| {
            let swatch = match mark.shape {
                Shape::Line { .. } => Swatch::Line { dashes: self.dashes(mark) },
                Shape::Cells => Swatch::Square,
                Shape::Dots { .. } => Swatch::Dot,
            };
            (&mark.name, swatch, mark.ink)
        });
        let bars = (0..).zip(&self.bars.0).map(|(i, name)| (name, Swatch::Square, Ink::Series(i)));
        let named = marks.chain(bars).filter(|entry| !entry.0.is_empty());
        named.map(|(name, swatch, ink)| Entry { name, swatch: Some((swatch, ink)) })
    }

    /// Whether the names of its bars would take most of a column.
    pub(crate) fn has_long_names(&self) -> bool {
        self.bars.1.iter().any(|(name, _)| name.chars().count() > SHORT_NAME)
    }

    /// The height that suits it at this `width`, in pixels.
    pub(crate) fn height(&self, width: f64) -> f64 {
        let (series, groups) = &self.bars;
        match self.view {
            Some(view) => width * (view.height() / view.width() * 0.8 + 0.15).clamp(0.55, 1.0),
            None if groups.is_empty() => (0.62 * width).max(200.0),
            None => return (70 + groups.len() * (12 + 8 * series.len())) as f64,
        }
        .min(520.0)
    }

    pub(crate) fn draw(&self, width: f64) -> (Vec<Plot>, Layout) {
        let marks = self.marks.iter().filter(|mark| !mark.points.is_empty());
        let mut plots: Vec<Plot> = marks.flat_map(|mark| plots(mark, self.dashes(mark))).collect();
        let groups = &self.bars.1;
        if !groups.is_empty() {
            let group = |bars: BarPlot, (name, values): &(String, Vec<f64>)| {
                // A longer name would leave no room for its bars.
                let most = (0.45 * width / LETTER) as usize;
                let mut shown: String = name.chars().take(most).collect();
                shown.extend((shown.len() < name.len()).then_some('…'));
                bars.with_group(
                    literal(&shown),
                    values
                        .iter()
                        .enumerate()
                        .rev()
                        .map(|(i, &value)| (value, Ink::Series(i).css())),
                )
            };
            // kuva stacks them from the bottom up, and they are read from the top down.
            plots.push(Plot::Bar(
                groups.iter().rev().fold(BarPlot::new().with_horizontal(true), group),
            ));
        }
        let mut layout = if plots.is_empty() {
            Layout::new((0.0, 1.0), (0.0, 1.0))
        } else {
            Layout::auto_from_plots(&plots)
        };
        layout = layout
            .with_title_size(TEXT_SIZE)
            .with_label_size(TEXT_SIZE)
            .with_tick_size(TEXT_SIZE)
            .with_title_wrap((width / LETTER) as usize - 8)
            .with_y_label_wrap((self.height(width) / LETTER) as usize - 8);
        let [x_label, y_label] = &self.labels;
        [layout.title, layout.x_label, layout.y_label] =
            [&self.title, x_label, y_label].map(|text| (!text.is_empty()).then(|| literal(text)));
        (layout.log_x, layout.equal_aspect, layout.show_grid) =
            (self.log_x, self.view.is_some(), self.view.is_none());
        let [x, y] = self.view.map_or(self.ranges, |Bounds { min, max }| {
            [Some((min.x, max.x)), Some((min.y, max.y))]
        });
        (layout.x_axis_min, layout.x_axis_max) = x.unzip();
        (layout.y_axis_min, layout.y_axis_max) = y.unzip();
        let across =
            if groups.is_empty() { ReferenceLine::horizontal } else { ReferenceLine::vertical };
        layout.reference_lines.extend(self.level.map(|at| across(at).with_color("#666666")));
        // kuva would write 4.9e6 for a northing, and 2.5e-3 for a share.
        let plain = || {
            TickFormat::Custom(Arc::new(|value| ((value * 1e6).round() / 1e6 + 0.0).to_string()))
        };
        layout = layout.with_x_tick_format(plain()).with_y_tick_format(plain());
        if self.view.is_some() || width < NARROW || !groups.is_empty() {
            layout = layout.with_ticks(4);
        }
        (plots, layout)
    }
}

fn plots(mark: &Mark, dashes: Option<&str>) -> Vec<Plot> {
    let points = mark.points.iter().map(|&Point { x, y }| (x, y));
    match &mark.shape {
        Shape::Dots { radius } => vec![Plot::Scatter(
            ScatterPlot::new().with_data(points).with_color(mark.ink.css()).with_size(*radius),
        )],
        // One point would draw nothing.
        Shape::Line { .. } if mark.points.len() == 1 => {
            plots(&Mark { shape: Shape::Dots { radius: 2.5 }, ..mark.clone() }, None)
        }
        Shape::Cells => {
            let cell = |&[min, max]: &[Point; 2]| {
                let band = BandPlot::new([min.x, max.x], [min.y; 2], [max.y; 2]);
                Plot::Band(band.with_color(mark.ink.css()).with_opacity(1.0))
            };
            mark.points.as_chunks().0.iter().map(cell).collect()
        }
        Shape::Line { band } => {
            let mut line = LinePlot::new()
                .with_data(points)
                .with_color(mark.ink.css())
                .with_stroke_width(LINE_WIDTH);
            line.line_style =
                dashes.map_or(LineStyle::Solid, |pattern| LineStyle::Custom(pattern.into()));
            if let Some(band) = band {
                line = line
                    .with_band(band.iter().map(|edges| edges.0), band.iter().map(|edges| edges.1));
            }
            vec![Plot::Line(line)]
        }
    }
}
