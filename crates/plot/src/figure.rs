use std::path::{Path, PathBuf};

use kuva::backend::svg::SvgBackend;
use kuva::render::render::Scene;
use survey::{Bounds, Plan};

use crate::legend::{self, Entry};
use crate::style::{LETTER, TEXT_SIZE, literal};
use crate::{Panel, convert, underlay};

/// The points that a pixel takes in print, where text of 12 pixels is to be of 8 points.
const POINTS_PER_PIXEL: f64 = 8.0 / TEXT_SIZE as f64;
/// Between panels and around them, in pixels.
const SPACING: f64 = 4.0;

/// How wide a figure is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Width {
    /// A window's worth of pixels.
    #[default]
    Screen,
    /// One column of a paper: 3.5 inches, with text of 8 points.
    Column,
    /// Both columns: 7.16 inches.
    Page,
}

impl Width {
    /// Its pixels, and the most panels that fit side by side.
    fn size(self) -> (f64, usize) {
        match self {
            Self::Screen => (1080.0, 3),
            Self::Column => (252.0 / POINTS_PER_PIXEL, 1),
            Self::Page => (516.0 / POINTS_PER_PIXEL, 3),
        }
    }
}

/// Why a figure cannot be saved.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct Error {
    path: PathBuf,
    cause: String,
}

/// Panels in rows, under one title and over one legend.
#[derive(Clone, Debug)]
pub struct Figure {
    title: String,
    note: String,
    width: Width,
    columns: usize,
    panels: Vec<Panel>,
    plans: Vec<Plan>,
}

impl Figure {
    /// A figure with at most `columns` panels side by side.
    pub fn new(title: impl Into<String>, columns: usize, panels: Vec<Panel>) -> Self {
        Self {
            title: title.into(),
            note: String::new(),
            width: Width::Screen,
            columns: columns.min(panels.len()).max(1),
            panels,
            plans: Vec::new(),
        }
    }

    /// The same figure under another title.
    pub fn titled(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// The same figure with a few words after its legend.
    pub fn noted(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }

    /// The same figure at another width.
    pub fn at(self, width: Width) -> Self {
        Self { width, columns: self.columns.min(width.size().1), ..self }
    }

    /// The width in a paper that leaves its panels where they are.
    pub fn paper_width(&self) -> Width {
        if self.columns > 1 || self.panels.iter().any(Panel::has_long_names) {
            Width::Page
        } else {
            Width::Column
        }
    }

    /// The same figure with each map drawn on the plan of its floor.
    pub fn on_plans(self, plans: &[Plan]) -> Self {
        Self { plans: plans.into(), ..self }
    }

    /// The endings of the files that a figure can be saved as.
    pub const FORMATS: [&str; 3] = ["svg", "png", "pdf"];

    /// Fails unless `path` ends in one of the [`Self::FORMATS`]. Ask before the work, not after.
    pub fn check_name(path: &Path) -> Result<(), Error> {
        let known = Self::FORMATS.iter().any(|format| has_extension(path, format));
        known.then_some(()).ok_or_else(|| Error {
            path: path.into(),
            cause: "a figure's name must end in .svg, .png or .pdf".into(),
        })
    }

    /// Writes the figure, as SVG, PNG or PDF by the name of the file.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        self.save_for(path, &store::Readers::default())
    }

    /// Like [`Self::save`], for a figure that shows private things: only `readers` may read it.
    pub fn save_for(&self, path: &Path, readers: &store::Readers) -> Result<(), Error> {
        let bytes = self.render(path)?;
        store::replace_for(path, readers, &bytes)
            .map_err(|error| Error { path: path.into(), cause: error.to_string() })
    }

    /// What [`Self::save`] would write to `path`.
    pub fn render(&self, path: &Path) -> Result<Vec<u8>, Error> {
        Self::check_name(path)?;
        let bytes = if has_extension(path, "png") {
            convert::png(&self.svg())
        } else if has_extension(path, "pdf") {
            convert::pdf(&self.svg())
        } else {
            Ok(self.svg().into_bytes())
        };
        bytes.map_err(|cause| Error { path: path.into(), cause: cause.to_string() })
    }

    /// The figure as SVG.
    pub fn svg(&self) -> String {
        let underlay = |panel: &Panel| panel.view.zip(Plan::of(&self.plans, panel.floor.as_ref()?));
        let underlays: Vec<_> = self.panels.iter().map(underlay).collect();
        let scene = self.scene(&underlays);
        let Scene { width, height, .. } = scene;
        let svg = underlay::svg(scene, &underlays, |scene| SvgBackend::new().render_scene(scene));
        // kuva gives the size in pixels alone.
        let rest = svg.find(" font-family").filter(|_| self.width != Width::Screen);
        let [across, down] = [width, height].map(|pixels| pixels * POINTS_PER_PIXEL);
        rest.map_or_else(|| svg.clone(), |rest| format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{across:.0}pt" height="{down:.2}pt" viewBox="0 0 {width:.0} {height:.2}"{}"#,
            &svg[rest..]
        ))
    }

    fn scene(&self, underlays: &[Option<(Bounds, &Plan)>]) -> Scene {
        let width = (self.width.size().0 - SPACING) / self.columns as f64 - SPACING;
        let height = self.panels.iter().map(|panel| panel.height(width)).fold(100.0, f64::max);
        let (mut plots, layouts): (Vec<Vec<_>>, _) =
            self.panels.iter().map(|panel| panel.draw(width)).unzip();
        for ((number, plots), underlay) in (0..=u8::MAX).zip(&mut plots).zip(underlays) {
            plots.splice(0..0, underlay.map(|(view, _)| underlay::marker(number, view)));
        }
        let rows = self.panels.len().div_ceil(self.columns).max(1);
        let mut figure = kuva::prelude::Figure::new(rows, self.columns)
            .with_title_size(if self.width == Width::Screen { 16 } else { TEXT_SIZE })
            .with_spacing(SPACING)
            .with_padding(SPACING)
            .with_cell_size(width, height.round())
            .with_plots(plots)
            .with_layouts(layouts);
        // kuva keeps a title on one line. One that is too long for that goes under the panels, as a caption.
        let fits = LETTER * self.title.chars().count() as f64 <= self.width.size().0;
        if !self.title.is_empty() && fits {
            figure = figure.with_title(literal(&self.title));
        }
        let mut entries: Vec<Entry> = Vec::new();
        for entry in self.panels.iter().flat_map(Panel::legend) {
            if entries.iter().all(|other| other.name != entry.name) {
                entries.push(entry);
            }
        }
        entries.extend((!self.note.is_empty()).then_some(Entry { name: &self.note, swatch: None }));
        let mut scene = figure.render();
        legend::append(&mut scene, &entries);
        let words = self.title.split_whitespace().filter(|_| !fits);
        legend::append_caption(&mut scene, words);
        scene
    }
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}
