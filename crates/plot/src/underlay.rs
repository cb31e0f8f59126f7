//! Floor plans under maps. kuva draws no pictures, so a map begins with a rectangle of a colour of its own. Where
//! that lands tells how the map was scaled, and the picture takes its place.

use base64::Engine;
use kuva::prelude::{BandPlot, Plot};
use kuva::render::color::Color;
use kuva::render::render::{Primitive, Scene};
use survey::{Bounds, Plan, Point};

/// A plan is this opaque, so that what is drawn on it stands out.
const OPACITY: f64 = 0.55;

/// The rectangle for the panel with this `number`.
pub(crate) fn marker(number: u8, Bounds { min, max }: Bounds) -> Plot {
    Plot::Band(
        BandPlot::new([min.x, max.x], [min.y; 2], [max.y; 2])
            .with_color(format!("#0102{number:02x}")),
    )
}

/// The `scene` as SVG, with each marker's view and plan among the `underlays`.
pub(crate) fn svg(
    mut scene: Scene,
    underlays: &[Option<(Bounds, &Plan)>],
    write: impl Fn(&Scene) -> String,
) -> String {
    let mut plans: Vec<&Plan> = Vec::new();
    for element in std::mem::take(&mut scene.elements) {
        let Some((corners, (view, plan))) = marked(&element, underlays) else {
            scene.elements.push(element);
            continue;
        };
        let number = plans.iter().position(|&known| known == plan).unwrap_or(plans.len());
        plans.extend((number == plans.len()).then_some(plan));
        let pixel = |at: Point| {
            let across = corners.min.x + (at.x - view.min.x) / view.width() * corners.width();
            [across, corners.max.y - (at.y - view.min.y) / view.height() * corners.height()]
        };
        let [[x, y], [a, b], [c, d]] = [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0)]
            .map(|(column, row)| pixel(plan.point(column, row)));
        let transform = Some(format!("matrix({} {} {} {} {x} {y})", a - x, b - y, c - x, d - y));
        let extra_attrs = Some(format!(r#"data-plan="{number}""#));
        scene.elements.extend([
            Primitive::GroupStart { transform, title: None, extra_attrs },
            Primitive::GroupEnd,
        ]);
    }
    for (number, plan) in plans.iter().enumerate() {
        let ([width, height], kind) = (plan.size, plan.media_type());
        let data = base64::prelude::BASE64_STANDARD.encode(&plan.picture);
        scene.defs.push(format!(
            r#"<image id="plan{number}" width="{width}" height="{height}" opacity="{OPACITY}" style="image-orientation: none" href="data:{kind};base64,{data}"/>"#
        ));
    }
    // No label can be taken for this, since its `>` would be escaped.
    let fill = |svg: String, number: usize| {
        svg.replace(
            &format!(r#"data-plan="{number}">"#),
            &format!(r##"><use href="#plan{number}"/>"##),
        )
    };
    (0..plans.len()).fold(write(&scene), fill)
}

/// If `element` is a marker: its corners in pixels, and its underlay.
fn marked<'a>(
    element: &Primitive,
    underlays: &[Option<(Bounds, &'a Plan)>],
) -> Option<(Bounds, (Bounds, &'a Plan))> {
    let Primitive::Path(path) = element else { return None };
    let Some(Color::Rgb(1, 2, number)) = path.fill else { return None };
    let numbers: Vec<f64> = path.d.split(' ').filter_map(|word| word.parse().ok()).collect();
    Bounds::of(numbers.as_chunks().0.iter().map(|&corner: &[f64; 2]| corner.into()))
        .zip(*underlays.get(usize::from(number))?)
}
