use std::sync::Arc;

use kuva::prelude::{
    BandPlot, BarPlot, Layout, LegendEntry, LegendShape, LinePlot, Plot, ScatterPlot, TickFormat,
};
use kuva::render::annotations::ReferenceLine;
use survey::{Bounds, Level, Point};

use crate::mark::Shape;
use crate::{Ink, Mark};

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

/// Text that stays text: kuva would typeset what stands between dollar signs.
pub(crate) fn literal(text: &str) -> String {
    let shown = text
        .chars()
        .take(110)
        .map(|c| if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') { ' ' } else { c });
    shown.collect::<String>().replace('$', "\\$")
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

    /// Groups of bars, with a value for each of the `series` in each group.
    pub fn bars(y_label: &str, series: Vec<String>, groups: Vec<(String, Vec<f64>)>) -> Self {
        Self { bars: (series, groups), ..Self::new("", y_label) }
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

    /// With a dashed line across, at `y`.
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

    pub(crate) fn legend(&self) -> impl Iterator<Item = LegendEntry> {
        let entry = |name: &str, ink: Ink, shape| LegendEntry {
            label: literal(name),
            color: ink.css().into(),
            shape,
            dasharray: None,
        };
        let marks = self.marks.iter().filter(|mark| !mark.name.is_empty()).map(move |mark| {
            match mark.shape {
                Shape::Line { .. } => entry(&mark.name, mark.ink, LegendShape::Line),
                Shape::Cells => entry(&mark.name, mark.ink, LegendShape::Rect),
                Shape::Dots { .. } => entry(&mark.name, mark.ink, LegendShape::Circle),
            }
        });
        marks.chain(
            (0..)
                .zip(&self.bars.0)
                .map(move |(i, name)| entry(name, Ink::Series(i), LegendShape::Rect)),
        )
    }

    pub(crate) fn draw(&self) -> (Vec<Plot>, Layout) {
        let mut plots: Vec<Plot> =
            self.marks.iter().filter(|mark| !mark.points.is_empty()).flat_map(plots).collect();
        let groups = &self.bars.1;
        if !groups.is_empty() {
            let group = |bars: BarPlot, (name, values): &(String, Vec<f64>)| {
                bars.with_group(
                    literal(name),
                    (0..).zip(values).map(|(i, &value)| (value, Ink::Series(i).css())),
                )
            };
            plots.push(Plot::Bar(groups.iter().fold(BarPlot::new(), group)));
        }
        let mut layout = if plots.is_empty() {
            Layout::new((0.0, 1.0), (0.0, 1.0))
        } else {
            Layout::auto_from_plots(&plots)
        };
        layout = layout
            .with_title_size(15)
            .with_label_size(13)
            .with_tick_size(12)
            .with_y_label(literal(&self.labels[1]));
        layout.title = (!self.title.is_empty()).then(|| literal(&self.title));
        layout.x_label = (!self.labels[0].is_empty()).then(|| literal(&self.labels[0]));
        layout.x_tick_rotate = (groups.len() > 5).then_some(-30.0);
        (layout.log_x, layout.equal_aspect, layout.show_grid) =
            (self.log_x, self.view.is_some(), self.view.is_none());
        let [x, y] = self.view.map_or(self.ranges, |Bounds { min, max }| {
            [Some((min.x, max.x)), Some((min.y, max.y))]
        });
        (layout.x_axis_min, layout.x_axis_max) = x.unzip();
        (layout.y_axis_min, layout.y_axis_max) = y.unzip();
        layout
            .reference_lines
            .extend(self.level.map(|y| ReferenceLine::horizontal(y).with_color("#666666")));
        // kuva would write 4.9e6 for a northing, and 2.5e-3 for a share.
        let plain = || {
            TickFormat::Custom(Arc::new(|value| ((value * 1e6).round() / 1e6 + 0.0).to_string()))
        };
        layout = layout.with_x_tick_format(plain()).with_y_tick_format(plain());
        if self.view.is_some() {
            layout = layout.with_ticks(4);
        }
        (plots, layout)
    }
}

fn plots(mark: &Mark) -> Vec<Plot> {
    let points = mark.points.iter().map(|&Point { x, y }| (x, y));
    match &mark.shape {
        Shape::Dots { radius } => vec![Plot::Scatter(
            ScatterPlot::new().with_data(points).with_color(mark.ink.css()).with_size(*radius),
        )],
        Shape::Cells => {
            let cell = |&[min, max]: &[Point; 2]| {
                let band = BandPlot::new([min.x, max.x], [min.y; 2], [max.y; 2]);
                Plot::Band(band.with_color(mark.ink.css()).with_opacity(1.0))
            };
            mark.points.as_chunks().0.iter().map(cell).collect()
        }
        Shape::Line { band } => {
            let mut line =
                LinePlot::new().with_data(points).with_color(mark.ink.css()).with_stroke_width(1.6);
            if let Some(band) = band {
                line = line
                    .with_band(band.iter().map(|edges| edges.0), band.iter().map(|edges| edges.1));
            }
            vec![Plot::Line(line)]
        }
    }
}
